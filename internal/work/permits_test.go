package work

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/view"
)

func TestEachRequestOfACodingAgentIsOneApprovalWhileItsJobRunsOn(t *testing.T) {
	atWork(t, func(s *scene) {
		id := s.decides(s.task.ID, machine.CoderTool)[0].ID
		require.True(t, s.wanted(id))
		open := func() []store.Approval { return s.tx.Approvals.Open(machine.Operator) }
		ask := func(n int) {
			s.update(id, machine.Update{State: machine.Running, Question: &machine.Question{Action: "rm", Permit: n}})
		}
		word := func() machine.Permit {
			call, err := Confirm(s.tx, nil, machine.Local, id)
			require.NoError(t, err)
			require.True(t, call.Wanted)
			return call.Permit
		}
		ask(1)
		ask(1)
		require.Len(t, open(), 1)
		assert.Zero(t, word())
		require.ErrorIs(t, Settings{}.Decide(s.tx, open()[0].ID, "ben", machine.Once), ErrNotOwner)
		require.Error(t, Settings{}.Decide(s.tx, open()[0].ID, machine.Operator, machine.ForTask))
		require.NoError(t, Settings{}.Decide(s.tx, open()[0].ID, machine.Operator, machine.Never))
		assert.Equal(t, machine.Permit{N: 1, Scope: machine.Never}, word())

		ask(2)
		ask(1) // late
		require.NoError(t, DecideAtMachine(s.tx, machine.Local, id, machine.Once))
		assert.Equal(t, machine.Permit{N: 2, Scope: machine.Once}, word())
		assert.Equal(t, store.Running, s.tx.Calls.Get(id).State)

		ask(3)
		s.update(id, machine.Update{State: machine.Running, Withdrawn: 3})
		assert.Empty(t, open())
		ask(4)
		s.update(id, machine.Update{State: machine.Done, Outcome: "stopped", Failed: true})
		assert.Empty(t, open())
	})
}

// A worker that restarts may put a job's questions in another order.
func TestAHostThatGaveWayToAnotherQuestionIsAskedAboutAgain(t *testing.T) {
	atWork(t, func(s *scene) {
		id := s.decides(s.task.ID, machine.CoderTool)[0].ID
		require.True(t, s.wanted(id))
		for _, q := range []machine.Question{{Host: "a.example"}, {Permit: 1}, {Host: "a.example"}} {
			s.update(id, machine.Update{State: machine.Running, Question: &q})
		}
		open := s.tx.Approvals.Open(machine.Operator)
		require.Len(t, open, 1)
		assert.Equal(t, "a.example", open[0].Host)
	})
}

func TestATaskTellsOnlyItsOwnCodingAgentAndReadsItsAnswerOrTheEndOfItsLog(t *testing.T) {
	atWork(t, func(s *scene) {
		calls := s.decides(s.task.ID, machine.CoderTool, machine.RunTool)
		job := calls[0]
		on, err := CoderAt(s.tx, s.task.ID, job.ID)
		require.NoError(t, err)
		assert.Equal(t, machine.Local, on)
		_, err = CoderAt(s.tx, "task_other", job.ID)
		require.ErrorContains(t, err, "no coding agent's job")
		_, err = CoderAt(s.tx, s.task.ID, calls[1].ID)
		require.ErrorContains(t, err, "no coding agent's job")

		log := strings.Repeat("step\n", 50_000) + "the last step"
		s.update(job.ID, machine.Update{State: machine.Done, Output: "Ça va." + machine.CoderLog + log})
		_, err = CoderAt(s.tx, s.task.ID, job.ID)
		require.ErrorContains(t, err, "already ended")
		job = s.tx.Calls.Get(job.ID)
		assert.Equal(t, "Ça va.", view.Job(job).Text)
		assert.Contains(t, view.Job(job).More, "offset=6")
		job.Output, job.Failed = log, true
		assert.True(t, strings.HasSuffix(view.JobWithin(job, 1000).Text, "the last step"))
	})
}
