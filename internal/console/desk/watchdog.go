package desk

import (
	"cmp"

	"superagent/internal/api"
	"superagent/internal/store"
	"superagent/internal/work"
)

const maxInquiries = 10

// Incidents lists the Watchdog's findings, which can be about anyone's work.
func (d *Desk) Incidents(p api.Page) (api.Incidents, error) {
	if err := only(d.maintains(), "maintainers can see incidents"); err != nil {
		return api.Incidents{}, err
	}
	rows, more := paged(p, d.tx.Incidents, func(i store.Incident) int64 { return i.Seq })
	return api.Incidents{More: more, Incidents: convert(rows, func(i store.Incident) api.Incident {
		incident := api.Incident{
			Seq: i.Seq, ID: i.ID, Kind: i.Kind, Subject: i.Subject, Text: i.Text, Action: i.Action, Repairs: i.Repairs, OpenedAt: i.OpenedAt.UTC(),
		}
		if i.ClosedAt != 0 {
			incident.ClosedAt = i.ClosedAt.UTC()
		}
		return incident
	})}, nil
}

// Inquiries lists the viewer's own last questions to the Watchdog.
func (d *Desk) Inquiries() api.Inquiries {
	at := work.WatchdogThread(d.viewer.Person)
	thread, _ := d.tx.ThreadAt(at.Source, at.Place, at.Ref)
	return api.Inquiries{Inquiries: convert(d.tx.InquiriesIn(thread.ID, maxInquiries), d.inquiryOf)}
}

// AskWatchdog puts a question to the Watchdog.
func (d *Desk) AskWatchdog(w api.Words) (api.Inquiry, error) {
	if err := cmp.Or(only(d.maintains(), "maintainers can talk to the Watchdog"), checkWords(w.Text, w.Key)); err != nil {
		return api.Inquiry{}, err
	}
	q, err := d.rules.AskWatchdog(d.tx, d.viewer.Person, w.Key, w.Text)
	if err != nil {
		return api.Inquiry{}, err
	}
	return d.inquiryOf(q), nil
}

func (d *Desk) inquiryOf(q store.Inquiry) api.Inquiry {
	t := d.tx.Trigger(q.ID)
	return api.Inquiry{ID: q.ID, Text: t.Text, At: t.At.UTC(), Answered: q.AnsweredAt != 0, Answer: q.Answer, Diff: q.Diff}
}
