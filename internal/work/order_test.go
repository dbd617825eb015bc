package work

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/identity"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/testing/teststore"
)

// answering runs a test on a task whose one answer made calls to some tools.
func answering(t *testing.T, tools []string, test func(tx *store.Tx, calls []store.Call)) {
	s := teststore.Open(t)
	require.NoError(t, s.Do(t.Context(), func(tx *store.Tx) {
		thread := Settings{}.Admit(tx, request("a", "a")).Thread
		task := tx.Tasks.Add(store.Task{
			Title: "work", Machine: machine.Local, Askers: []string{thread}, People: []string{machine.Operator},
		})
		for _, tool := range tools {
			tx.Calls.Add(store.Call{
				ID: store.NewID(store.CallPrefix), Agent: task.ID,
				Step: 1, Tool: tool, Machine: machine.Local, State: store.Queued, Args: "{}",
			})
		}
		test(tx, tx.Calls.OfStep(task.ID, 1))
	}))
}

func outcomes(tx *store.Tx, agent string) (list []string) {
	for _, c := range tx.Calls.OfStep(agent, 1) {
		list = append(list, c.Outcome)
	}
	return list
}

func TestNothingIsPublishedAfterAFailureInTheSameAnswer(t *testing.T) {
	tools := []string{machine.RunTool, machine.DiffTool, machine.PushTool, OpenPullTool}
	answering(t, tools, func(tx *store.Tx, calls []store.Call) {
		finish(tx, calls[0], "exit 1", "", true)
		assert.Equal(t, []string{"exit 1", "", "not run", "not run"}, outcomes(tx, calls[0].Agent))
		assert.Contains(t, tx.Calls.Get(calls[2].ID).Output, calls[0].ID)
	})
	answering(t, tools, func(tx *store.Tx, calls []store.Call) {
		finish(tx, calls[0], "exit 0", "", false)
		finish(tx, calls[1], "ok", "", false)
		assert.Equal(t, []string{"exit 0", "ok", "", ""}, outcomes(tx, calls[0].Agent))
		finish(tx, calls[2], "failed", "", true)
		assert.Equal(t, "not run", tx.Calls.Get(calls[3].ID).Outcome)
	})
	answering(t, []string{machine.CheckoutTool, machine.RunTool}, func(tx *store.Tx, calls []store.Call) {
		finish(tx, calls[0], "failed", "", true)
		assert.Equal(t, "not run", tx.Calls.Get(calls[1].ID).Outcome)
	})
}

func TestOnlyABackgroundJobLetsTheRestOfItsAnswerGoAhead(t *testing.T) {
	calls := []store.Call{
		{ID: "slow", Step: 1, Tool: machine.RunTool, Machine: "a", State: store.Running, Args: "{}"},
		{ID: "next", Step: 1, Tool: machine.RunTool, Machine: "b", State: store.Queued},
		{ID: "later", Step: 2, Tool: machine.RunTool, Machine: "a", State: store.Queued},
	}
	ids := func() (list []string) {
		for _, c := range nextActivities(calls) {
			list = append(list, c.ID)
		}
		return list
	}
	assert.Equal(t, []string{"slow", "later"}, ids())
	calls[1].Machine = "a"
	assert.Equal(t, []string{"slow", "later"}, ids(), "a later answer does not wait behind what waits for the slow one")
	calls[0].Args = `{"background": true}`
	assert.Equal(t, []string{"slow", "next"}, ids())
}

func TestATaskThatLeavesOnlyAServerRunningIsNudgedOnceAndMayThenWait(t *testing.T) {
	answering(t, []string{machine.RunTool}, func(tx *store.Tx, calls []store.Call) {
		server := calls[0]
		server.State, server.Args = store.Running, `{"background": true}`
		tx.Calls.Save(server)
		Conclude(tx, server.Agent, 0, false)
		require.Len(t, tx.Mail.Unread(server.Agent, 10), 1)
		require.True(t, Freeze(tx, server.Agent, 1<<20))
		Advance(tx, tx.Agents.Get(server.Agent), tx.Steps.Get(server.Agent, 1))
		Conclude(tx, server.Agent, 0, false)
		assert.Empty(t, tx.Mail.Unread(server.Agent, 10))
		assert.Equal(t, store.Active, tx.Tasks.Get(server.Agent).Status)
	})
}

func TestAHostIsAskedAboutOnceAndOnlyAHostsYesCanLast(t *testing.T) {
	answering(t, []string{machine.RunTool, machine.RunTool}, func(tx *store.Tx, calls []store.Call) {
		say := func(id string, u machine.Update) []store.Approval {
			_, err := Confirm(tx, identity.People{}, machine.Local, id)
			require.NoError(t, err)
			require.NoError(t, Update(tx, identity.People{}, machine.Local, id, u))
			return tx.Approvals.Open(machine.Operator)
		}
		wants := func(host string) machine.Update {
			return machine.Update{State: machine.Running, Question: &machine.Question{Host: host}}
		}
		id := calls[0].ID
		say(id, wants("a.example"))
		open := say(id, wants("a.example"))
		require.Len(t, open, 1)
		require.ErrorIs(t, Settings{}.Decide(tx, open[0].ID, "ben", machine.Always), ErrNotOwner)
		require.NoError(t, Settings{}.Decide(tx, open[0].ID, machine.Operator, machine.ForTask))
		require.NoError(t, Settings{}.Decide(tx, open[0].ID, machine.Operator, machine.ForTask))
		require.ErrorIs(t, Settings{}.Decide(tx, open[0].ID, machine.Operator, machine.Always), ErrDecided)
		call, err := Confirm(tx, identity.People{}, machine.Local, id)
		require.NoError(t, err)
		assert.Equal(t, []machine.HostAnswer{{Host: "a.example", Scope: machine.ForTask}}, call.Hosts)

		require.Len(t, say(id, wants("b.example")), 1)
		assert.Empty(t, say(id, machine.Update{State: machine.Done}), "the question ends with its job")

		open = say(calls[1].ID, machine.Update{
			State: machine.Asking, Question: &machine.Question{Action: "make deploy"},
		})
		assert.ErrorContains(t, Settings{}.Decide(tx, open[0].ID, machine.Operator, machine.Always), "only a host")
	})
}
