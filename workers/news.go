package workers

import (
	"context"
	"log/slog"

	"superagent/internal/store"
)

// tell logs and counts what has been committed. The log has ids, and never what anyone said.
func (s *Server) tell(news store.News) {
	for _, t := range news.Triggers {
		s.gauges.events.WithLabelValues(string(t.Verdict)).Inc()
		level := slog.LevelInfo
		if t.Verdict == store.Ignore || t.Verdict == store.Fetched {
			level = slog.LevelDebug
		}
		s.log.Log(context.Background(), level, "heard",
			"trigger", t.ID, "thread", t.Thread, "verdict", t.Verdict, "reason", t.Reason)
	}
	for _, a := range news.Actions {
		s.log.Info("decided", "trigger", a.Trigger, "action", a.Tool, "object", a.Object, "rule", a.Rule)
	}
	for _, t := range news.Tasks {
		s.log.Info("began", "task", t.ID, "thread", t.Thread(), "machine", t.Machine)
	}
	for _, r := range news.Reports {
		s.gauges.reports.WithLabelValues(string(r.Status)).Inc()
		s.log.Info("reported", "task", r.Task, "report", r.ID, "status", r.Status)
	}
	for _, p := range news.Posts {
		if p.Kind != store.Reaction {
			s.log.Info("posting", "post", p.ID, "thread", p.Thread, "kind", p.Kind)
		}
	}
}
