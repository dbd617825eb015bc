package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// scope is what a transaction has locked: the whole store, one audience or, inside that, one owner.
// A narrow one may make only the writes that say whose they are, and are within it.
type scope struct {
	narrow   bool
	audience string
	// owner is a thread, or a task with its subagents. A Router's rules look at its whole audience, so it is none.
	owner string
}

// errStrayed rolls back a narrow transaction that needs a wider scope.
var errStrayed = errors.New("store: the change goes beyond its scope")

func (s scope) wider() scope {
	if s.owner == "" {
		return scope{}
	}
	return s.ofAudience()
}

func (s scope) ofAudience() scope { return scope{narrow: s.narrow, audience: s.audience} }

func (s *Store) scopeFor(audience string) scope {
	if !s.postgres {
		return scope{}
	}
	return scope{narrow: true, audience: audience}
}

// scopeOf reads before any lock is held. If the audience changes meanwhile, the transaction strays.
func (s *Store) scopeOf(ctx context.Context, id string) (scope, error) {
	if audience, known := routersAudience(id); known || !s.postgres {
		return s.scopeFor(audience), nil
	}
	ctx, _, end := s.watch(ctx)
	defer end()
	found := scope{narrow: true}
	err := s.readers.QueryRowContext(ctx, `SELECT audience, id FROM threads WHERE id = $1 UNION ALL
		SELECT audience, COALESCE(NULLIF(parent, ''), id) FROM tasks
		WHERE id = COALESCE((SELECT agent FROM calls WHERE id = $1), $1)`,
		storable([]any{id})...).Scan(&found.audience, &found.owner)
	if errors.Is(err, sql.ErrNoRows) {
		return scope{}, nil
	}
	if err != nil {
		return scope{}, fmt.Errorf("store: %w", err)
	}
	return found, nil
}

// scopeOf returns the narrowest scope that has an agent, a thread or a trigger.
func (tx *Tx) scopeOf(id string) scope {
	switch {
	case strings.HasPrefix(id, TaskPrefix):
		task, found := tx.Tasks.Find(id)
		return scope{found, task.Audience, cmp.Or(task.Parent, id)}
	case strings.HasPrefix(id, ThreadPrefix):
		thread, found := tx.Threads.Find(id)
		return scope{found, thread.Audience, id}
	case strings.HasPrefix(id, TriggerPrefix):
		trigger, _ := tx.Triggers.Find(id)
		return tx.scopeOf(trigger.Thread)
	}
	audience, known := routersAudience(id)
	return scope{narrow: known, audience: audience}
}

// of says of the next write, and only that, that it is to what belongs to an agent, a thread or a trigger,
// and so needs that one's audience. A write that does not say whose it is needs the whole store.
func (tx *Tx) of(id string) *Tx {
	tx.allowed = tx.scope.narrow && tx.scopeOf(id).ofAudience() == tx.scope
	return tx
}

// ownedBy is of for a write that needs only its owner's lock. Other owners' writers run beside it, so no rule of
// theirs may hang on what it changes, unless the same transaction wakes them.
func (tx *Tx) ownedBy(id string) *Tx {
	if tx.scope.owner == "" {
		return tx.of(id)
	}
	tx.allowed = tx.scopeOf(id) == tx.scope
	return tx
}

// ofAudience is of for a row that has an audience itself.
func (tx *Tx) ofAudience(audience string) *Tx {
	tx.allowed = tx.scope == scope{narrow: true, audience: audience}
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
	if tx.err != nil { // the lock was not had
		return tx.err
	}
	tx.scope = locked
	err = fn(tx)
	tx.Spend.flush()
	return err
}

// metAnother reports whether a narrow transaction may have failed only because another was at work beside it.
func metAnother(err error) bool {
	const uniqueViolation, deadlock, lockTimeout = "23505", "40P01", "55P03"
	failure, _ := errors.AsType[*pgconn.PgError](err)
	return errors.Is(err, errNoRow) ||
		failure != nil && slices.Contains([]string{uniqueViolation, deadlock, lockTimeout}, failure.Code)
}
