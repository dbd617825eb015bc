package watchdog

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/store"
)

// rig is a Watchdog on a clock that the test moves.
type rig struct {
	*testing.T
	*Watchdog
	now store.Time
}

func newRig(t *testing.T) *rig {
	s, err := store.Open(t.Context(), "", t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	settings := config.Server{Watchdog: config.Watchdog{Interval: time.Minute}}
	r := &rig{
		T: t, Watchdog: &Watchdog{Settings: settings, Store: s, Log: slog.New(slog.DiscardHandler)}, now: store.Now(),
	}
	s.Clock = func() store.Time { return r.now }
	return r
}

func (r *rig) do(fn func(*store.Tx)) { require.NoError(r, r.Store.Do(r.Context(), fn)) }

// looks takes n looks, an interval apart, and returns the incidents that are then open.
func (r *rig) looks(n int) (open []store.Incident) {
	for range n {
		r.now = r.now.Add(r.interval())
		l, err := r.begin(r.Context())
		require.NoError(r, err)
		require.NoError(r, l.mend(r.Context()))
	}
	r.do(func(tx *store.Tx) { open = tx.Incidents.Open() })
	return open
}

func (r *rig) addPost() (p store.Post) {
	r.do(func(tx *store.Tx) {
		thread := tx.Threads.Ensure(store.Thread{Source: "slack", Place: "C1"})
		p, _ = tx.Posts.Add(store.Post{Key: store.NewID(""), Thread: thread.ID, State: store.Pending})
	})
	return p
}

func (r *rig) markSent(p store.Post) {
	p.State = store.Sent
	r.do(func(tx *store.Tx) { tx.Posts.Save(p) })
}

func TestAStuckPostIsOneIncidentWhoseRepairsBackOff(t *testing.T) {
	r := newRig(t)
	post := r.addPost()
	assert.Empty(t, r.looks(2), "it may only be slow")
	open := r.looks(64)
	require.Len(t, open, 1)
	assert.Equal(t, kindPosts, open[0].Kind)
	assert.Equal(t, 7, open[0].Repairs, "at once, and after 1, 2, 4, 8, 16 and 32 intervals")
	r.do(func(tx *store.Tx) { assert.Len(t, tx.Wakeups.Oldest(100), 7) })
	r.markSent(post)
	assert.Empty(t, r.looks(1))
}

func TestABusyOutboxIsNoIncident(t *testing.T) {
	r := newRig(t)
	for range 10 {
		post := r.addPost()
		assert.Empty(t, r.looks(2))
		r.markSent(post)
	}
}

func TestADeadServerIsOneIncidentForAllThatFollowsFromIt(t *testing.T) {
	r := newRig(t)
	r.addPost()
	r.do(func(tx *store.Tx) { tx.Marks.Set(aliveMark+"agents", fmt.Sprint(tx.Now)) })
	open := r.looks(10)
	require.Len(t, open, 1)
	assert.Equal(t, kindProcess, open[0].Kind)
}

func TestAnIncidentOutlastsLooksThatCouldNotCheckIt(t *testing.T) {
	r := newRig(t)
	r.addPost()
	stuck := r.looks(3)
	require.Len(t, stuck, 1)
	r.do(func(tx *store.Tx) { tx.Marks.Set(aliveMark+"agents", fmt.Sprint(tx.Now)) })
	require.Len(t, r.looks(10), 2, "the server is down too")
	r.do(func(tx *store.Tx) { tx.Marks.Set(aliveMark+"agents", fmt.Sprint(tx.Now.Add(time.Hour))) })
	open := r.looks(1)
	require.Len(t, open, 1)
	assert.Equal(t, stuck[0].ID, open[0].ID)
}

func TestAServicesTroubleIsAnIncidentUntilItClears(t *testing.T) {
	r := newRig(t)
	r.do(func(tx *store.Tx) {
		tx.Services.Put(store.Service{Source: "toy", Medium: store.Chat})
		tx.Marks.Set(store.TroubleMark("toy"), "The line is dead.")
	})
	open := r.looks(2)
	require.Len(t, open, 1)
	assert.Equal(t, "The line is dead.", open[0].Text)
	r.do(func(tx *store.Tx) { tx.Marks.Set(store.TroubleMark("toy"), "") })
	assert.Empty(t, r.looks(1))
}

func TestAReminderThatHasNotFiredIsSignalledAgain(t *testing.T) {
	r := newRig(t)
	var reminder store.Schedule
	r.do(func(tx *store.Tx) {
		thread := tx.Threads.Ensure(store.Thread{Source: store.API})
		reminder = tx.Schedules.Add(store.Schedule{Thread: thread.ID, Due: tx.Now.Add(time.Hour)})
	})
	assert.Empty(t, r.looks(61))
	require.Len(t, r.looks(2), 1)
	r.do(func(tx *store.Tx) { assert.Equal(t, reminder.ID, tx.Wakeups.Oldest(1)[0].Target) })
}
