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
	q, leave := s.queues.join(s.scopeFor(Team))
	defer leave()
	require.NoError(t, q.turn.Acquire(t.Context(), ownersAtOnce))
	for i, change := range changes {
		sharing.Go(func() { errs[i] = s.Share(t.Context(), Team, change) })
		assert.Eventually(t, func() bool {
			q.gathering.mu.Lock()
			defer q.gathering.mu.Unlock()
			return q.gathering.next != nil && len(q.gathering.next.changes) > i
		}, time.Minute, time.Millisecond)
	}
	q.turn.Release(ownersAtOnce)
	sharing.Wait()
	return errs
}

func TestChangesShareACommitButNotAFault(t *testing.T) {
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		s, commits := open(t, url, dir), 0
		s.observer = func(News) { commits++ }
		add := func(tx *Tx) { tx.Agents.Save(Agent{ID: Router, Turn: tx.Agents.Get(Router).Turn + 1}) }
		faulty := func(tx *Tx) { tx.exec(`DELETE FROM nowhere`) }

		assert.Equal(t, []error{nil, nil, nil}, together(t, s, add, add, add))
		assert.Equal(t, 1, commits)

		errs := together(t, s, add, faulty, add, func(*Tx) { panic("poison") })
		assert.ErrorContains(t, errs[3], "poison")
		assert.NoError(t, errs[0])
		assert.ErrorContains(t, errs[1], "nowhere")
		assert.NoError(t, errs[2])
		tally, err := Get(t.Context(), s, func(tx *Tx) int { return tx.Agents.Get(Router).Turn })
		require.NoError(t, err)
		assert.Equal(t, 5, tally)
	})
}

func TestASharedChangeGoesAheadOfOtherWriters(t *testing.T) {
	s := open(t, "", t.TempDir())
	add := func(word string) func(*Tx) { return func(tx *Tx) { tx.Marks.Set("order", tx.Marks.Get("order")+word) } }
	q, leave := s.queues.join(scope{})
	defer leave()
	q.line <- struct{}{} // as if a writer were next
	behind, shared := make(chan error, 1), make(chan error, 1)
	go func() { behind <- s.Do(t.Context(), add("writer ")) }()
	go func() { shared <- s.Share(t.Context(), Team, add("event ")) }()
	assert.Eventually(t, func() bool { return len(shared) > 0 }, time.Minute, time.Millisecond)
	assert.Empty(t, behind)
	<-q.line
	require.NoError(t, errors.Join(<-behind, <-shared))
	order, err := Get(t.Context(), s, func(tx *Tx) string { return tx.Marks.Get("order") })
	require.NoError(t, err)
	assert.Equal(t, "event writer ", order)
}
