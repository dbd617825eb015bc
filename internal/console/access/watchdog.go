package access

import (
	"cmp"

	"superagent/internal/console/api"
	"superagent/internal/store"
	"superagent/internal/work"
)

const maxInquiries = 10

// Incidents lists the Watchdog's findings, which can be about anyone's work.
func (v *Viewer) Incidents(p api.Page) (api.Incidents, error) {
	if err := only(v.maintains(), "maintainers can see incidents"); err != nil {
		return api.Incidents{}, err
	}
	rows, more := paged(p, v.tx.Incidents.Page, func(i store.Incident) int64 { return i.Seq })
	return api.Incidents{More: more, Incidents: convert(rows, func(i store.Incident) api.Incident {
		incident := api.Incident{
			Seq: i.Seq, ID: i.ID, Kind: i.Kind, Subject: i.Subject,
			Text: i.Text, Action: i.Action, Repairs: i.Repairs, OpenedAt: i.OpenedAt.UTC(),
		}
		if i.ClosedAt != 0 {
			incident.ClosedAt = i.ClosedAt.UTC()
		}
		return incident
	})}, nil
}

// Inquiries lists the viewer's own last questions to the Watchdog.
func (v *Viewer) Inquiries() api.Inquiries {
	at := work.WatchdogThread(v.reader.Person)
	thread, _ := v.tx.Threads.At(at.Source, at.Place, at.Ref)
	return api.Inquiries{Inquiries: convert(v.tx.Inquiries.In(thread.ID, maxInquiries), v.inquiryOf)}
}

// AskWatchdog puts a question to the Watchdog.
func (v *Viewer) AskWatchdog(w api.Words) (api.Inquiry, error) {
	if err := cmp.Or(only(v.maintains(), "maintainers can talk to the Watchdog"),
		checkWords(w.Text, w.Key)); err != nil {
		return api.Inquiry{}, err
	}
	q, err := v.team.AskWatchdog(v.tx, v.reader.Person, w.Key, w.Text)
	if err != nil {
		return api.Inquiry{}, err
	}
	return v.inquiryOf(q), nil
}

func (v *Viewer) inquiryOf(q store.Inquiry) api.Inquiry {
	t := v.tx.Triggers.Get(q.ID)
	return api.Inquiry{
		ID: q.ID, Text: t.Text, At: t.At.UTC(), Answered: q.AnsweredAt != 0, Answer: q.Answer, Diff: q.Diff,
	}
}
