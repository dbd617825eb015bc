package fleet_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/fleet"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

func TestOnlyAListedSharedMachineBorrowsAndOnlyForItsOwnLiveCall(t *testing.T) {
	withMachines(t, func(f fixture) {
		addTask := func(repo, parent string) store.Task {
			task := f.task("ana", "Fix it.")
			task.Git.V.Repo, task.Parent = repo, parent
			return f.tx.Tasks.Add(task)
		}
		task, folderOnly, ended := addTask("acme/shop", ""), addTask("", ""), addTask("acme/shop", "")
		subagent := addTask("", task.ID)
		ended.Status = store.Done
		f.tx.Tasks.Save(ended)
		f.join(fleet.NewMachine{Name: "rig", Owner: "ops", Shared: true}, machine.Profile{})
		f.join(fleet.NewMachine{Name: "unlisted", Owner: machine.Operator}, machine.Profile{})
		f.join(fleet.NewMachine{Name: "laptop", Owner: "ana"}, machine.Profile{Allow: []string{machine.Everyone}})
		f.tx.Machines.Put(store.Machine{Name: "on-demand-1", Owner: machine.Operator, Task: task.ID})
		listed := []string{"rig", "laptop", "on-demand"}

		borrow := func(lendTo []string, on string, change func(*store.Call)) (fleet.Loan, error) {
			call := store.Call{
				ID: store.NewID("job_"), Agent: task.ID, Tool: machine.RunTool, Machine: on, State: store.Starting,
			}
			change(&call)
			f.tx.Calls.Add(call)
			return fleet.LoanFor(f.tx, lendTo, on, call.ID)
		}
		asItIs := func(*store.Call) {}

		for _, on := range []string{"rig", "on-demand-1"} {
			loan, err := borrow(listed, on, asItIs)
			require.NoError(t, err, on)
			assert.Equal(t, fleet.Loan{Repo: "acme/shop"}, loan)
			_, err = borrow(nil, on, asItIs)
			assert.ErrorContains(t, err, "machines.lend_git", on)
		}
		loan, err := borrow(listed, "rig", func(c *store.Call) { c.Tool = machine.PushTool })
		require.NoError(t, err)
		assert.Equal(t, fleet.Loan{Repo: "acme/shop", Push: true}, loan)
		loan, err = borrow(listed, "rig", func(c *store.Call) { c.Agent = subagent.ID })
		require.NoError(t, err)
		assert.Equal(t, fleet.Loan{Repo: "acme/shop"}, loan)

		for _, refused := range []struct {
			on     string
			change func(*store.Call)
			why    string
		}{
			{"unlisted", asItIs, "has not put unlisted in"},
			{"laptop", asItIs, "not shared"},
			{"rig", func(c *store.Call) { c.Machine = "laptop" }, "no such call"},
			{"rig", func(c *store.Call) { c.State = store.Queued }, "not starting"},
			{"rig", func(c *store.Call) { c.State = store.Asking }, "not starting"},
			{"rig", func(c *store.Call) { c.State = store.Running }, "not starting"},
			{"rig", func(c *store.Call) { c.State = store.Finished }, "not starting"},
			{"rig", func(c *store.Call) { c.Stopping = true }, "not starting"},
			{"rig", func(c *store.Call) { c.Service = true }, "not starting"},
			{"rig", func(c *store.Call) { c.Agent = ended.ID }, "not starting"},
			{"rig", func(c *store.Call) { c.Agent = folderOnly.ID }, "no repository on a forge"},
		} {
			loan, err := borrow(listed, refused.on, refused.change)
			assert.ErrorContains(t, err, refused.why)
			assert.Zero(t, loan)
		}
		_, err = fleet.LoanFor(f.tx, listed, "rig", "job_unknown")
		assert.ErrorIs(t, err, work.ErrNoSuchCall)

		assert.NoError(t, fleet.CheckBorrower(f.tx, "rig"))
		assert.NoError(t, fleet.CheckBorrower(f.tx, "on-demand"))
		assert.ErrorContains(t, fleet.CheckBorrower(f.tx, "laptop"), "not shared")
		assert.ErrorContains(t, fleet.CheckBorrower(f.tx, "rgi"), "no machine is named")
	})
}
