package store

import (
	"context"
	"fmt"
	"time"
)

const (
	// turnPatience is how long an event's sender waits for the event's turn.
	turnPatience = 15 * time.Millisecond
	// takeOverAfter is when a held event is tried again, in case this process has died. A stuck turn ends sooner.
	takeOverAfter = 12 * time.Second
	// closePatience is how long a process that is stopping waits for such events. The rest are taken over.
	closePatience = 3 * time.Second
)

// Receive is Share for the change that a webhook's event makes, which must be safe to repeat. It returns once
// the change or the event is on disk. On PostgreSQL an event can be held with no turn, so its sender never waits
// long for other writers. The change is then made when its turn comes, which may be after a later event's.
func (s *Store) Receive(ctx context.Context, audience string, event Held, change func(*Tx)) error {
	if !s.postgres {
		return s.Share(ctx, audience, change)
	}
	ctx = context.WithoutCancel(ctx)
	changed := make(chan error, 1)
	go func() { changed <- s.Share(ctx, audience, change) }()
	select {
	case err := <-changed:
		return err
	case <-time.After(turnPatience):
	}
	id := NewID(heldPrefix)
	err := s.outOfTurn(ctx, `INSERT INTO held (id, source, retry_at, attempts, payload) VALUES ($1, $2, $3, 0, $4)`,
		id, event.Source, s.Clock().Add(takeOverAfter), event.Payload)
	if err != nil {
		return <-changed
	}
	s.receiving.Go(func() {
		if <-changed == nil {
			_ = s.outOfTurn(ctx, `DELETE FROM held WHERE id = $1`, id) // or else its retry finds it a repeat
		}
	})
	return nil
}

func (s *Store) awaitReceived() {
	ended := make(chan struct{})
	go func() {
		s.receiving.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(closePatience):
	}
}

// outOfTurn writes a row that no rule depends on, in one round trip.
func (s *Store) outOfTurn(ctx context.Context, query string, args ...any) error {
	ctx, _, end := s.watch(ctx)
	defer end()
	if _, err := s.readers.ExecContext(ctx, query, storable(args)...); err != nil { // the writers may all be waiting
		return fmt.Errorf("store: %w", err)
	}
	return nil
}
