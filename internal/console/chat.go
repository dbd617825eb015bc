package console

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"superagent/internal/api"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

const maxKey = 200

func (a API) send(r *http.Request) (accepted api.Accepted, err error) {
	message, err := decode[api.NewMessage](r)
	switch {
	case err != nil:
		return accepted, err
	case strings.TrimSpace(message.Text) == "":
		return accepted, refuse(http.StatusBadRequest, "text is empty")
	case len(message.Key) > maxKey:
		return accepted, refuse(http.StatusBadRequest, "key is over the limit of %d bytes", maxKey)
	}
	key := cmp.Or(message.Key, store.NewID(""))
	err = a.Store.Write(r.Context(), func(tx *store.Tx) error {
		thread := store.Thread{Source: store.API, Ref: key, Audience: store.PersonAudience(machine.Operator)}
		if message.Thread != "" {
			if thread, _ = tx.FindThread(message.Thread); thread.Source != store.API {
				return refuse(http.StatusNotFound, "no API thread has the id %q; leave thread out to start one", message.Thread)
			}
		}
		t := a.Rules.Admit(tx, work.Event{
			Key: "api/" + key, Kind: store.Message, Thread: thread, Author: work.Author{Handle: machine.Operator},
			Addressed: true, At: tx.Now, Text: message.Text,
		})
		accepted = api.Accepted{ID: t.ID, Thread: t.Thread}
		return nil
	})
	return accepted, err
}

func (a API) posts(r *http.Request) (api.Posts, error) {
	after, err := cursor(r, "after", -1)
	if err != nil {
		return api.Posts{}, err
	}
	posts, err := store.Get(r.Context(), a.Store, func(tx *store.Tx) []store.Post {
		if after < 0 {
			return tx.LastAPIPosts(pageSize)
		}
		return tx.APIPostsAfter(after, pageSize)
	})
	return api.Posts{Posts: convert(posts, func(p store.Post) api.Post {
		post := api.Post{Seq: p.Seq, ID: p.ID, Thread: p.Thread, Kind: string(p.Kind), Text: p.Text, At: p.At.UTC()}
		if verbatim := p.Card.V.Verbatim; verbatim != "" {
			post.Text += "\n\n" + verbatim
		}
		for _, attachment := range p.Attachments {
			post.Attachments = append(post.Attachments, api.Attachment(attachment))
		}
		return post
	})}, err
}

func (a API) approvals(r *http.Request) (api.Approvals, error) {
	return store.Get(r.Context(), a.Store, func(tx *store.Tx) api.Approvals {
		return api.Approvals{Approvals: convert(tx.OpenApprovals(machine.Operator), func(open store.Approval) api.Approval {
			task, _ := tx.FindTask(open.Task) // a draft has none
			return api.Approval{
				ID: open.ID, Task: task.ID, Title: task.Title, Thread: task.Thread(),
				Machine: open.Machine, Reason: open.Reason, Action: open.Action, People: open.People,
			}
		})}
	})
}

func (a API) decide(r *http.Request) (api.Decision, error) {
	decision, err := decode[api.Decision](r)
	if err != nil {
		return decision, err
	}
	if decision.Approve == nil {
		return decision, refuse(http.StatusBadRequest, "approve must be true or false")
	}
	err = a.Store.Write(r.Context(), func(tx *store.Tx) error {
		return work.Decide(tx, r.PathValue("id"), machine.Operator, *decision.Approve)
	})
	switch {
	case errors.Is(err, work.ErrNoSuchApproval):
		err = refusal{http.StatusNotFound, err}
	case errors.Is(err, work.ErrNotOwner):
		err = refusal{http.StatusForbidden, err}
	case errors.Is(err, work.ErrDecided):
		err = refusal{http.StatusConflict, err}
	}
	return decision, err
}
