package work_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

// fleet is a store with some machines, inside one transaction.
type fleet struct {
	*testing.T
	tx *store.Tx
}

func withFleet(t *testing.T, test func(fleet)) {
	s, err := store.Open(t.Context(), "", t.TempDir())
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.Do(t.Context(), func(tx *store.Tx) {
		tx.SetMark(work.AddressMark, "127.0.0.1:1")
		test(fleet{t, tx})
	}))
}

func (f fleet) join(m work.NewMachine, p machine.Profile) {
	text, err := work.AddMachine(f.tx, m, time.Hour)
	require.NoError(f, err)
	code, err := machine.ParseJoinCode(text)
	require.NoError(f, err)
	_, _, err = work.Join(f.tx, nil, code.Secret, p)
	require.NoError(f, err)
}

func (f fleet) task(requester, brief string) store.Task {
	thread := f.tx.EnsureThread(store.Thread{Source: store.API, Ref: store.NewID("")})
	return store.Task{Title: "Work", Brief: brief, Askers: []string{thread.ID}, People: []string{requester}}
}

func (f fleet) pick(task store.Task, name string) string {
	on, err := work.PickMachine(f.tx, task, name)
	if err != nil {
		return err.Error()
	}
	return on
}

func TestWorkGoesToItsOwnMachineThenASharedOneThenANewOne(t *testing.T) {
	withFleet(t, func(f fleet) {
		task, everyone := f.task("ana", "Fix acme/site."), []string{machine.Everyone}
		f.join(work.NewMachine{Name: "gpu", Owner: "eve"}, machine.Profile{Allow: everyone, Labels: []string{"gpu", "linux"}})
		f.join(work.NewMachine{Name: "closed", Owner: machine.Operator}, machine.Profile{})
		f.tx.SeeMachine("gpu")
		assert.Equal(t, machine.Local, f.pick(task, ""))
		assert.Contains(t, f.pick(task, "gpu"), "someone else's")
		assert.Contains(t, f.pick(task, "linux"), "no machine is named or labelled")
		f.tx.SetMark(work.OnDemandMark, "yes")
		assert.Equal(t, "on-demand", f.pick(task, ""))

		f.join(work.NewMachine{Name: "rig", Owner: "ops", Shared: true}, machine.Profile{Allow: everyone, Labels: []string{"GPU"}})
		assert.Equal(t, "rig", f.pick(task, ""))
		assert.Equal(t, "rig", f.pick(task, "gpu"), "a stranger's name does not pass for a label")

		f.join(work.NewMachine{Name: "desk", Owner: "ana"}, machine.Profile{})
		f.join(work.NewMachine{Name: "laptop", Owner: "ana"}, machine.Profile{Repos: []string{"acme/site"}})
		assert.Equal(t, "laptop", f.pick(task, ""))
		f.tx.SeeMachine("desk")
		assert.Equal(t, "desk", f.pick(task, ""))

		private := f.tx.EnsureThread(store.Thread{Source: store.API, Ref: "private", Audience: store.PersonAudience("ben")})
		task.Askers = append(task.Askers, private.ID)
		assert.Equal(t, "rig", f.pick(task, ""), "what Ben said in private stays off Ana's machines")
	})
}

func TestTheRequesterHearsOnceOfAMachineThatLeavesOrPauses(t *testing.T) {
	withFleet(t, func(f fleet) {
		f.join(work.NewMachine{Name: "laptop", Owner: "ana"}, machine.Profile{})
		for word, leave := range map[string]func(){
			"offline": func() { work.Gone(f.tx, "laptop", f.tx.Now) },
			"paused":  func() { work.Hello(f.tx, nil, "laptop", machine.Profile{Paused: true}) },
			"which is offline": func() { // no gateway saw it go
				f.tx.Now = f.tx.Now.Add(2 * store.Presence)
				work.Lapse(f.tx)
			},
		} {
			task := f.tx.AddTask(f.task("ana", ""))
			for range 2 {
				work.Hello(f.tx, nil, "laptop", machine.Profile{})
				f.tx.SeeMachine("laptop")
				on, err := work.Assign(f.tx, task, "laptop")
				require.NoError(t, err)
				f.tx.AddCall(store.Call{ID: store.NewID(store.CallPrefix), Agent: task.ID, Machine: on, State: store.Queued})
				leave()
			}
			posts := f.tx.LastPosts(task.Thread(), 10)
			require.Len(t, posts, 1)
			assert.Contains(t, posts[0].Text, word)
		}
	})
}

func TestAQuestionForTheMachineItselfTakesNoOtherAnswer(t *testing.T) {
	withFleet(t, func(f fleet) {
		f.join(work.NewMachine{Name: "laptop", Owner: "slack:U0ANA"}, machine.Profile{})
		task := f.tx.AddTask(f.task("slack:U0ANA", ""))
		f.tx.AddCall(store.Call{ID: "job_1", Agent: task.ID, Machine: "laptop", State: store.Starting})
		question := &machine.Question{Reason: "May it?", Action: "make", AtMachine: true}
		require.NoError(t, work.Update(f.tx, nil, "laptop", "job_1", machine.Update{State: machine.Asking, Question: question}))
		require.ErrorContains(t, work.Answer(f.tx, "slack:U0ANA", f.tx.ApprovalsOf(task.ID)[0].ID, true, machine.Once), "only on the machine itself")
		require.NoError(t, work.DecideAtMachine(f.tx, "laptop", "job_1", true))
		assert.Equal(t, "make", f.tx.Call("job_1").Approved)
	})
}

func TestAMachineThatNeverJoinsFailsItsCallsAndCanBeMadeAgain(t *testing.T) {
	withFleet(t, func(f fleet) {
		f.tx.SetMark(work.OnDemandMark, "yes")
		task := f.tx.AddTask(f.task("ana", ""))
		create := func() (name, code string) {
			name, err := work.Assign(f.tx, f.tx.Task(task.ID), "")
			require.NoError(t, err)
			code, err = work.BeginCreating(f.tx, name)
			require.NoError(t, err)
			work.EndCreating(f.tx, name, nil)
			return name, code
		}
		name, first := create()
		f.tx.AddCall(store.Call{ID: "job_1", Agent: task.ID, Machine: name, State: store.Queued})
		f.tx.Now = f.tx.Now.Add(2 * work.CodeLife)
		work.Lapse(f.tx)
		assert.Contains(t, f.tx.Call("job_1").Output, "never joined")
		require.True(t, work.BeginRemoving(f.tx, name))
		work.EndRemoving(f.tx, name)
		_, second := create()
		assert.NotContains(t, []string{"", first}, second)
	})
}
