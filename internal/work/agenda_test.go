package work

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/temporal/wire"
)

func (s *scene) agenda() wire.Agenda { return Agenda(s.tx, s.task.ID, "llm") }

func (s *scene) afterCall() *wire.Agenda { return AfterCall(s.tx, s.task.ID, s.agenda(), "llm") }

func (s *scene) queue(tool string) {
	s.tx.Calls.Add(store.Call{
		ID: store.NewID(store.CallPrefix), Agent: s.task.ID, Step: s.tx.Agents.Get(s.task.ID).Step,
		Tool: tool, Args: "{}", Machine: machine.Local, State: store.Queued,
	})
}

func TestATaskInAnEmptyFolderWaitsForNoGuide(t *testing.T) {
	inScene(t, func(s *scene) {
		Hello(s.tx, nil, machine.Local, machine.Profile{Allow: everyone.Allow})
		s.dispatch(request("a", "a"))
		assert.Empty(t, s.agenda().Calls)
		assert.Equal(t, "llm", s.agenda().StepOn)
	})
}

func TestOnlyALoneCallIsKnownToBeFollowedByAStep(t *testing.T) {
	atWork(t, func(s *scene) {
		s.queue(machine.RunTool)
		require.NotNil(t, s.afterCall())
		assert.Equal(t, "llm", s.afterCall().StepOn)
		s.queue(machine.RunTool)
		assert.Len(t, s.agenda().Calls, 1)
		assert.Nil(t, s.afterCall(), "the second call comes next")
	})
}

func TestATaskEndsAfterItsClearingUnlessItsMachineMustGoToo(t *testing.T) {
	atWork(t, func(s *scene) {
		task := s.tx.Tasks.Get(s.task.ID)
		task.Folder = "/work/" + task.ID
		Report(s.tx, task, store.Done, "Done.")
		assert.False(t, s.agenda().Ended)
		require.NotNil(t, s.afterCall())
		assert.True(t, s.afterCall().Ended)
		s.tx.Machines.Put(store.Machine{Name: "made", Task: task.ID})
		assert.Nil(t, s.afterCall())
	})
}
