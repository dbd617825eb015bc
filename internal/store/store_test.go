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
					agent := tx.Agents.Get(Router)
					agent.Step++
					tx.Agents.Save(agent)
				}))
			})
		}
		writers.Wait()
		agent, err := Get(t.Context(), replicas[0], func(tx *Tx) Agent { return tx.Agents.Get(Router) })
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
			tx.Tasks.Get("task_none")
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
			thread := tx.Threads.Ensure(Thread{Source: "slack"})
			id := tx.Triggers.Add(Trigger{Thread: thread.ID, Text: "a\x00b\xff'; --? 你好"}).ID
			assert.Equal(t, "a\uFFFDb\uFFFD'; --? 你好", tx.Triggers.Get(id).Text)
		}))
	})
}

func TestACommandLeavesAnOlderFormatAlone(t *testing.T) {
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		require.NoError(t, open(t, url, dir).Do(t.Context(), func(tx *Tx) {
			tx.exec(`DELETE FROM migrations WHERE version > 1`)
		}))
		_, err := OpenExisting(t.Context(), url, dir)
		assert.ErrorContains(t, err, "upgrade the server first")
	})
}

func TestANewerFormatIsRefused(t *testing.T) {
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		require.NoError(t, open(t, url, dir).Do(t.Context(), func(tx *Tx) {
			tx.exec(`INSERT INTO migrations VALUES (999, 0)`)
		}))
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
			thread := tx.Threads.Ensure(Thread{Source: API})
			task := tx.Tasks.Add(Task{Title: "Count", Askers: []string{thread.ID}})
			tx.Threads.Subscribe(task.ID, thread.ID)
			tx.Tasks.Save(tx.Tasks.Get(task.ID))
			assert.Equal(t, "Count", tx.Tasks.In(thread.ID)[0].Title)
		}
		require.NoError(t, s.Do(t.Context(), use))
		require.NoError(t, s.Do(t.Context(), func(tx *Tx) {
			tx.exec(`ALTER TABLE tasks ADD COLUMN colour TEXT NOT NULL DEFAULT ''`)
		}))
		require.NoError(t, s.Do(t.Context(), use))
	})
}
