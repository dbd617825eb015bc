package console

import (
	"errors"
	"fmt"
	"net/http"

	"superagent/internal/api"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

var errNoSuchTask = errors.New("there is no such task")

func (a API) pauseAll(paused bool) func(*http.Request) (api.Done, error) {
	return func(r *http.Request) (api.Done, error) {
		return api.Done{}, a.Store.Do(r.Context(), func(tx *store.Tx) { work.PauseAll(tx, paused, machine.Operator) })
	}
}

func (a API) raise(r *http.Request) (api.Done, error) {
	raise, err := decode[api.Raise](r)
	if err != nil {
		return api.Done{}, err
	}
	return a.change(r, func(tx *store.Tx) error { return work.Raise(tx, raise.Account) })
}

func (a API) actOnTask(r *http.Request) (api.Done, error) {
	words, err := decode[api.Words](r)
	if err != nil && r.ContentLength != 0 {
		return api.Done{}, err
	}
	return a.change(r, func(tx *store.Tx) error {
		task, found := tx.FindTask(r.PathValue("id"))
		switch verb := r.PathValue("verb"); {
		case !found:
			return errNoSuchTask
		case task.Status != store.Active:
			return fmt.Errorf("%s has already ended: it is %s", task.ID, task.Status)
		case verb == "pause":
			return work.PauseTask(tx, task, machine.Operator)
		case verb == "resume":
			return work.ResumeTask(tx, task, machine.Operator, words.Text)
		case verb == "cancel":
			work.Cancel(tx, task, "The operator cancelled it.")
			return nil
		}
		return errors.New("a task can be told to pause, resume or cancel")
	})
}
