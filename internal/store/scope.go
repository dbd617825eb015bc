package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// scope is what a transaction has locked: the whole store or, if narrow, one audience.
// A narrow one may make only the writes that say whose they are, and are that audience's.
type scope struct {
	narrow   bool
	audience string
}

// errStrayed rolls back a narrow transaction that needs the whole store.
var errStrayed = errors.New("store: the change goes beyond its audience")

func (s *Store) scopeFor(audience string) scope {
	if !s.postgres {
		return scope{}
	}
	return scope{narrow: true, audience: audience}
}

// scopeOf reads before any lock is held. If the audience changes meanwhile, the transaction strays.
func (s *Store) scopeOf(ctx context.Context, id string) (scope, error) {
	audience, known := routersAudience(id)
	if known || !s.postgres {
		return s.scopeFor(audience), nil
	}
	ctx, _, end := s.watch(ctx)
	defer end()
	err := s.readers.GetContext(ctx, &audience, `SELECT audience FROM threads WHERE id = $1 UNION ALL
		SELECT audience FROM tasks WHERE id = COALESCE((SELECT agent FROM calls WHERE id = $1), $1)`,
		storable([]any{id})...)
	if errors.Is(err, sql.ErrNoRows) {
		return scope{}, nil
	}
	if err != nil {
		return scope{}, fmt.Errorf("store: %w", err)
	}
	return s.scopeFor(audience), nil
}

// of says of the next write, and only that, that it is to what belongs to an agent, a thread or a trigger.
// A write that does not say whose it is needs the whole store.
func (tx *Tx) of(id string) *Tx {
	if !tx.scope.narrow {
		return tx
	}
	audience, known := routersAudience(id)
	switch {
	case strings.HasPrefix(id, TaskPrefix):
		task, found := tx.Tasks.Find(id)
		audience, known = task.Audience, found
	case strings.HasPrefix(id, ThreadPrefix):
		thread, found := tx.Threads.Find(id)
		audience, known = thread.Audience, found
	case strings.HasPrefix(id, TriggerPrefix):
		trigger, _ := tx.Triggers.Find(id)
		return tx.of(trigger.Thread)
	}
	tx.allowed = known && audience == tx.scope.audience
	return tx
}

// ofAudience is of for a row that has an audience itself.
func (tx *Tx) ofAudience(audience string) *Tx {
	tx.allowed = audience == tx.scope.audience
	return tx
}

// ofAnyone is of for a write that needs no lock: it only adds, or goes with another write that says whose it is.
func (tx *Tx) ofAnyone() *Tx {
	tx.allowed = true
	return tx
}

// noteWrite comes before each statement that is not a SELECT.
func (tx *Tx) noteWrite(query string) {
	if tx.scope.narrow && !tx.allowed && tx.err == nil {
		panic(errStrayed) // rather than leave the rest of a rule to run on nothing
	}
	tx.allowed = false
	tx.forget(query)
}

// within runs fn in a scope that has been locked, and stops it at the first write beyond that.
func (tx *Tx) within(locked scope, fn func(*Tx) error) (err error) {
	defer func() {
		stopped := recover()
		switch cause, _ := stopped.(error); {
		case errors.Is(cause, errStrayed) || locked.narrow && metAnother(tx.err):
			err, tx.err = errStrayed, nil
		case stopped != nil: // an event that ended the process would do so again at every retry
			err = fmt.Errorf("store: panic: %v\n%s", stopped, debug.Stack())
		}
	}()
	tx.scope = locked
	err = fn(tx)
	tx.Spend.flush()
	return err
}

// metAnother reports whether a narrow transaction may have failed only because another was at work beside it.
func metAnother(err error) bool {
	const uniqueViolation, deadlock = "23505", "40P01"
	failure, _ := errors.AsType[*pgconn.PgError](err)
	return errors.Is(err, errNoRow) || failure != nil && (failure.Code == uniqueViolation || failure.Code == deadlock)
}
