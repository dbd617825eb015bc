package endpointagent

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/machine/control"
)

// maxAction is the most of an action that a question spells out.
const maxAction = 256 << 10

// shown is an action as its owner sees it. What the call itself spells out is never masked, or a command could
// hide inside the shape of a secret. If anything is left out, a digest keeps the approval exact.
func (a *Agent) shown(call machine.Call, action string) string {
	var args any
	_ = json.Unmarshal(call.Args, &args) // what cannot be read spells nothing out
	var masked strings.Builder
	spelled, from := fmt.Sprint(args), 0
	for _, s := range a.redactor.Find(action) {
		if !strings.Contains(spelled, action[s.From:s.To]) {
			masked.WriteString(action[from:s.From] + machine.Mask)
			from = s.To
		}
	}
	text := clip(storable(masked.String()+action[from:]), maxAction)
	if text != action {
		text += fmt.Sprintf("\n[SHA-256 of the whole: %x]", sha256.Sum256([]byte(action)))
	}
	return text
}

// heedsServer reports whether the server's word counts for an answer. By default it does only for a question
// that stays inside the sandbox, or where the server needs nobody's word to do the same: on itself, and in open mode.
func (a *Agent) heedsServer(q machine.Question) bool {
	switch policy := a.options.Policy; policy.Approvals {
	case config.AtServer:
		return true
	case config.AtMachine:
		return false
	default:
		return q.Contained || a.options.InServer || policy.Mode == config.Open
	}
}

// agreed reports whether the owner has said yes to just this question.
func (a *Agent) agreed(call machine.Call, q machine.Question) bool {
	ask, answer := a.control.Find(call.ID)
	if answer != nil && answer.Approve && ask.Task == call.Task &&
		ask.Question.Reason == q.Reason && ask.Question.Action == q.Action {
		return true
	}
	return a.heedsServer(q) && (call.Approved == q.Action || call.Chore && call.Approved == machine.ByOwner)
}

// wasAsked reports whether a call's last question was about an action.
func (a *Agent) wasAsked(call machine.Call, action string) bool {
	ask, _ := a.control.Find(call.ID)
	return ask.Question.Action == a.shown(call, action)
}

func originOf(call machine.Call) control.Origin {
	o := control.Origin{Call: call.ID, Task: call.Task, Title: call.Title}
	for _, person := range call.People {
		o.People = append(o.People, person.String())
	}
	return o
}

// ask puts a question to the owner, at the machine and through the server.
func (a *Agent) ask(ctx context.Context, call machine.Call, q machine.Question) (summary string, err error) {
	// The lock keeps an answer from reaching the server ahead of its question, or after the next one.
	err = a.locks.with(ctx, "ask/"+call.ID, func() error {
		if err := a.putToOwner(ctx, originOf(call), &q); err != nil {
			return err
		}
		summary, err = a.tell(ctx, call.ID, machine.Update{State: machine.Asking, Question: &q})
		return err
	})
	return summary, err
}

// putToOwner leaves a question at the machine, and notes in it whether that is the only place to answer.
func (a *Agent) putToOwner(ctx context.Context, origin control.Origin, q *machine.Question) error {
	q.AtMachine = !a.heedsServer(*q)
	isNew, err := a.control.Put(control.Ask{Origin: origin, Question: *q})
	if isNew && q.AtMachine && a.options.Notify != nil {
		go a.options.Notify(context.WithoutCancel(ctx))
	}
	return err
}

// keepAnswer records what outlasts a call, of a yes that the owner gave at the machine.
func (a *Agent) keepAnswer(ctx context.Context, call machine.Call) error {
	ask, answer := a.control.Find(call.ID)
	switch q := ask.Question; {
	case answer == nil || !answer.Approve || ask.Task != call.Task:
		return nil
	case q.Repo != "":
		return a.control.Repos().Add(q.Repo)
	}
	return a.withTask(ctx, call.Task, func(t *task) error {
		for _, person := range ask.Question.People {
			if answer.Scope != machine.ForTask {
				person = onlyFor(call, person)
			}
			t.Admitted = slices.Compact(append(t.Admitted, person))
		}
		if branch := ask.Question.Branch; answer.Scope == machine.ForTask && branch != "" {
			t.Branches = slices.Compact(append(t.Branches, branch))
		}
		return nil
	})
}

// onlyFor is the entry in task.Admitted for a person who was let in for one call.
func onlyFor(call machine.Call, person string) string { return call.ID + "/" + person }

// sendAnswers passes on what the owner has said at the machine. What fails is tried again next time.
func (a *Agent) sendAnswers(ctx context.Context) {
	for _, id := range a.control.Calls() {
		_ = a.locks.with(ctx, "ask/"+id, func() error {
			_, answer := a.control.Find(id)
			if answer == nil || answer.Sent {
				return nil
			}
			if err := a.options.Link.Decide(ctx, id, answer.Word()); err != nil {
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
