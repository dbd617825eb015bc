package work

import (
	"errors"
	"fmt"
	"slices"

	"superagent/internal/machine"
	"superagent/internal/store"
)

// The refusals of Decide.
var (
	ErrNoSuchApproval = errors.New("there is no such approval")
	ErrNotOwner       = errors.New("only the machine's owner can decide this")
	ErrDecided        = errors.New("this approval is no longer open")
)

// ask parks a call until its machine's owner decides, however long that takes.
func ask(tx *store.Tx, call store.Call, q machine.Question) {
	// A slow attempt can repeat a question that has been answered meanwhile.
	task := tx.Principal(tx.Task(call.Agent))
	admitted := decided(tx, task.ID, call.Machine, store.Approved)
	stranger := func(person string) bool { return !slices.Contains(admitted, person) }
	if q.Action == call.Approved && !slices.ContainsFunc(q.People, stranger) {
		call.State, call.Round = store.Queued, call.Round+1
		tx.SaveCall(call)
		tx.Wake(call.Agent, call.ID, "already approved")
		return
	}
	call.State = store.Asking
	tx.SaveCall(call)
	tx.AddApproval(store.Approval{
		Call: call.ID, Task: task.ID, Machine: call.Machine, Owner: machine.Operator,
		Reason: q.Reason, Action: q.Action, People: q.People,
	})
	Notify(tx, task.Thread(), "approval/"+task.ID+"/"+call.Machine,
		fmt.Sprintf("“%s” needs the operator's approval on the machine %s. They can give it in `superagent chat`.", task.Title, call.Machine))
}

// Decide records an owner's answer, and sets the call going again or ends it.
func Decide(tx *store.Tx, id, by string, approve bool) error {
	approval, found := tx.FindApproval(id)
	decision := store.Denied
	if approve {
		decision = store.Approved
	}
	switch {
	case !found:
		return ErrNoSuchApproval
	case approval.Owner != by:
		return ErrNotOwner
	case approval.State == decision:
		return nil
	case approval.State != store.Undecided:
		return fmt.Errorf("%w: it was %s", ErrDecided, approval.State)
	}
	approval.State = decision
	tx.SaveApproval(approval)
	call := tx.Call(approval.Call)
	if approve {
		call.State, call.Round = store.Queued, call.Round+1
		if approval.Action != "" {
			call.Approved = approval.Action
		}
		tx.SaveCall(call)
	} else {
		dismiss(tx, tx.Task(approval.Task), approval.People)
		finish(tx, call, "refused", "The machine's owner said no. Do not try to get round that. They were asked: "+approval.Reason, true)
	}
	tx.Wake(call.Agent, id, string(decision))
	return nil
}

// DecideAtMachine is Decide for what an owner said on the machine itself, about a call.
func DecideAtMachine(tx *store.Tx, on, id string, approve bool) error {
	call, found := tx.FindCall(id)
	if !found || call.Machine != on {
		return ErrNoSuchCall
	}
	for _, a := range tx.ApprovalsOf(tx.Principal(tx.Task(call.Agent)).ID) {
		if a.Call == id && a.State == store.Undecided {
			return Decide(tx, a.ID, a.Owner, approve)
		}
	}
	return nil
}

// dismiss lets a task carry on for its requester without people whom an owner turned away.
func dismiss(tx *store.Tx, task store.Task, people []string) {
	requester := task.Requester()
	task.People = slices.DeleteFunc(task.People, func(p string) bool { return p != requester && slices.Contains(people, p) })
	tx.SaveTask(task)
}

// decided returns the people whom a machine's owner has let direct a task, or has turned away.
func decided(tx *store.Tx, task, on string, decision store.Decision) (people []string) {
	for _, a := range tx.ApprovalsOf(task) {
		if a.Machine == on && a.State == decision {
			people = append(people, a.People...)
		}
	}
	return people
}

func withdrawApprovals(tx *store.Tx, call store.Call) {
	for _, a := range tx.ApprovalsOf(tx.Principal(tx.Task(call.Agent)).ID) {
		if a.Call == call.ID && a.State == store.Undecided {
			a.State = store.Withdrawn
			tx.SaveApproval(a)
		}
	}
}
