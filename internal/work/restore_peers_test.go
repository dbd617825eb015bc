package work

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
)

func (s *scene) continueAll() { Settings{}.DecideDoubts(s.tx, Doubts(s.tx), machine.Operator, true) }

func TestARestoredBriefWaitsForItsTask(t *testing.T) {
	inScene(t, func(s *scene) {
		s.start(saidIn("D1", anas, "ask team: is it out?"))
		id := s.handOff("is it out?").ID
		s.restore()
		h, claimed := ClaimHandoff(s.tx, s.tx.Handoffs.Get(id))
		assert.False(t, claimed)
		assert.Positive(t, h.Attempts, "so it is looked for first")
		s.continueAll()
		_, claimed = ClaimHandoff(s.tx, h)
		assert.True(t, claimed)
	})
}

func TestARestoredBriefIsApprovedAfresh(t *testing.T) {
	for answer, want := range map[machine.Scope]store.HandoffState{
		machine.Once: store.Sending, machine.Never: store.Cancelling,
	} {
		inScene(t, func(s *scene) {
			s.start(saidIn("C1", store.Team, "find out from the team"))
			id := s.handOff("Is it out?").ID
			old := s.tx.Approvals.Open(s.task.Requester())[0]
			s.restore()
			s.continueAll()
			require.ErrorIs(t, Settings{}.Decide(s.tx, old.ID, old.Owner, machine.Once), ErrDecided)
			h := s.decideCrossing(answer)
			assert.Equal(t, id, h.ID, "by which the peer's work is found")
			assert.Equal(t, want, h.State)
		})
	}
}

func TestAnAnswerAfterARestoreIsNotTakenForAnEarlierOne(t *testing.T) {
	forgotten := store.Handoff{ID: "h", Remote: "theirs", Messages: 2, Question: store.Hash("q1")}
	next := forgotten
	next.Question = store.Hash("q2")
	assert.NotEqual(t, PeerMessage(forgotten).ID, PeerMessage(next).ID)
}

func TestARestoredPeersTaskWaitsForTheOperator(t *testing.T) {
	inScene(t, func(s *scene) {
		task := s.peerAsks(peerWith(nil, nil), "work")
		s.restore()
		_, err := TakeFromPeer(s.tx, peerWith(nil, nil), PeerRequest{ID: "2", Task: task.ID, Text: "continue"})
		require.NoError(t, err)
		assert.True(t, Halted(s.tx, task.ID))
		asked := Doubts(s.tx)[0].Thread
		assert.Equal(t, store.PersonAudience(machine.Operator), s.tx.Threads.Get(asked).Audience)
		assert.Contains(t, s.posts(asked)[0], "the rest of a task for the peer ana")
		s.continueAll()
		assert.False(t, Halted(s.tx, task.ID))
	})
}
