package store

import (
	"context"
	"errors"
	"sync"
)

// crowd is the changes that wait for the same turn.
type crowd struct {
	changes []func(*Tx)
	// err is set before ended is closed.
	err   error
	ended chan struct{}
}

type gathering struct {
	mu   sync.Mutex
	next *crowd
}

// Share is DoFor for an audience's small changes that come many at a time. Those that wait together share one
// turn and one commit, ahead of other writers. If that fails, each is tried alone, so fn may run again.
func (s *Store) Share(ctx context.Context, audience string, fn func(*Tx)) error {
	q, leave := s.queues.join(s.scopeFor(audience))
	defer leave()
	c, first := q.gathering.join(fn)
	if first {
		s.commit(context.WithoutCancel(ctx), q, c) // one sender who gives up must not undo the others
	}
	<-c.ended
	if c.err != nil && len(c.changes) > 1 {
		return s.write(ctx, q.scope, infallible(fn))
	}
	return c.err
}

func (s *Store) commit(ctx context.Context, q *queue, c *crowd) {
	defer close(c.ended)
	defer q.gathering.shut(c)
	changes := infallible(func(tx *Tx) {
		for _, change := range q.gathering.shut(c) {
			change(tx)
		}
	})
	c.err = s.writeNext(ctx, q, changes)
	if errors.Is(c.err, errStrayed) {
		whole, leave := s.queues.join(scope{})
		defer leave()
		c.err = s.writeNext(ctx, whole, changes)
	}
}

func (g *gathering) join(fn func(*Tx)) (c *crowd, first bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	first = g.next == nil
	if first {
		g.next = &crowd{ended: make(chan struct{})}
	}
	g.next.changes = append(g.next.changes, fn)
	return g.next, first
}

// shut lets nobody else join c, and returns its changes.
func (g *gathering) shut(c *crowd) []func(*Tx) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.next == c {
		g.next = nil
	}
	return c.changes
}
