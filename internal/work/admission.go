package work

import (
	"slices"

	"superagent/internal/machine"
	"superagent/internal/store"
)

// A machine asks its owner about each person whom its policy does not allow. These keep what the owner has said.

// admitted reports whether an owner has let a person direct a call.
func admitted(tx *store.Tx, task string, call store.Call, person string) bool {
	return slices.ContainsFunc(tx.Approvals.Of(task), func(a store.Approval) bool {
		return a.Machine == call.Machine && a.State == store.Approved && slices.Contains(a.People, person) &&
			(a.Scope == machine.ForTask || a.Call == call.ID)
	})
}

// turnedAway reports whether a machine's owner has refused a person for a task.
func turnedAway(tx *store.Tx, task, on, person string) bool {
	return slices.ContainsFunc(tx.Approvals.Of(task), func(a store.Approval) bool {
		return a.Machine == on && a.State == store.Denied && slices.Contains(a.People, person)
	})
}

// dismiss lets a task carry on for its requester without people whom an owner turned away.
func dismiss(tx *store.Tx, task store.Task, people []string) {
	requester := task.Requester()
	task.People = slices.DeleteFunc(task.People, func(p string) bool {
		return p != requester && slices.Contains(people, p)
	})
	tx.Tasks.Save(task)
}

// endAdmissions has a task that has ended ask again, if it is ever reopened.
func endAdmissions(tx *store.Tx, task string) {
	for _, a := range tx.Approvals.Of(task) {
		if a.Scope == machine.ForTask && len(a.People) > 0 {
			a.Scope = machine.Once
			tx.Approvals.Save(a)
		}
	}
}
