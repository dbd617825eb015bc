package access

import (
	"fmt"

	"superagent/internal/console/api"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

// DiffTask has a task's machine show all that the task changed.
func (v *Viewer) DiffTask(id string, _ api.Done) (api.Job, error) {
	return byHand(v, id, machine.DiffTool, machine.Target{})
}

// MergeTask has it put the task's commits in its owner's checkout.
func (v *Viewer) MergeTask(id string, m api.Merge) (api.Job, error) {
	return byHand(v, id, machine.MergeTool, machine.MergeArgs{Into: m.Into, AsEdits: m.AsEdits})
}

// CleanTask has it clear away what a task that has ended left behind.
func (v *Viewer) CleanTask(id string, how api.Clean) (api.Job, error) {
	return byHand(v, id, machine.CleanTool, machine.CleanArgs(how))
}

func byHand[Args any](v *Viewer, id, tool string, args Args) (api.Job, error) {
	task, found := v.tx.Tasks.FindFor(v.reader, id)
	switch {
	case !found:
		return api.Job{}, notFound("task", id)
	case !work.HasSay(v.tx, task, v.reader.Person):
		return api.Job{}, only(false,
			"those who directed a task, its machine's owner and the operator can handle its work")
	}
	call, err := work.ByHand(v.tx, task, v.reader.Person, tool, args)
	if err != nil {
		return api.Job{}, err
	}
	return v.jobOf(call), nil
}

// Job says how something that was ordered by hand stands.
func (v *Viewer) Job(id string) (api.Job, error) {
	call, _ := v.tx.Calls.Find(id)
	if _, sees := v.tx.Tasks.FindFor(v.reader, call.Agent); !sees || !call.IsChore() {
		return api.Job{}, notFound("job", id)
	}
	return v.jobOf(call), nil
}

func (v *Viewer) jobOf(call store.Call) api.Job {
	job := api.Job{ID: call.ID, Task: call.Agent, Outcome: call.Outcome, Failed: call.Failed, Output: call.Output}
	switch on, _ := v.tx.Machines.Find(call.Machine); call.State {
	case store.Finished:
	case store.Asking:
		job.Waiting = "the approval of the owner of the machine " + call.Machine
	default:
		job.Waiting = fmt.Sprintf("the machine %s, which is %s", call.Machine, on.State(v.tx.Now))
	}
	return job
}
