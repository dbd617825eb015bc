package work

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"superagent/internal/machine"
	"superagent/internal/policy"
	"superagent/internal/store"
	"superagent/internal/view"
)

// ErrNoSuchCall means that a machine spoke of a call that is not its own.
var ErrNoSuchCall = errors.New("this machine has no such call")

// PickMachine checks the machine that a model named for a task, or chooses one.
func PickMachine(_ *store.Tx, _ store.Task, name string) (string, error) {
	if name != "" && name != machine.Local {
		return "", fmt.Errorf("no machine is named %q; there is %s", name, machine.Local)
	}
	return machine.Local, nil
}

// Confirm tells a machine, just before it acts, what a call is and whether it is still wanted.
func Confirm(tx *store.Tx, people policy.People, on, id string) (machine.Call, error) {
	call, found := tx.FindCall(id)
	if !found || call.Machine != on {
		return machine.Call{}, ErrNoSuchCall
	}
	if call.State == store.Queued {
		call.State = store.Starting
		tx.SaveCall(call)
	}
	confirmed := machine.Call{
		ID: id, Task: call.Agent, Tool: call.Tool, Args: json.RawMessage(call.Args), Approved: call.Approved,
		Wanted: !call.Stopping && (call.State == store.Starting || call.State == store.Running),
	}
	admitted := admitted(tx, call.Agent, on)
	for _, person := range tx.Task(call.Agent).People {
		confirmed.People = append(confirmed.People, machine.Person{
			ID: person, Handles: people.Handles(person), Admitted: slices.Contains(admitted, person),
		})
	}
	return confirmed, nil
}

// Update records a machine's word on a call. A late or repeated word changes nothing.
func Update(tx *store.Tx, on, id string, u machine.Update) error {
	call, found := tx.FindCall(id)
	if !found || call.Machine != on {
		return ErrNoSuchCall
	}
	switch {
	case call.State == store.Finished:
	case u.State == machine.Done:
		finish(tx, call, view.Clip(u.Outcome, 200), u.Output, u.Failed)
	case u.State == machine.Running && (call.State == store.Starting || call.State == store.Running):
		call.State, call.Output = store.Running, u.Output
		tx.SaveCall(call)
	case u.State == machine.Asking && u.Question != nil && call.State == store.Starting && !call.Stopping:
		ask(tx, call, *u.Question)
	}
	return nil
}

// Abandon gives up on a call that its machine never answered.
func Abandon(tx *store.Tx, call store.Call, expired bool) {
	outcome, output := "unknown", "The machine did not say how this ended. It may have run: check before you repeat it."
	if call.State == store.Queued {
		outcome, output = "not run", "The machine never took this call."
	}
	finish(tx, call, outcome, output, true)
	if task := tx.Task(call.Agent); expired && task.Status == store.Active {
		Notify(tx, task.Thread(), "expired/"+task.ID+"/"+call.Machine,
			fmt.Sprintf("“%s” has given up on a call to the machine %s after 7 days.", task.Title, call.Machine))
	}
}

// Stop ends one of a task's own calls.
func Stop(tx *store.Tx, task, id string) error {
	call, found := tx.FindCall(id)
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
	tx.SaveCall(call)
}

// finish records how a call ended. If the model was told "pending", it hears by mail.
func finish(tx *store.Tx, call store.Call, outcome, output string, failed bool) {
	if call.State == store.Asking {
		withdrawApprovals(tx, call)
	}
	call.State, call.Outcome, call.Output, call.Failed = store.Finished, outcome, output, failed
	tx.SaveCall(call)
	if call.Told != "" && tx.Task(call.Agent).Status == store.Active {
		deliver(tx, store.Mail{Agent: call.Agent, Kind: store.JobMail, Object: call.ID, Urgency: store.Normal})
	}
}
