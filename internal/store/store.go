// Package store keeps everything that superagent hears, decides and says, in
// SQLite or PostgreSQL, with one set of queries.
//
// Writers take turns, so a rule can read, decide and write with no thought for others.
// On PostgreSQL those who keep to one audience, task or thread wait only for that: see turns.go.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	_ "github.com/jackc/pgx/v5/stdlib" // registers "pgx"
	"github.com/jmoiron/sqlx"
	_ "modernc.org/sqlite" // registers "sqlite"
)

// File is the name of the SQLite store in the data folder.
const File = "superagent.db"

// The most connections of a process. SQLite has one writer.
const (
	maxReaders = 8
	maxWriters = 8
)

// Store is an open database.
type Store struct {
	// Clock gives each transaction its Now. A test may replace it, before the store is shared.
	Clock func() Time

	readers, writer *pool
	postgres        bool
	woken           chan struct{}
	queues          queues
	receiving       sync.WaitGroup
	health
	observer func(News)
}

// Open connects to the PostgreSQL database at databaseURL or, if that is empty,
// to a SQLite file in dir, and brings the schema up to date.
func Open(ctx context.Context, databaseURL, dir string) (*Store, error) {
	return connect(ctx, databaseURL, dir, migrate)
}

// OpenAsIs is Open for a command that may run beside an older server. It refuses a store that needs an upgrade.
func OpenAsIs(ctx context.Context, databaseURL, dir string) (*Store, error) {
	return connect(ctx, databaseURL, dir, migrateIfNew)
}

// OpenExisting is OpenAsIs for a command that would only mislead if it made a new store in the wrong folder.
func OpenExisting(ctx context.Context, databaseURL, dir string) (*Store, error) {
	if err := Find(databaseURL, dir); err != nil {
		return nil, err
	}
	return OpenAsIs(ctx, databaseURL, dir)
}

// Find fails if the store would be a file in dir, and there is none.
func Find(databaseURL, dir string) error {
	if _, err := os.Stat(filepath.Join(dir, File)); err != nil && databaseURL == "" {
		return fmt.Errorf("there is no store in %s; give the server's --config or --data-dir", dir)
	}
	return nil
}

func connect(ctx context.Context, databaseURL, dir string, prepare func(*Tx) error) (*Store, error) {
	s := &Store{
		Clock: Now, postgres: databaseURL != "", woken: make(chan struct{}, 1),
		queues: queues{byScope: map[scope]*queue{}}, observer: func(News) {},
	}
	driver, read, write, writers := "pgx", databaseURL, databaseURL, maxWriters
	if !s.postgres {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, fmt.Errorf("open the store: %w", err)
		}
		file := url.URL{Scheme: "file", OmitHost: true, Path: filepath.Join(dir, File)}
		base := file.String() + "?_pragma=busy_timeout(10000)"
		driver, read, writers = "sqlite", base+"&_pragma=query_only(1)", 1
		write = base + "&_pragma=journal_mode(wal)&_pragma=synchronous(full)&_pragma=foreign_keys(1)&_txlock=immediate"
	}
	var err error
	if s.writer, err = newPool(driver, write, writers); err != nil {
		return nil, err
	}
	if s.readers, err = newPool(driver, read, maxReaders); err != nil {
		return nil, errors.Join(err, s.writer.Close())
	}
	if err := s.Write(ctx, prepare); err != nil {
		return nil, errors.Join(fmt.Errorf("open the store: %w", err), s.Close())
	}
	if s.postgres {
		s.patience = stallAfter // only now, since a migration may take longer
	}
	return s, nil
}

type pool struct {
	*sqlx.DB
	statements statements
}

func newPool(driver, dsn string, size int) (*pool, error) {
	db, err := sqlx.Open(driver, dsn)
	if err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return &pool{DB: db, statements: statements{byQuery: map[string]*sqlx.Stmt{}}}, nil
}

// Close closes the database, after a short wait for the events that it has received to have their turn.
func (s *Store) Close() error {
	s.awaitReceived()
	return errors.Join(s.readers.Close(), s.writer.Close())
}

// Woken fires after this process has committed a Wakeup.
func (s *Store) Woken() <-chan struct{} { return s.woken }

// Read runs fn on one snapshot of the store.
func (s *Store) Read(ctx context.Context, fn func(*Tx) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if s.postgres {
		options.Isolation = sql.LevelRepeatableRead
	}
	return s.run(ctx, s.readers, options, fn)
}

// Write runs fn in a transaction, which is on disk when Write returns nil.
// All other writers wait meanwhile, so fn must not use the network.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	return s.write(ctx, scope{}, fn)
}

// WriteFor is Write for a change to one agent, thread or call. It locks only that task or thread, or a Router's
// audience. If fn turns out to write beyond that, it is rolled back and run again with a wider lock.
func (s *Store) WriteFor(ctx context.Context, id string, fn func(*Tx) error) error {
	within, err := s.scopeOf(ctx, id)
	if err != nil {
		return err
	}
	return s.write(ctx, within, fn)
}

// Get is Read for one value.
func Get[T any](ctx context.Context, s *Store, fn func(*Tx) T) (value T, err error) {
	err = s.Read(ctx, func(tx *Tx) error {
		value = fn(tx)
		return nil
	})
	return value, err
}

// Do is Write for a change that only the database can make fail.
func (s *Store) Do(ctx context.Context, fn func(*Tx)) error { return s.Write(ctx, infallible(fn)) }

// DoFor is that for WriteFor.
func (s *Store) DoFor(ctx context.Context, id string, fn func(*Tx)) error {
	return s.WriteFor(ctx, id, infallible(fn))
}

func infallible(fn func(*Tx)) func(*Tx) error {
	return func(tx *Tx) error {
		fn(tx)
		return nil
	}
}

func (s *Store) run(ctx context.Context, db *pool, options *sql.TxOptions, fn func(*Tx) error) error {
	ctx, progress, end := s.watch(ctx)
	defer end()
	tx := &Tx{
		progress: progress, postgres: s.postgres, statements: &db.statements,
		kept: map[string]map[string]keptRow{},
	}
	tx.subjects = subjectsOf(tx)
	defer func() { db.statements.prepare(ctx, db.DB, tx.unprepared) }() // once the connection is free
	conn, err := db.Connx(ctx)
	if err != nil {
		return fmt.Errorf("store: %w", err)
	}
	defer conn.Close()
	if !s.postgres {
		// SQLite's statements are brief, and interrupting one can hit its successor.
		ctx = context.WithoutCancel(ctx)
	}
	inner, err := conn.BeginTxx(ctx, options)
	if err != nil {
		return fmt.Errorf("store: %w", err)
	}
	defer inner.Rollback() //nolint:errcheck // does nothing after Commit
	tx.ctx, tx.inner, tx.Now = ctx, inner, s.Clock()
	err = fn(tx)
	if tx.err != nil {
		s.faltered.Store(true)
		return tx.err
	}
	if err != nil {
		return err
	}
	if err := inner.Commit(); err != nil {
		s.faltered.Store(true)
		return fmt.Errorf("store: commit: %w", err)
	}
	s.observer(tx.news)
	if tx.woke {
		select {
		case s.woken <- struct{}{}:
		default:
		}
	}
	return nil
}
