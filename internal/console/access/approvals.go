package access

import (
	"errors"
	"slices"

	"superagent/internal/console/api"
	"superagent/internal/machine"
	"superagent/internal/store"
)

// Approvals lists the open ones that the viewer may decide here.
func (v *Viewer) Approvals() api.Approvals {
	atMachine := func(a api.Approval) bool { return a.AtMachine }
	return api.Approvals{Approvals: slices.DeleteFunc(v.openApprovals(), atMachine)}
}

func (v *Viewer) openApprovals() []api.Approval {
	return convert(v.tx.Approvals.Open(v.reader.Person), func(a store.Approval) api.Approval {
		task, _ := v.tx.Tasks.Find(a.Task)
		readable, _ := v.tx.Tasks.FindFor(v.reader, a.Task)
		return api.Approval{
			ID: a.ID, Task: task.ID, Title: task.Title, Thread: readable.Thread(), Machine: a.Machine, At: a.At.UTC(),
			Reason: a.Reason, Action: a.Action, Host: a.Host, People: a.People, AtMachine: a.AtMachine, Skill: a.Skill,
		}
	})
}

func (v *Viewer) approvalsOf(tasks ...api.Task) []api.Approval {
	return slices.DeleteFunc(v.openApprovals(), func(a api.Approval) bool {
		return !slices.ContainsFunc(tasks, func(t api.Task) bool { return t.ID == a.Task })
	})
}

// Decide answers an approval.
func (v *Viewer) Decide(id string, decision api.Decision) error {
	if decision.Approve == nil {
		return errors.New("approve must be true or false")
	}
	answer, err := machine.ScopeOf(*decision.Approve, decision.For)
	if err != nil {
		return err
	}
	return v.team.Decide(v.tx, id, v.reader.Person, answer)
}
