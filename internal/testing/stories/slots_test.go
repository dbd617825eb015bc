package stories

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

func TestACommandThatWaitsForASlotDoesNotStartDuringAPauseOrAfterIt(t *testing.T) {
	tm := newTeam(t, settings{"local_machine.max_jobs": 1})
	pause := func(paused bool) {
		require.NoError(t, tm.store.Do(t.Context(), func(tx *store.Tx) { work.PauseAll(tx, paused, machine.Operator) }))
	}
	calls := func() []store.Call {
		all := read(tm, func(tx *store.Tx) []store.Call { return tx.Calls.On(machine.Local) })
		return slices.DeleteFunc(all, func(c store.Call) bool { return c.Tool != machine.RunTool })
	}
	tm.mention(ana, "run: "+untilReleased)
	tm.awaitWaiting("the job")
	second := tm.mention(ana, "run: echo once >> ran; echo later")
	tm.await("the machine to hold the second command", func() bool {
		held := calls()
		return len(held) == 2 && (held[0].State == store.Starting || held[1].State == store.Starting)
	})
	pause(true)
	tm.release()
	tm.await("the machine to ask again", func() bool {
		held := calls()
		return len(held) == 0 || len(held) == 1 && held[0].Round > 0
	})
	require.Empty(t, tm.written("ran"))
	pause(false)
	tm.requireOnly(second, "It never ran.")
	assert.Empty(t, tm.written("ran"))
}
