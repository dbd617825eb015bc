package fleet_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/fleet"
	"superagent/internal/machine"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/testing/teststore"
	"superagent/internal/work"
)

// fixture is a store with some machines, inside one transaction.
type fixture struct {
	*testing.T
	tx *store.Tx
}

func withMachines(t *testing.T, test func(fixture)) {
	s := teststore.Open(t)
	require.NoError(t, s.Do(t.Context(), func(tx *store.Tx) {
		tx.Marks.Set(fleet.AddressMark, "127.0.0.1:1")
		test(fixture{t, tx})
	}))
}

func (f fixture) join(m fleet.NewMachine, p machine.Profile) {
	text, err := fleet.AddMachine(f.tx, m, time.Hour)
	require.NoError(f, err)
	code, err := machine.ParseJoinCode(text)
	require.NoError(f, err)
	_, _, err = fleet.Join(f.tx, nil, code.Secret, p)
	require.NoError(f, err)
}

func (f fixture) task(requester, brief string) store.Task {
	thread := f.tx.Threads.Ensure(store.Thread{Source: store.API, Ref: store.NewID("")})
	return store.Task{Title: "Work", Brief: brief, Askers: []string{thread.ID}, People: []string{requester}}
}

func (f fixture) pick(task store.Task, name string) string {
	on, err := work.PickMachine(f.tx, task, name)
	if err != nil {
		return err.Error()
	}
	return on
}

func TestWorkGoesToItsOwnMachineThenASharedOneThenANewOne(t *testing.T) {
	withMachines(t, func(f fixture) {
		task, everyone := f.task("ana", "Fix acme/site."), []string{machine.Everyone}
		f.join(fleet.NewMachine{Name: "gpu", Owner: "eve"},
			machine.Profile{Allow: everyone, Labels: []string{"gpu", "linux"}})
		f.join(fleet.NewMachine{Name: "closed", Owner: machine.Operator}, machine.Profile{})
		f.tx.Machines.See("gpu")
		assert.Equal(t, machine.Local, f.pick(task, ""))
		assert.Contains(t, f.pick(task, "gpu"), "someone else's")
		assert.Contains(t, f.pick(task, "linux"), "no machine is named or labelled")
		f.tx.Marks.Set(work.OnDemandMark, "yes")
		assert.Equal(t, "on-demand", f.pick(task, ""))

		f.join(fleet.NewMachine{Name: "rig", Owner: "ops", Shared: true},
			machine.Profile{Allow: everyone, Labels: []string{"GPU"}})
		assert.Equal(t, "rig", f.pick(task, ""))
		assert.Equal(t, "rig", f.pick(task, "gpu"), "a stranger's name does not pass for a label")

		f.join(fleet.NewMachine{Name: "desk", Owner: "ana"}, machine.Profile{})
		f.join(fleet.NewMachine{Name: "laptop", Owner: "ana"}, machine.Profile{Repos: []string{"acme/site"}})
		assert.Equal(t, "laptop", f.pick(task, ""))
		f.tx.Machines.See("desk")
		assert.Equal(t, "desk", f.pick(task, ""))

		private := f.tx.Threads.Ensure(store.Thread{
			Source: store.API, Ref: "private", Audience: store.PersonAudience("ben"),
		})
		task.Askers = append(task.Askers, private.ID)
		assert.Equal(t, "rig", f.pick(task, ""), "what Ben said in private stays off Ana's machines")
	})
}

func TestTheRequesterHearsOnceOfAMachineThatLeavesOrPauses(t *testing.T) {
	withMachines(t, func(f fixture) {
		f.join(fleet.NewMachine{Name: "laptop", Owner: "ana"}, machine.Profile{})
		for word, leave := range map[string]func(){
			"offline": func() { work.Gone(f.tx, "laptop", f.tx.Now) },
			"paused":  func() { work.Hello(f.tx, nil, "laptop", machine.Profile{Paused: true}) },
			"which is offline": func() { // no gateway saw it go
				f.tx.Now = f.tx.Now.Add(2 * store.Presence)
				fleet.Lapse(f.tx)
			},
		} {
			task := f.tx.Tasks.Add(f.task("ana", ""))
			for range 2 {
				work.Hello(f.tx, nil, "laptop", machine.Profile{})
				f.tx.Machines.See("laptop")
				on, err := fleet.Assign(f.tx, task, "laptop")
				require.NoError(t, err)
				f.tx.Calls.Add(store.Call{
					ID: store.NewID(store.CallPrefix), Agent: task.ID, Machine: on, State: store.Queued,
				})
				leave()
			}
			posts := f.tx.Posts.Last(task.Thread(), 10)
			require.Len(t, posts, 1)
			assert.Contains(t, posts[0].Text, word)
		}
	})
}

func TestAQuestionForTheMachineItselfTakesNoOtherAnswer(t *testing.T) {
	withMachines(t, func(f fixture) {
		f.join(fleet.NewMachine{Name: "laptop", Owner: "slack:U0ANA"}, machine.Profile{})
		task := f.tx.Tasks.Add(f.task("slack:U0ANA", ""))
		f.tx.Calls.Add(store.Call{ID: "job_1", Agent: task.ID, Machine: "laptop", State: store.Starting})
		question := &machine.Question{Reason: "May it?", Action: "make", AtMachine: true}
		require.NoError(t,
			work.Update(f.tx, nil, "laptop", "job_1", machine.Update{State: machine.Asking, Question: question}))
		require.ErrorContains(t, work.Settings{}.Answer(f.tx, "slack:U0ANA", service.Answer{
			Asks: f.tx.Approvals.Of(task.ID)[0].ID, Scope: machine.Once,
		}), "only on the machine itself")
		require.NoError(t, work.DecideAtMachine(f.tx, "laptop", "job_1", machine.Once))
		assert.Equal(t, "make", f.tx.Calls.Get("job_1").Approved)
	})
}

func TestAMachineThatNeverJoinsFailsItsCallsAndCanBeMadeAgain(t *testing.T) {
	withMachines(t, func(f fixture) {
		f.tx.Marks.Set(work.OnDemandMark, "yes")
		task := f.tx.Tasks.Add(f.task("ana", ""))
		create := func() (name, code string) {
			name, err := fleet.Assign(f.tx, f.tx.Tasks.Get(task.ID), "")
			require.NoError(t, err)
			code, err = fleet.BeginCreating(f.tx, name)
			require.NoError(t, err)
			fleet.EndCreating(f.tx, name, nil)
			return name, code
		}
		name, first := create()
		f.tx.Calls.Add(store.Call{ID: "job_1", Agent: task.ID, Machine: name, State: store.Queued})
		f.tx.Now = f.tx.Now.Add(2 * fleet.CodeLife)
		fleet.Lapse(f.tx)
		assert.Contains(t, f.tx.Calls.Get("job_1").Output, "never joined")
		require.True(t, fleet.BeginRemoving(f.tx, name))
		fleet.EndRemoving(f.tx, name)
		_, second := create()
		assert.NotContains(t, []string{"", first}, second)
	})
}
