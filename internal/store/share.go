package store

import (
	"context"
	"sync"
)

// crowd is the changes that wait for the same turn.
type crowd struct {
	changes []func(*Tx)
	// stored is set before ended is closed.
	stored bool
	ended  chan struct{}
}

type gathering struct {
	mu   sync.Mutex
	next *crowd
}

// Share is Do for small changes that come many at a time. Those that wait together share
// one turn and one commit, ahead of other writers. If that commit fails, each is tried alone, so fn may run twice.
func (s *Store) Share(ctx context.Context, fn func(*Tx)) error {
	c, first := s.gathering.join(fn)
	if first {
		defer close(c.ended)
		defer s.gathering.shut(c)
		// One sender who gives up must not undo the others.
		err := s.writeNext(context.WithoutCancel(ctx), func(tx *Tx) error {
			for _, change := range s.gathering.shut(c) {
				change(tx)
			}
			return nil
		})
		c.stored = err == nil
		if c.stored || len(s.gathering.shut(c)) == 1 {
			return err
		}
	} else {
		<-c.ended
		if c.stored {
			return nil
		}
	}
	return s.Do(ctx, fn)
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
