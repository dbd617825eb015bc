package endpointagent

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/machine/control"
)

// maxAction is the most of an action that a question spells out.
const maxAction = 256 << 10

// shown is an action as its owner sees it. If anything is left out, a digest keeps the approval exact.
func (a *Agent) shown(action string) string {
	text := clip(a.clean(action), maxAction)
	if text != action {
		text += fmt.Sprintf("\n[SHA-256 of the whole: %x]", sha256.Sum256([]byte(action)))
	}
	return text
}

func (a *Agent) trustsOnlyItsDesk() bool { return a.options.Policy.Approvals == config.AtMachine }

func originOf(call machine.Call) control.Origin {
	o := control.Origin{Call: call.ID, Task: call.Task, Title: call.Title}
	for _, person := range call.People {
		o.People = append(o.People, person.ID)
	}
	return o
}

// ask puts a question to the owner, at the machine and through the server.
func (a *Agent) ask(ctx context.Context, call machine.Call, q machine.Question) (summary string, err error) {
	q.AtMachine = a.trustsOnlyItsDesk()
	// The lock keeps an answer from reaching the server ahead of its question, or after the next one.
	err = a.locks.with(ctx, "ask/"+call.ID, func() error {
		if err := a.control.Put(control.Ask{Origin: originOf(call), Question: q}); err != nil {
			return err
		}
		summary, err = a.tell(ctx, call.ID, machine.Update{State: machine.Asking, Question: &q})
		return err
	})
	return summary, err
}

// withOwnApprovals replaces the server's word on what the owner has agreed to, if the policy says so.
func (a *Agent) withOwnApprovals(ctx context.Context, call machine.Call) (machine.Call, error) {
	if !a.trustsOnlyItsDesk() {
		return call, nil
	}
	call.Approved, call.People = "", slices.Clone(call.People)
	err := a.withTask(ctx, call.Task, func(t *task) error {
		if ask, answer := a.control.Find(call.ID); answer != nil && answer.Approve && ask.Task == call.Task {
			t.Admitted = slices.Compact(slices.Sorted(slices.Values(append(t.Admitted, ask.Question.People...))))
			call.Approved = ask.Question.Action
		}
		for i, person := range call.People {
			call.People[i].Admitted = slices.Contains(t.Admitted, person.ID)
		}
		return nil
	})
	return call, err
}

// sendAnswers passes on what the owner has said at the machine. What fails is tried again next time.
func (a *Agent) sendAnswers(ctx context.Context) {
	for _, id := range a.control.Calls() {
		_ = a.locks.with(ctx, "ask/"+id, func() error {
			_, answer := a.control.Find(id)
			if answer == nil || answer.Sent {
				return nil
			}
			if err := a.options.Link.Decide(ctx, id, answer.Approve); err != nil {
				return err
			}
			answer.Sent = true
			return a.control.SetAnswer(id, *answer)
		})
	}
}

// dropOldQuestions forgets the questions of tasks that have ended.
func (a *Agent) dropOldQuestions(ctx context.Context) {
	for _, id := range a.control.Calls() {
		if call, err := a.options.Link.Confirm(ctx, id); err == nil && call.Ended && !call.Chore {
			a.control.Drop(id)
		}
	}
}
