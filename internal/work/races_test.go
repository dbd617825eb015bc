package work

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/testkit"
)

func request(key, thread string) Event {
	return Event{
		Key: key, Kind: store.Message, Ref: key, Text: key, Addressed: true, At: store.Now(),
		Thread: store.Thread{Source: "slack", Place: "C1", Ref: thread}, Author: Author{Handle: "slack:U" + key},
	}
}

// replicas runs a test with a function that runs changes at once, on two connections to one store.
func replicas(t *testing.T, test func(t *testing.T, atOnce func(...func(*store.Tx)))) {
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		var stores [2]*store.Store
		for i := range stores {
			s, err := store.Open(t.Context(), url, dir)
			require.NoError(t, err)
			defer s.Close()
			stores[i] = s
		}
		test(t, func(changes ...func(*store.Tx)) {
			var running sync.WaitGroup
			for i, change := range changes {
				running.Go(func() { assert.NoError(t, stores[i%2].Do(t.Context(), change)) })
			}
			running.Wait()
		})
	})
}

// step has each Router read its mail.
func step(tx *store.Tx) {
	for _, id := range tx.Agents.Routers() {
		if Freeze(tx, id, 1<<20) {
			agent := tx.Agents.Get(id)
			Advance(tx, agent, tx.Steps.Get(id, agent.Step+1))
		}
	}
}

func TestDeliveriesOfOneEventAtOnceMakeOneTrigger(t *testing.T) {
	replicas(t, func(t *testing.T, atOnce func(...func(*store.Tx))) {
		admit := func(tx *store.Tx) { Settings{}.Admit(tx, request("a", "a")) }
		atOnce(admit, admit, admit, admit)
		atOnce(func(tx *store.Tx) {
			assert.Len(t, tx.Triggers.Page(store.Latest, 10), 1)
			assert.Len(t, tx.Mail.Unread(store.Router, 10), 1)
			assert.Equal(t, 1, tx.Backlog().Posts, "one reaction")
		})
	})
}

func TestAFollowUpThatRacesATasksStartOrEndIsHeard(t *testing.T) {
	replicas(t, func(t *testing.T, atOnce func(...func(*store.Tx))) {
		for i := range 20 {
			var (
				first, early, late store.Trigger
				task               store.Task
				thread             = fmt.Sprint(i)
			)
			atOnce(func(tx *store.Tx) { first = Settings{}.Admit(tx, request(thread, thread)); step(tx) })
			atOnce(
				func(tx *store.Tx) { early = Settings{}.Admit(tx, request(thread+"early", thread)) },
				func(tx *store.Tx) {
					task, _ = Dispatch(tx, store.Router, Order{Triggers: []string{first.ID}, Title: "work"})
				})
			atOnce(func(tx *store.Tx) {
				_, heard := tx.Mail.To(task.ID, early.ID)
				assert.True(t, heard, "the task has what came as it was dispatched")
				Freeze(tx, task.ID, 1<<20)
				Advance(tx, tx.Agents.Get(task.ID), tx.Steps.Get(task.ID, 1))
			})
			atOnce(
				func(tx *store.Tx) { late = Settings{}.Admit(tx, request(thread+"late", thread)) },
				func(tx *store.Tx) { Report(tx, tx.Tasks.Get(task.ID), store.Done, "done") })
			atOnce(func(tx *store.Tx) {
				if rows := tx.Mail.About(late.ID); assert.Len(t, rows, 1) {
					assert.Equal(t, store.Owed, rows[0].Debt, "the Router owes what came as the task ended")
				}
			})
		}
	})
}

func TestEachRowIsReadByOneStep(t *testing.T) {
	replicas(t, func(t *testing.T, atOnce func(...func(*store.Tx))) {
		var changes []func(*store.Tx)
		for i := range 40 {
			changes = append(changes, func(tx *store.Tx) {
				Settings{}.Admit(tx, request(fmt.Sprint(i), fmt.Sprint(i)))
			}, step, step)
		}
		atOnce(changes...)
		atOnce(step)
		atOnce(func(tx *store.Tx) {
			read := 0
			for _, s := range tx.Steps.After(store.Router, 0) {
				read += len(tx.Mail.OfStep(store.Router, s.N))
			}
			assert.Equal(t, 40, read)
			assert.Empty(t, tx.Mail.Unread(store.Router, 1))
		})
	})
}
