package workers

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"superagent/webhooks"
)

func (s *Server) serveHTTP(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.cfg.HTTP.Addr)
	if err != nil {
		return fmt.Errorf("http.addr: %w", err)
	}
	s.URL = "http://" + listener.Addr().String()
	if err := s.publishConsole(ctx, s.cfg.HTTP.PublicURL); err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	s.background.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.log.Error("the HTTP server stopped", "error", err)
		}
	})
	s.onStop(func() {
		ctx, cancel := context.WithTimeout(s.ctx, drainTime)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	})
	return nil
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.ready)
	mux.Handle("GET /metrics", s.metrics())
	s.mountCodec(mux)
	if s.plays(roleIntake) {
		intake := webhooks.NewIntake(s.store, s.rules(), s.log)
		slack := intake.Slack(s.slack, s.cfg.Slack.SigningSecret)
		mux.Handle("POST /webhooks/slack", slack)
		if s.listensToSlack() {
			s.run(slack.Listen)
		}
		if s.cfg.Slack.BotToken != "" {
			s.run(func(ctx context.Context) { slack.Watch(ctx, s.listensToSlack(), s.cfg.Watchdog.Interval) })
		}
		github := intake.GitHub(s.github, s.cfg.GitHub)
		mux.Handle("POST /webhooks/github", github)
		if s.github != nil {
			s.run(github.Poll)
		}
		s.connectors.listen(s, mux)
		s.run(intake.RetryHeld)
	}
	if s.plays(roleConsole) {
		s.mountConsole(mux)
	}
	return mux
}

func (s *Server) listensToSlack() bool { return s.plays(roleIntake) && s.cfg.Slack.AppToken != "" }

// ready says whether events can come in. That needs the store, and not Temporal.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	err := s.store.Check(r.Context())
	switch {
	case s.draining.Load():
		http.Error(w, "the server is stopping", http.StatusServiceUnavailable)
	case err != nil:
		http.Error(w, "the store is not available", http.StatusServiceUnavailable)
	case s.listensToSlack() && !s.slack.Connected():
		http.Error(w, "the Slack socket is not connected", http.StatusServiceUnavailable)
	default:
		_, _ = fmt.Fprintln(w, "ok")
	}
}
