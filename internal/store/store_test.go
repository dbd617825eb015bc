package store

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/testkit"
)

func open(t *testing.T, url, dir string) *Store {
	s, err := Open(t.Context(), url, dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func TestReplicasLoseNoUpdate(t *testing.T) {
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		replicas := []*Store{open(t, url, dir), open(t, url, dir)}
		var writers sync.WaitGroup
		for i := range 100 {
			writers.Go(func() {
				assert.NoError(t, replicas[i%2].Do(t.Context(), func(tx *Tx) {
					agent := tx.Agent(Router)
					agent.Step++
					tx.SaveAgent(agent)
				}))
			})
		}
		writers.Wait()
		agent, err := Get(t.Context(), replicas[0], func(tx *Tx) Agent { return tx.Agent(Router) })
		require.NoError(t, err)
		assert.Equal(t, 100, agent.Step)
	})
}

func TestReplicasMigrateAtOnce(t *testing.T) {
	url := testkit.Postgres(t)
	var replicas sync.WaitGroup
	for range 4 {
		replicas.Go(func() { open(t, url, "") })
	}
	replicas.Wait()
}

func TestAFailedTransactionLeavesNothing(t *testing.T) {
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		s, refusal := open(t, url, dir), errors.New("no")
		require.ErrorIs(t, s.Write(t.Context(), func(tx *Tx) error {
			tx.Wake(Router, "", "refused")
			return refusal
		}), refusal)
		require.ErrorContains(t, s.Do(t.Context(), func(tx *Tx) {
			tx.Wake(Router, "", "before a missing row")
			tx.Task("task_none")
		}), "task_none")
		backlog, err := Get(t.Context(), s, (*Tx).Backlog)
		require.NoError(t, err)
		assert.Zero(t, backlog)
		assert.Empty(t, s.Woken())
	})
}

func TestAnyBytesCanBeStored(t *testing.T) {
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		require.NoError(t, open(t, url, dir).Do(t.Context(), func(tx *Tx) {
			thread := tx.EnsureThread(Thread{Source: "slack"})
			id := tx.AddTrigger(Trigger{Thread: thread.ID, Text: "a\x00b\xff'; --? 你好"}).ID
			assert.Equal(t, "a\uFFFDb\uFFFD'; --? 你好", tx.Trigger(id).Text)
		}))
	})
}

func TestACommandLeavesAnOlderFormatAlone(t *testing.T) {
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		require.NoError(t, open(t, url, dir).Do(t.Context(), func(tx *Tx) { tx.exec(`DELETE FROM migrations WHERE version > 1`) }))
		_, err := OpenExisting(t.Context(), url, dir)
		assert.ErrorContains(t, err, "upgrade the server first")
	})
}

func TestANewerFormatIsRefused(t *testing.T) {
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		require.NoError(t, open(t, url, dir).Do(t.Context(), func(tx *Tx) { tx.exec(`INSERT INTO migrations VALUES (999, 0)`) }))
		_, err := Open(t.Context(), url, dir)
		assert.ErrorContains(t, err, "run a newer one")
	})
}

func TestARunningServerCarriesOnWhenAColumnIsAdded(t *testing.T) {
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		s, err := Open(t.Context(), url, dir)
		require.NoError(t, err)
		defer s.Close()
		use := func(tx *Tx) {
			thread := tx.EnsureThread(Thread{Source: API})
			task := tx.AddTask(Task{Title: "Count", Askers: []string{thread.ID}})
			tx.Subscribe(task.ID, thread.ID)
			tx.SaveTask(tx.Task(task.ID))
			assert.Equal(t, "Count", tx.TasksOf(thread.ID)[0].Title)
		}
		require.NoError(t, s.Do(t.Context(), use))
		require.NoError(t, s.Do(t.Context(), func(tx *Tx) {
			tx.exec(`ALTER TABLE tasks ADD COLUMN colour TEXT NOT NULL DEFAULT ''`)
		}))
		require.NoError(t, s.Do(t.Context(), use))
	})
}
