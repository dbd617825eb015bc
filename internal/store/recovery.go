package store

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
)

// Unsettled returns the threads with a pending post, and the ended tasks with a job still to stop.
func (tx *Tx) Unsettled() []string {
	return all[string](tx, `SELECT thread FROM posts WHERE state = 'pending'
		UNION SELECT c.agent FROM calls c JOIN tasks t ON t.id = c.agent
		WHERE c.state <> 'done' AND t.status <> 'active'`)
}

// Copy writes one snapshot of a SQLite store, which may be in use, to an empty file. It changes nothing in the store.
func Copy(ctx context.Context, from string, to *os.File) error {
	source := url.URL{Scheme: "file", OmitHost: true, Path: from, RawQuery: "mode=ro&_pragma=busy_timeout(10000)"}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return err
	}
	// The query refuses a database that is no store.
	if err = db.QueryRowContext(ctx, `SELECT step FROM agents WHERE id = ?`, Router).Scan(new(int)); err == nil {
		_, err = db.ExecContext(ctx, `VACUUM INTO ?`, to.Name())
	}
	return errors.Join(err, db.Close(), to.Sync())
}
