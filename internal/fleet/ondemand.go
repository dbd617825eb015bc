package fleet

import (
	"fmt"
	"strings"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

// KeyMark holds the secret that every gateway shares.
const KeyMark = "gateway/key"

// demand names the machine that is made for a task, and has it made if it is not there.
func demand(tx *store.Tx, task store.Task) string {
	m, found := tx.Machines.MadeFor(task.ID)
	if !found {
		m = store.Machine{
			Name:  work.OnDemand + "-" + strings.TrimPrefix(task.ID, store.TaskPrefix),
			Owner: machine.Operator, Task: task.ID,
		}
	}
	switch {
	case !found || m.Stage == store.Removed:
		setStage(tx, m, store.Creating)
	case m.Stage == store.Created && m.Revoked:
		setStage(tx, m, store.Removing)
	case m.Stage == store.Created && m.TokenHash != "" && m.SeenAt.Add(store.Presence) < tx.Now:
		work.TellIfAway(tx, task, m.Name)
	}
	if task.Machine == work.OnDemand {
		task.Machine = m.Name
		tx.Tasks.Save(task)
	}
	return m.Name
}

func setStage(tx *store.Tx, m store.Machine, stage store.Stage) store.Machine {
	m.Stage, m.Round = stage, m.Round+1
	if stage == store.Creating {
		m.Revoked, m.RevokedBy = false, ""
	}
	tx.Machines.Put(m)
	tx.Wake(m.Task, m.Name, string(stage))
	return m
}

// BeginCreating returns the join code for a machine that is to be made, or none if there is no
// more to do. Every attempt gets the same code, since an earlier one may have passed it on.
func BeginCreating(tx *store.Tx, name string) (code string, err error) {
	m, _ := tx.Machines.Find(name)
	if m.Stage != store.Creating || m.Revoked || m.TokenHash != "" || tx.Tasks.Get(m.Task).Status != store.Active {
		return "", nil
	}
	return invite(tx, m, store.Hash(fmt.Sprint(tx.Marks.Get(KeyMark), "/", name, "/", m.Round))[:32], CodeLife)
}

// EndCreating records how the making of a machine ended.
func EndCreating(tx *store.Tx, name string, failure error) {
	switch m, _ := tx.Machines.Find(name); {
	case m.Stage != store.Creating:
	case failure != nil:
		giveUp(tx, m, "It could not be created: "+failure.Error())
	default:
		setStage(tx, m, store.Created)
	}
}

// giveUp fails the calls to a machine that did not come up, and has what there is of it removed.
func giveUp(tx *store.Tx, m store.Machine, why string) {
	revoke(tx, setStage(tx, m, store.Removing), "There is no machine for this task. "+why)
}

// BeginRemoving shuts out a machine that was made for a task, and reports whether it is to be removed.
func BeginRemoving(tx *store.Tx, name string) bool {
	m, _ := tx.Machines.Find(name)
	switch {
	case m.Stage != store.Created:
	case tx.Tasks.Get(m.Task).Status == store.Active: // it has opened again
		setStage(tx, m, store.Created)
	default:
		m.Stage = store.Removing // in the same round, which this activity finishes
		revoke(tx, m, "The task ended, and its machine was removed.")
	}
	return m.Stage == store.Removing
}

// EndRemoving records that a machine is gone, and has another made if calls have come meanwhile.
func EndRemoving(tx *store.Tx, name string) {
	switch m, _ := tx.Machines.Find(name); {
	case m.Stage != store.Removing:
	case len(tx.Calls.On(name)) > 0:
		setStage(tx, m, store.Creating)
	default:
		setStage(tx, m, store.Removed)
	}
}

// Lapse accounts for the machines that should have been heard from by now.
func Lapse(tx *store.Tx) {
	for _, m := range tx.Machines.Lapsed() {
		if m.Polling {
			work.Gone(tx, m.Name, m.SeenAt)
		} else {
			giveUp(tx, m, "It was created, but never joined.")
		}
	}
}
