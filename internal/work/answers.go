package work

import (
	"errors"
	"fmt"
	"strings"

	"superagent/internal/machine"
	"superagent/internal/service"
	"superagent/internal/store"
)

// Answer takes a person's answer to a card. Each kind of question checks
// for itself who may answer it, and changes nothing if it refuses.
func (s Settings) Answer(tx *store.Tx, person string, a service.Answer) error {
	if strings.HasPrefix(a.Asks, store.ApprovalPrefix) {
		return s.Decide(tx, a.Asks, person, a.Scope)
	}
	switch task, found := tx.Tasks.Find(a.Asks); {
	case !found || a.Scope != machine.Never || task.Confined():
		return fmt.Errorf("nothing with the id %q asks that", a.Asks)
	case !HasSay(tx, task, person):
		return errors.New("only those who directed a task, its machine's owner and the operator can stop it")
	case task.Status == store.Active:
		Cancel(tx, task, "It was cancelled by "+person+".")
	}
	return nil
}

// takeTypedAnswer acts on a message that is only an answer to a card, and reports whether it was one.
// No model takes part. An edit does not count, since in some chats others can make one.
func (s Settings) takeTypedAnswer(tx *store.Tx, t store.Trigger) bool {
	a, isAnswer := service.ParseAnswer(strings.ReplaceAll(t.Text, Name, ""))
	if !isAnswer || t.Event != store.Message || t.Verdict != store.Explicit || t.Bot ||
		tx.Threads.Get(t.Thread).Medium != store.Chat {
		return false
	}
	if err := s.Answer(tx, t.Person, a); err != nil {
		Notify(tx, t.Thread, "unanswered/"+t.ID, "That changed nothing: "+err.Error()+".")
	}
	return true
}
