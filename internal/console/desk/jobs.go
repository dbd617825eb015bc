package desk

import (
	"fmt"

	"superagent/internal/api"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

// DiffTask has a task's machine show all that the task changed.
func (d *Desk) DiffTask(id string, _ api.Done) (api.Job, error) {
	return byHand(d, id, machine.DiffTool, machine.Target{})
}

// MergeTask has it put the task's commits in its owner's checkout.
func (d *Desk) MergeTask(id string, m api.Merge) (api.Job, error) {
	return byHand(d, id, machine.MergeTool, machine.MergeArgs{Into: m.Into, AsEdits: m.AsEdits})
}

// CleanTask has it clear away what a task that has ended left behind.
func (d *Desk) CleanTask(id string, how api.Clean) (api.Job, error) {
	return byHand(d, id, machine.CleanTool, machine.CleanArgs(how))
}

func byHand[Args any](d *Desk, id, tool string, args Args) (api.Job, error) {
	task, found := d.tx.TaskFor(d.viewer, id)
	switch {
	case !found:
		return api.Job{}, notFound("task", id)
	case !work.HasSay(d.tx, task, d.viewer.Person):
		return api.Job{}, only(false, "those who directed a task, its machine's owner and the operator can handle its work")
	}
	call, err := work.ByHand(d.tx, task, d.viewer.Person, tool, args)
	if err != nil {
		return api.Job{}, err
	}
	return d.jobOf(call), nil
}

// Job says how something that was ordered by hand stands.
func (d *Desk) Job(id string) (api.Job, error) {
	call, _ := d.tx.FindCall(id)
	if _, sees := d.tx.TaskFor(d.viewer, call.Agent); !sees || !call.IsChore() {
		return api.Job{}, notFound("job", id)
	}
	return d.jobOf(call), nil
}

func (d *Desk) jobOf(call store.Call) api.Job {
	job := api.Job{ID: call.ID, Task: call.Agent, Outcome: call.Outcome, Failed: call.Failed, Output: call.Output}
	switch on, _ := d.tx.FindMachine(call.Machine); call.State {
	case store.Finished:
	case store.Asking:
		job.Waiting = "the approval of the owner of the machine " + call.Machine
	default:
		job.Waiting = fmt.Sprintf("the machine %s, which is %s", call.Machine, on.State(d.tx.Now))
	}
	return job
}
