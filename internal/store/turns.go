package store

import (
	"context"
	_ "embed" // for lockStore
	"errors"
	"fmt"
	"sync"
)

// On PostgreSQL a writer takes its locks in this order:
//
//  1. Its audience's, if it keeps to one.
//  2. The store's: shared if it keeps to one audience, and otherwise alone.
//  3. Rows of spend, which audiences have in common, just before it commits.
//
// The idle timeout frees the locks of a process that froze or lost its network.
const lockAudience = `SELECT set_config('idle_in_transaction_session_timeout', '10s', true),
	pg_advisory_xact_lock(hashtextextended(current_schema() || '/' || ?, 0)),
	pg_advisory_xact_lock_shared(hashtext('superagent'), hashtext(current_schema()))`

//go:embed lock_store.sql
var lockStore string

func (s *Store) write(ctx context.Context, within scope, fn func(*Tx) error) error {
	q, leave := s.queues.join(within)
	defer leave()
	err := q.line.through(ctx, func() error { return s.writeNext(ctx, q, fn) })
	if errors.Is(err, errStrayed) {
		return s.Write(ctx, fn)
	}
	return err
}

func (s *Store) writeNext(ctx context.Context, q *queue, fn func(*Tx) error) error {
	return q.turn.through(ctx, func() error {
		return s.run(ctx, s.writer, nil, func(tx *Tx) error {
			switch {
			case q.scope.narrow:
				tx.exec(lockAudience, q.scope.audience)
			case s.postgres:
				tx.exec(lockStore)
			}
			tx.Now = s.Clock() // after the wait
			return tx.within(q.scope, fn)
		})
	})
}

// queue orders this process's writers of one scope, so that they take one connection between them.
type queue struct {
	scope scope
	// All but Share first wait in line, so that an event from outside has at most one of them ahead of it for the turn.
	line, turn gate
	gathering  gathering
	writers    int
}

type queues struct {
	mu      sync.Mutex
	byScope map[scope]*queue
}

func (all *queues) join(within scope) (_ *queue, leave func()) {
	all.mu.Lock()
	defer all.mu.Unlock()
	q := all.byScope[within]
	if q == nil {
		q = &queue{scope: within, line: make(gate, 1), turn: make(gate, 1)}
		all.byScope[within] = q
	}
	q.writers++
	return q, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		q.writers--
		if q.writers == 0 {
			delete(all.byScope, within)
		}
	}
}

// gate lets one through at a time, in the order that they came.
type gate chan struct{}

func (g gate) through(ctx context.Context, fn func() error) error {
	select {
	case g <- struct{}{}:
		defer func() { <-g }()
		return fn()
	case <-ctx.Done():
		return fmt.Errorf("store: %w", ctx.Err())
	}
}
