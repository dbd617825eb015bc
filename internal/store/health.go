package store

import (
	"context"
	"sync/atomic"
	"time"
)

// stallAfter is how long PostgreSQL may leave a statement unanswered. After a failover the old
// connections can go silent, and TCP alone would leave the one writer hanging for a quarter of an hour.
const stallAfter = 30 * time.Second

type health struct {
	// patience is zero where there is no limit.
	patience time.Duration
	// faltered is set by a failure of the database, until Check has written to it.
	faltered atomic.Bool
}

// watch returns a context that ends once progress has not been called for too long.
func (h *health) watch(ctx context.Context) (_ context.Context, progress, end func()) {
	if h.patience == 0 {
		return ctx, func() {}, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(h.patience, cancel)
	return ctx, func() { timer.Reset(h.patience) }, func() {
		timer.Stop()
		cancel()
	}
}

// Check reports whether the store can take events.
// A full disk still serves reads, so after any failure it tries a write.
func (s *Store) Check(ctx context.Context) error {
	if !s.faltered.Load() {
		_, err := Get(ctx, s, func(tx *Tx) Agent { return tx.Agents.Get(Router) })
		return err
	}
	err := s.Do(ctx, func(tx *Tx) { tx.Marks.Set("checked", NewID("")) })
	s.faltered.Store(err != nil)
	return err
}
