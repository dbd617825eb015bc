package desk

import (
	"strings"

	"superagent/internal/api"
	"superagent/internal/store"
	"superagent/internal/work"
)

// Notes lists what the agent keeps in mind.
func (d *Desk) Notes(p api.Page) api.Notes {
	rows, more := paged(p, func(before int64, limit int) []store.Note { return d.tx.NotesOpenTo(d.viewer, before, limit) },
		func(n store.Note) int64 { return n.Seq })
	return api.Notes{More: more, Notes: convert(rows, func(n store.Note) api.Note {
		return api.Note{Seq: n.Seq, ID: n.ID, Text: n.Text, Person: n.Person, Source: n.Source, Audience: n.Audience, At: n.At.UTC()}
	})}
}

// CorrectNote rewrites a note.
func (d *Desk) CorrectNote(id, text string) error {
	if err := checkWords(text, ""); err != nil {
		return err
	}
	return work.CorrectNote(d.tx, d.scope(), d.viewer.Person, id, strings.TrimSpace(text))
}

// ForgetNote removes a note.
func (d *Desk) ForgetNote(id string) error {
	return work.CorrectNote(d.tx, d.scope(), d.viewer.Person, id, "")
}

// Schedules lists those that will fire again.
func (d *Desk) Schedules() api.Schedules {
	list := []api.Schedule{}
	for _, s := range d.tx.ActiveSchedules() {
		if _, sees := d.tx.ThreadFor(d.viewer, s.Thread); !sees {
			continue
		}
		schedule := api.Schedule{ID: s.ID, Text: s.Text, Person: s.Person, Thread: s.Thread, Cron: s.Cron, Zone: s.Zone}
		if s.Due != 0 {
			schedule.Due = s.Due.UTC()
		}
		list = append(list, schedule)
	}
	return api.Schedules{Schedules: list}
}

// Unschedule cancels one of the viewer's schedules or, for the operator, any.
func (d *Desk) Unschedule(id string) error {
	if work.Unschedule(d.tx, id, d.viewer.Person) != nil {
		return notFound("schedule of your own", id)
	}
	return nil
}
