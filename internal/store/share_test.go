package store

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/testkit"
)

// together shares changes while another writer has the turn, so that all of them are one crowd.
func together(t *testing.T, s *Store, changes ...func(*Tx)) []error {
	var sharing sync.WaitGroup
	errs := make([]error, len(changes))
	s.turn <- struct{}{}
	for i, change := range changes {
		sharing.Go(func() { errs[i] = s.Share(t.Context(), change) })
		assert.Eventually(t, func() bool {
			s.gathering.mu.Lock()
			defer s.gathering.mu.Unlock()
			return s.gathering.next != nil && len(s.gathering.next.changes) > i
		}, time.Minute, time.Millisecond)
	}
	<-s.turn
	sharing.Wait()
	return errs
}

func TestChangesShareACommitButNotAFault(t *testing.T) {
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		s, commits := open(t, url, dir), 0
		s.observer = func(News) { commits++ }
		add := func(tx *Tx) { tx.Marks.Set("tally", tx.Marks.Get("tally")+"x") }
		faulty := func(tx *Tx) { tx.exec(`DELETE FROM nowhere`) }

		assert.Equal(t, []error{nil, nil, nil}, together(t, s, add, add, add))
		assert.Equal(t, 1, commits)

		errs := together(t, s, add, faulty, add)
		assert.NoError(t, errs[0])
		assert.ErrorContains(t, errs[1], "nowhere")
		assert.NoError(t, errs[2])
		tally, err := Get(t.Context(), s, func(tx *Tx) string { return tx.Marks.Get("tally") })
		require.NoError(t, err)
		assert.Equal(t, "xxxxx", tally)
	})
}

func TestASharedChangeGoesAheadOfOtherWriters(t *testing.T) {
	s := open(t, "", t.TempDir())
	add := func(word string) func(*Tx) { return func(tx *Tx) { tx.Marks.Set("order", tx.Marks.Get("order")+word) } }
	s.line <- struct{}{} // as if a writer were next
	behind, shared := make(chan error, 1), make(chan error, 1)
	go func() { behind <- s.Do(t.Context(), add("writer ")) }()
	go func() { shared <- s.Share(t.Context(), add("event ")) }()
	assert.Eventually(t, func() bool { return len(shared) > 0 }, time.Minute, time.Millisecond)
	assert.Empty(t, behind)
	<-s.line
	require.NoError(t, errors.Join(<-behind, <-shared))
	order, err := Get(t.Context(), s, func(tx *Tx) string { return tx.Marks.Get("order") })
	require.NoError(t, err)
	assert.Equal(t, "event writer ", order)
}
