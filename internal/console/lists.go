package console

import (
	"net/http"

	"superagent/internal/api"
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

// listedText is how much of a trigger a list shows. The object itself has the rest.
const listedText = 4000

func (a API) tasks(r *http.Request) (api.Tasks, error) {
	before, err := cursor(r, "before", store.Latest)
	if err != nil {
		return api.Tasks{}, err
	}
	return store.Get(r.Context(), a.Store, func(tx *store.Tx) api.Tasks {
		return api.Tasks{Tasks: convert(tx.Tasks(before, pageSize), func(t store.Task) api.Task {
			return api.Task{
				Seq: t.Seq, ID: t.ID, Title: t.Title, Thread: t.Thread(), Status: string(t.Status), Waiting: work.Waiting(tx, t),
				Requester: t.Requester(), Machine: t.Machine, Usage: api.Usage(tx.Usage(t.ID)), At: t.At.UTC(),
			}
		})}
	})
}

func (a API) triggers(r *http.Request) (api.Triggers, error) {
	before, err := cursor(r, "before", store.Latest)
	if err != nil {
		return api.Triggers{}, err
	}
	return store.Get(r.Context(), a.Store, func(tx *store.Tx) api.Triggers {
		return api.Triggers{Triggers: convert(tx.Triggers(before, pageSize), func(t store.Trigger) api.Trigger {
			return api.Trigger{
				Seq: t.Seq, ID: t.ID, Thread: t.Thread, Source: tx.Thread(t.Thread).Source, Event: t.Event, Author: t.Person,
				Text: view.Clip(t.Text, listedText), Verdict: string(t.Verdict), Reason: t.Reason, At: t.At.UTC(),
			}
		})}
	})
}

func (a API) object(r *http.Request) (line view.Line, err error) {
	offset, err := cursor(r, "offset", 0)
	if err != nil {
		return line, err
	}
	err = a.Store.Read(r.Context(), func(tx *store.Tx) error {
		if line, err = view.Recall(tx, view.Scope{All: true}, r.PathValue("id"), int(offset)); err != nil {
			return refusal{http.StatusNotFound, err}
		}
		return nil
	})
	return line, err
}

// convert never returns nil, so that an empty list is [] in JSON.
func convert[From, To any](rows []From, fn func(From) To) []To {
	list := make([]To, len(rows))
	for i, row := range rows {
		list[i] = fn(row)
	}
	return list
}
