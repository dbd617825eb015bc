package console

import (
	"net/http"

	"superagent/internal/api"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

func (a API) notes(r *http.Request) (api.Notes, error) {
	before, err := cursor(r, "before", store.Latest)
	if err != nil {
		return api.Notes{}, err
	}
	return store.Get(r.Context(), a.Store, func(tx *store.Tx) api.Notes {
		return api.Notes{Notes: convert(tx.Notes(before, pageSize), func(n store.Note) api.Note {
			return api.Note{Seq: n.Seq, ID: n.ID, Text: n.Text, Person: n.Person, Source: n.Source, Audience: n.Audience, At: n.At.UTC()}
		})}
	})
}

func (a API) correctNote(r *http.Request) (api.Done, error) {
	words, err := decode[api.Words](r)
	if err == nil && words.Text == "" {
		err = refuse(http.StatusBadRequest, "text is empty")
	}
	if err != nil {
		return api.Done{}, err
	}
	return a.rewriteNote(r, words.Text)
}

func (a API) forgetNote(r *http.Request) (api.Done, error) { return a.rewriteNote(r, "") }

func (a API) rewriteNote(r *http.Request, text string) (api.Done, error) {
	return a.change(r, func(tx *store.Tx) error {
		return work.CorrectNote(tx, view.Scope{All: true}, machine.Operator, r.PathValue("id"), text)
	})
}

func (a API) schedules(r *http.Request) (api.Schedules, error) {
	return store.Get(r.Context(), a.Store, func(tx *store.Tx) api.Schedules {
		return api.Schedules{Schedules: convert(tx.ActiveSchedules(), func(s store.Schedule) api.Schedule {
			schedule := api.Schedule{ID: s.ID, Text: s.Text, Person: s.Person, Thread: s.Thread, Cron: s.Cron, Zone: s.Zone}
			if s.Due != 0 {
				schedule.Due = s.Due.UTC()
			}
			return schedule
		})}
	})
}

func (a API) unschedule(r *http.Request) (api.Done, error) {
	return a.change(r, func(tx *store.Tx) error { return work.Unschedule(tx, r.PathValue("id"), machine.Operator) })
}
