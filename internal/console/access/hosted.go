package access

import (
	"slices"
	"time"

	"superagent/internal/console/api"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

// HostedTask is what a machine's owner sees of a task that they may not read: no more than their machine is told.
type HostedTask struct {
	ID, Title, Requester, Machine string
	// Calls are those that the machine has in hand.
	Calls []string
	At    time.Time
}

// Hosted lists the tasks on the viewer's machines that are otherwise hidden from them.
func (v *Viewer) Hosted() []HostedTask {
	return convert(v.tx.Tasks.Hosted(v.reader, api.MaxLimit), func(t store.Task) HostedTask {
		hosted := HostedTask{ID: t.ID, Title: t.Title, Requester: t.Requester(), Machine: t.Machine, At: t.At.UTC()}
		for _, call := range work.CallsOnMachinesOf(v.tx, t, v.reader.Person) {
			hosted.Machine = call.Machine
			hosted.Calls = append(hosted.Calls, view.Clip(machine.Spell(call.Tool, []byte(call.Args)), listedText))
		}
		return hosted
	})
}

func (v *Viewer) hostedTask(id string) (store.Task, bool) {
	hosted := v.tx.Tasks.Hosted(v.reader, api.MaxLimit)
	if i := slices.IndexFunc(hosted, func(t store.Task) bool { return t.ID == id }); i >= 0 {
		return hosted[i], true
	}
	return store.Task{}, false
}
