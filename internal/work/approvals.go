package work

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/identity"
	"superagent/internal/machine"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/view"
)

const maxReason = 1000

// The refusals of Decide.
var (
	ErrNoSuchApproval = errors.New("there is no such approval")
	ErrNotOwner       = errors.New("only the owner of the machine or the draft can decide this")
	ErrDecided        = errors.New("this approval is no longer open")
)

// ask parks a call until its machine's owner decides, however long that takes.
func ask(tx *store.Tx, people identity.People, call store.Call, q machine.Question) {
	// A slow attempt can repeat a question that has been answered meanwhile.
	task := tx.Tasks.Principal(tx.Tasks.Get(call.Agent))
	if task.Speculative {
		finish(tx, call, "refused", "That needs an approval, and "+ErrSilent.Error(), true)
		return
	}
	stranger := func(person string) bool { return !admitted(tx, task.ID, call, person) }
	answered := q.Action == call.Approved
	if len(q.People) > 0 {
		answered = !slices.ContainsFunc(q.People, stranger)
	}
	if answered && !q.AtMachine { // the machine keeps its own answers, and sends one again
		call.State, call.Round = store.Queued, call.Round+1
		tx.Calls.Save(call)
		tx.Wake(call.Agent, call.ID, "already approved")
		return
	}
	call.State = store.Asking
	tx.Calls.Save(call)
	announce(tx, people, task, addApproval(tx, task, call, q))
}

func addApproval(tx *store.Tx, task store.Task, call store.Call, q machine.Question) store.Approval {
	on, _ := tx.Machines.Find(call.Machine)
	q.Action = cmp.Or(q.Action, machine.Spell(call.Tool, []byte(call.Args))) // no card goes without its command
	return tx.Approvals.Add(store.Approval{
		Call: call.ID, Task: task.ID, Machine: call.Machine, Owner: cmp.Or(on.Owner, machine.Operator),
		Reason: view.Clip(q.Reason, maxReason), Action: q.Action, People: q.People, Host: q.Host,
		Permit: q.Permit, AtMachine: q.AtMachine,
	})
}

// announce asks the owner, and tells the task's thread the first time.
func announce(tx *store.Tx, people identity.People, task store.Task, a store.Approval) {
	notifyOf(tx, task, task.Thread(), "approval/"+task.ID+"/"+a.Machine,
		fmt.Sprintf("“%s” needs %s approval on the machine %s. %s",
			task.Title, whose(a.Owner), a.Machine, askOwner(tx, people, task, a)))
}

func whose(owner string) string {
	if owner == machine.Operator {
		return "the operator's"
	}
	return "its owner's"
}

// askOwner puts an approval before its owner, and says where they can give it.
func askOwner(tx *store.Tx, people identity.People, task store.Task, a store.Approval) (where string) {
	const atMachine = "They can give it there, with `superagent-machine approve`."
	text := fmt.Sprintf("“%s”, for %s, on your machine %s: %s",
		task.Title, cmp.Or(nameOf(tx, task.Requester()), task.Requester()), a.Machine, a.Reason)
	card := service.Card{Verbatim: a.Action, Asks: a.ID, Yes: "Approve", No: "Deny", Longest: a.Longest()}
	if card.Longest != machine.Once {
		card.Yes = "This time"
	}
	where = "I have asked them directly."
	switch {
	case a.AtMachine:
		text += " It waits at that machine: run `superagent-machine approve` there."
		card.Yes, card.No = "", ""
		where = atMachine
	case HasChat(tx, people, a.Owner):
	case a.Owner == machine.Operator:
		return "They can give it in `superagent chat`."
	}
	if !NotifyPerson(tx, people, a.Owner, a.ID, text, card) {
		return atMachine
	}
	return where
}

// nameOf is what someone who is known only by a handle calls themselves.
func nameOf(tx *store.Tx, person string) string {
	if !strings.Contains(person, ":") {
		return ""
	}
	return tx.Triggers.NameOf(person)
}

// Decide records an owner's answer, and sets the call going again or ends it.
func (s Settings) Decide(tx *store.Tx, id, by string, answer machine.Scope) error {
	approval, found := tx.Approvals.Find(id)
	skill, isSkill := tx.Skills.Find(approval.Skill)
	switch {
	case !found:
		return ErrNoSuchApproval
	case approval.Owner != by:
		return ErrNotOwner
	case isSkill && !s.Current(tx).KeepsSkill(skill, by):
		return fmt.Errorf("%w, and only while they are a maintainer", ErrNotOwner)
	case approval.AtMachine:
		return fmt.Errorf("%w, and only on the machine itself, with superagent-machine approve", ErrNotOwner)
	}
	if err := answer.Within(approval.Longest()); err != nil {
		return err
	}
	return decide(tx, approval, answer)
}

func decide(tx *store.Tx, approval store.Approval, answer machine.Scope) error {
	switch {
	case approval.Scope == answer:
		return nil
	case approval.State == store.Approved:
		return fmt.Errorf("%w: it was approved for %q", ErrDecided, approval.Scope)
	case approval.State != store.Undecided:
		return fmt.Errorf("%w: it was %s", ErrDecided, approval.State)
	}
	decision := store.Approved
	if answer == machine.Never {
		decision = store.Denied
	}
	approval.Scope = answer
	conclude(tx, approval, decision)
	switch {
	case approval.Post != "":
		settleDraft(tx, approval.Post, decision)
	case approval.Skill != "":
		skill, _ := tx.Skills.Find(approval.Skill)
		settleSkill(tx, skill, decision, approval.Owner)
	case approval.Handoff != "":
		settleCrossing(tx, approval, decision)
	case approval.Host == "" && approval.Permit == 0:
		settleAsking(tx, approval, decision)
	}
	return nil
}

// settleAsking queues a call again, or ends it.
func settleAsking(tx *store.Tx, approval store.Approval, decision store.Decision) {
	call := tx.Calls.Get(approval.Call)
	if decision == store.Approved {
		call.State, call.Round = store.Queued, call.Round+1
		if len(approval.People) == 0 {
			call.Approved = approval.Action
		}
		tx.Calls.Save(call)
		TellIfAway(tx, tx.Tasks.Get(call.Agent), call.Machine)
	} else {
		dismiss(tx, tx.Tasks.Get(approval.Task), approval.People)
		finish(tx, call, "refused",
			"The machine's owner said no. Do not try to get round that. They were asked: "+approval.Reason, true)
	}
	tx.Wake(call.Agent, approval.ID, string(decision))
}

func conclude(tx *store.Tx, a store.Approval, decision store.Decision) {
	a.State = decision
	tx.Approvals.Save(a)
	CloseCard(tx, a.ID, "This was "+string(decision)+".")
}

// DecideAtMachine is Decide for what an owner said on the machine itself, about a call.
func DecideAtMachine(tx *store.Tx, on, id string, answer machine.Scope) error {
	call, found := tx.Calls.Find(id)
	if !found || call.Machine != on {
		return ErrNoSuchCall
	}
	for _, a := range approvalsOf(tx, call) {
		if a.State == store.Undecided {
			return decide(tx, a, answer)
		}
	}
	return nil
}

func approvalsOf(tx *store.Tx, call store.Call) []store.Approval {
	all := tx.Approvals.Of(tx.Tasks.Principal(tx.Tasks.Get(call.Agent)).ID)
	return slices.DeleteFunc(all, func(a store.Approval) bool { return a.Call != call.ID })
}

func withdrawApprovals(tx *store.Tx, call store.Call) {
	for _, a := range approvalsOf(tx, call) {
		if a.State == store.Undecided {
			conclude(tx, a, store.Withdrawn)
		}
	}
}

// settleDraft sends a draft or drops it, as its approval has ended.
func settleDraft(tx *store.Tx, post string, decision store.Decision) {
	p, _ := tx.Posts.Find(post)
	p.State, p.Error = store.SetAside, "the draft was "+string(decision)
	if decision == store.Approved {
		p.State, p.Error = store.Pending, ""
		tx.Threads.Engage(p.Thread)
		tx.Wake(p.Thread, p.ID, "approved")
	}
	tx.Posts.Save(p)
}

// WithdrawDraft drops a draft that nobody has decided on.
func WithdrawDraft(tx *store.Tx, approval string) {
	if a, _ := tx.Approvals.Find(approval); a.State == store.Undecided {
		conclude(tx, a, store.Withdrawn)
		settleDraft(tx, a.Post, store.Withdrawn)
	}
}
