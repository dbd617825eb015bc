package store

import (
	"context"
	_ "embed" // for lockStore
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/semaphore"
)

// On PostgreSQL a writer takes its locks in this order:
//
//  1. Its owner's, if it keeps to one.
//  2. Its audience's, if it keeps to one: shared if it has an owner's, and otherwise alone.
//  3. The store's: shared if it has an audience's, and otherwise alone.
//  4. Rows of spend, which all have in common, just before it commits.
//
// The idle timeout frees the locks of a process that froze or lost its network. An owner's writer that meets
// a stuck one soon gives up its connection, and waits in line for its audience's lock.
const (
	idleTimeout = `set_config('idle_in_transaction_session_timeout', '10s', true)`
	lockKey     = `hashtextextended(current_schema() || '/' || ?, 0)`
	shareStore  = `pg_advisory_xact_lock_shared(hashtext('superagent'), hashtext(current_schema()))`

	lockAudience = `SELECT ` + idleTimeout + `, pg_advisory_xact_lock(` + lockKey + `), ` + shareStore
	lockOwner    = `SELECT ` + idleTimeout + `, set_config('lock_timeout', '500ms', true),
		pg_advisory_xact_lock(` + lockKey + `), pg_advisory_xact_lock_shared(` + lockKey + `), ` + shareStore
)

//go:embed lock_store.sql
var lockStore string

// ownersAtOnce is how many of an audience's owners share a turn.
const ownersAtOnce = 3

func (s *Store) write(ctx context.Context, within scope, fn func(*Tx) error) (err error) {
	q, leave := s.queues.join(within.ofAudience())
	defer leave()
	if within.owner != "" {
		err = s.writeOwned(ctx, q, within, fn)
	} else {
		err = q.line.through(ctx, func() error { return s.writeNext(ctx, q, fn) })
	}
	if errors.Is(err, errStrayed) {
		return s.write(ctx, within.wider(), fn)
	}
	return err
}

func (s *Store) writeNext(ctx context.Context, q *queue, fn func(*Tx) error) error {
	return q.alone(ctx, func() error { return s.writeLocked(ctx, q.scope, fn) })
}

func (s *Store) writeOwned(ctx context.Context, q *queue, within scope, fn func(*Tx) error) error {
	if err := q.line.through(ctx, func() error { return q.turn.Acquire(ctx, 1) }); err != nil {
		return err
	}
	defer q.turn.Release(1)
	return s.writeLocked(ctx, within, fn)
}

func (s *Store) writeLocked(ctx context.Context, within scope, fn func(*Tx) error) error {
	return s.run(ctx, s.writer, nil, func(tx *Tx) error {
		switch {
		case within.owner != "":
			tx.exec(lockOwner, within.owner, within.audience)
		case within.narrow:
			tx.exec(lockAudience, within.audience)
		case s.postgres:
			tx.exec(lockStore)
		}
		tx.Now = s.Clock() // after the wait
		return tx.within(within, fn)
	})
}

// queue orders this process's writers of one audience, or of the whole store, so that they take few connections.
// It also keeps a process that freezes from holding a lock and waiting for it too.
type queue struct {
	scope scope
	// All but Share first wait in line, so that an event from outside has at most one of them ahead of it for the turn.
	line      gate
	turn      *semaphore.Weighted
	gathering gathering
	writers   int
}

// alone runs fn with the whole of the turn.
func (q *queue) alone(ctx context.Context, fn func() error) error {
	if err := q.turn.Acquire(ctx, ownersAtOnce); err != nil {
		return fmt.Errorf("store: %w", err)
	}
	defer q.turn.Release(ownersAtOnce)
	return fn()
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
		q = &queue{scope: within, line: make(gate, 1), turn: semaphore.NewWeighted(ownersAtOnce)}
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
