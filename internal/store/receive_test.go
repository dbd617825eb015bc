package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (a *audiences) held() (h Held, found bool) {
	assert.NoError(a, a.one.Read(a.Context(), func(tx *Tx) error {
		h, found = tx.Held.Oldest()
		return nil
	}))
	return h, found
}

func TestAnEventIsSafeBeforeItsTurnComes(t *testing.T) {
	a := newAudiences(t)
	release := a.hold(anasRouter)
	defer release()
	event := Held{Source: "pager", Payload: "disk full"}
	require.NoError(t, a.other.Receive(t.Context(), PersonAudience("ana"), event, func(tx *Tx) { step(tx, anasRouter) }))
	held, found := a.held()
	require.True(t, found)
	assert.Equal(t, []string{"pager", "disk full"}, []string{held.Source, held.Payload})

	release()
	require.Eventually(t, func() bool {
		_, found := a.held()
		return !found
	}, time.Minute, time.Millisecond)
	assert.Equal(t, 2, a.steps(anasRouter), "the holder's change, and the event's")
}

func TestAnEventWhoseChangeFailsIsLeftForAnotherTry(t *testing.T) {
	a := newAudiences(t)
	release := a.hold(anasRouter)
	defer release()
	require.NoError(t, a.other.Receive(t.Context(), PersonAudience("ana"), Held{Source: "pager"}, func(tx *Tx) {
		tx.Threads.Get("thr_none")
	}))
	release()
	a.other.receiving.Wait()
	require.NoError(t, a.other.DoFor(t.Context(), anasRouter, func(tx *Tx) {
		tx.Now = tx.Now.Add(takeOverAfter)
		assert.Len(t, tx.Held.Due("pager", 10), 1)
	}))
}

func TestAStoreClosesWhileAnEventStillWaitsForItsTurn(t *testing.T) {
	a := newAudiences(t)
	release := a.hold(anasRouter)
	defer release()
	require.NoError(t, a.other.Receive(t.Context(), PersonAudience("ana"), Held{Source: "pager"}, func(*Tx) {}))
	require.NoError(t, a.other.Close())
	a.other.queues.mu.Lock()
	defer a.other.queues.mu.Unlock()
	assert.Len(t, a.other.queues.byScope, 1, "it has not given up")
	_, found := a.held()
	assert.True(t, found)
}
