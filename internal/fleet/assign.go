package fleet

import (
	"cmp"

	"superagent/internal/store"
	"superagent/internal/work"
)

// Assign returns the machine for a task's next call: the one named, or else the task's own.
// It has that machine made if need be, and tells the requester if the call must wait.
func Assign(tx *store.Tx, task store.Task, name string) (string, error) {
	on, err := work.PickMachine(tx, task, cmp.Or(name, task.Machine))
	if err != nil {
		return "", err
	}
	if m, _ := tx.Machines.Find(on); on == work.OnDemand || m.Task != "" {
		return demand(tx, tx.Tasks.Principal(task)), nil
	}
	work.TellIfAway(tx, task, on)
	return on, nil
}
