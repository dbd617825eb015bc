package work

import (
	"encoding/json"
	"errors"
	"fmt"

	"superagent/internal/identity"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/view"
)

// ErrNoSuchCall means that a machine spoke of a call that is not its own.
var ErrNoSuchCall = errors.New("this machine has no such call")

// Confirm tells a machine, just before it acts, what a call is and whether it is still wanted.
func Confirm(tx *store.Tx, people identity.People, on, id string) (machine.Call, error) {
	call, found := tx.Calls.Find(id)
	if !found || call.Machine != on {
		return machine.Call{}, ErrNoSuchCall
	}
	// One that is Starting is asked about again after a wait, and may have begun, so it stays so.
	unbegun := !call.Service && (call.State == store.Queued || call.State == store.Starting && !call.Stopping)
	held := unbegun && !call.IsChore() && Halted(tx, call.Agent)
	switch {
	case unbegun && call.Overtaken:
		call.Stopping = true
		tx.Calls.Save(call)
		tx.Wake(call.Agent, call.ID, "overtaken")
	case held:
		call.Round++ // so that it is sent again afterwards
		tx.Calls.Save(call)
	case unbegun && call.State == store.Queued:
		call.State = store.Starting
		tx.Calls.Save(call)
	}
	task := tx.Tasks.Principal(tx.Tasks.Get(call.Agent))
	confirmed := machine.Call{
		ID: id, Task: task.ID, Tool: call.Tool, Args: json.RawMessage(call.Args),
		Approved: call.Approved, Hosts: hostAnswers(tx, call), Permit: lastPermit(tx, call),
		Wanted: !held && !call.Stopping && !call.Service &&
			(call.State == store.Starting || call.State == store.Running),
		Git: task.Git.V, Title: task.Title, Confined: task.Confined(), Ended: task.Status != store.Active,
	}
	confirmed.Seen, confirmed.Links, confirmed.File = seenBy(tx, call, task.ID), linksFor(tx, call), fileFor(tx, call)
	confirmed.Chore = call.IsChore() && call.State != store.Finished
	if call.IsChore() && (call.Tool == machine.CleanTool || call.Approved == machine.ByOwner) {
		return confirmed, nil // none of those who direct the task has a part in it
	}
	people = people.Linked(tx)
	for _, person := range task.People {
		confirmed.People = append(confirmed.People, machine.Person{
			ID: person, Handles: people.Handles(person), Name: nameOf(tx, person),
			Admitted: admitted(tx, task.ID, call, person),
		})
	}
	return confirmed, nil
}

// Update records a machine's word on a call. A late or repeated word changes nothing.
func Update(tx *store.Tx, people identity.People, on, id string, u machine.Update) error {
	call, found := tx.Calls.Find(id)
	if !found || call.Machine != on {
		return ErrNoSuchCall
	}
	if task := tx.Tasks.Get(call.Agent); u.Folder != "" && u.Folder != task.Folder && task.Machine == on {
		task.Folder = view.Clip(u.Folder, 1000)
		tx.Tasks.Save(task)
	}
	if call.Tool == machine.GuideTool && on == machine.Local { // another may sleep before its activity has ended
		tx.SkipWaking(call.Agent)
	}
	call = noteGuide(tx, call, u)
	switch {
	case call.State == store.Finished || call.Service:
	case u.State == machine.Done:
		if u.Pushed != nil && call.Tool == machine.PushTool {
			notePush(tx, tx.Tasks.Get(call.Agent), *u.Pushed)
		}
		if u.Image != nil && len(u.Image.Data) <= machine.MaxImage {
			tx.Pictures.Add(call.ID, view.Clip(u.Image.MimeType, 100), u.Image.Data)
		}
		u = keepFile(tx, call, u)
		finish(tx, call, view.Clip(u.Outcome, 200), u.Output, u.Failed)
		tellLeftovers(tx, call, u)
	case u.State == machine.Running && (call.State == store.Starting || call.State == store.Running):
		call.State, call.Output, call.Overtaken = store.Running, u.Output, false
		tx.Calls.Save(call)
		switch q := u.Question; {
		case u.Withdrawn > 0:
			withdrawPermit(tx, call, u.Withdrawn)
		case q != nil && q.Permit > 0:
			askPermit(tx, people, call, *q)
		case q != nil:
			askHost(tx, people, call, *q)
		}
	case u.State == machine.Asking && call.Overtaken:
		settleCall(tx, call, "not run", droppedByPause, true)
	case u.State == machine.Asking && u.Question != nil && call.State == store.Starting && !call.Stopping:
		ask(tx, people, call, *u.Question)
	}
	return nil
}

// Served records the server's part of a call. One that names a machine goes on to it.
func Served(tx *store.Tx, id, output string, failure error) {
	switch call := tx.Calls.Get(id); {
	case call.State == store.Finished || !call.Service:
	case failure != nil:
		finish(tx, call, "failed", failure.Error(), true)
	case call.Machine == "":
		finish(tx, call, "ok", output, false)
	case call.Stopping:
		finish(tx, call, "stopped", "It never ran.", true)
	default:
		call.Service, call.State, call.Round = false, store.Queued, call.Round+1
		tx.Calls.Save(call)
	}
}

// Abandon gives up on a call that its machine never answered.
func Abandon(tx *store.Tx, call store.Call, expired bool) {
	outcome, output := "unknown", "There is no word of how this ended. It may have run: check before you repeat it."
	if call.State == store.Queued {
		outcome, output = "not run", "This call was never taken."
	}
	finish(tx, call, outcome, output, true)
	if task := tx.Tasks.Get(call.Agent); expired && !call.Service && task.Status == store.Active {
		tell(tx, task, "expired/"+task.ID+"/"+call.Machine,
			fmt.Sprintf("“%s” has given up on a call to the machine %s after 7 days.", task.Title, call.Machine))
	}
}

// Stop ends one of a task's own calls, subagents or hand-offs.
func Stop(tx *store.Tx, task, id string) error {
	if child, found := tx.Tasks.Find(id); found && child.Parent == task && child.Status == store.Active {
		Cancel(tx, child, "You stopped it.")
		return nil
	}
	if h, found := tx.Handoffs.Find(id); found && h.Task == task && h.State != store.Over {
		stopHandoff(tx, h)
		return nil
	}
	call, found := tx.Calls.Find(id)
	if !found || call.Agent != task {
		return fmt.Errorf("you have no job with the id %q", id)
	}
	if call.State == store.Finished {
		return fmt.Errorf("%s has already ended: %s", id, call.Outcome)
	}
	stop(tx, call)
	return nil
}

// stop ends a call at once if no machine holds it, and otherwise has the machine end it.
func stop(tx *store.Tx, call store.Call) {
	if call.State == store.Queued || call.State == store.Asking {
		finish(tx, call, "stopped", "It never ran.", true)
		return
	}
	call.Stopping = true
	tx.Calls.Save(call)
}

// finish ends a call and, if it failed, those that depend on it.
func finish(tx *store.Tx, call store.Call, outcome, output string, failed bool) {
	settleCall(tx, call, outcome, output, failed)
	if failed && !serving(call) && !call.IsChore() {
		SkipDependents(tx, call.Agent, call.Step)
	}
}

// settleCall records how a call ended. If the model was told "pending", it hears by mail.
func settleCall(tx *store.Tx, call store.Call, outcome, output string, failed bool) {
	if awaitsOwner(tx, call) {
		withdrawApprovals(tx, call)
	}
	call.State, call.Outcome, call.Output, call.Failed = store.Finished, outcome, output, failed
	tx.Calls.Save(call)
	switch {
	case call.Told == "" || tx.Tasks.Get(call.Agent).Status != store.Active:
	case isBriefing(call):
		deliverBriefing(tx, call)
	default:
		enqueue(tx, store.Mail{Agent: call.Agent, Kind: store.JobMail, Object: call.ID, Urgency: store.Normal})
	}
}
