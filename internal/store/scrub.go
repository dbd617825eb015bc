package store

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"time"
)

// ScrubMarks rewrites the files that hold the marks, so that values which were replaced are gone from them too.
func (s *Store) ScrubMarks(ctx context.Context) error {
	q, leave := s.queues.join(scope{})
	defer leave()
	return q.alone(ctx, func() error {
		if s.postgres {
			ctx, cancel := context.WithTimeout(ctx, 10*time.Second) // it waits for every reader, and others for it
			defer cancel()
			_, err := s.writer.ExecContext(ctx, `VACUUM FULL marks`)
			return err
		}
		if _, err := s.writer.ExecContext(ctx, `VACUUM`); err != nil {
			return err
		}
		var busy bool
		err := s.writer.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int))
		if busy {
			return errors.New("another process is reading the store")
		}
		return err
	})
}

// EditCopy changes a mark in a file that Copy wrote, whatever its format, and leaves no trace of the old value.
func EditCopy(ctx context.Context, file, mark string, edit func(string) string) (err error) {
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", OmitHost: true, Path: file}).String())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	var value string
	err = db.QueryRowContext(ctx, `SELECT COALESCE(MAX(value), '') FROM marks WHERE name = ?`, mark).Scan(&value)
	if edited := edit(value); err == nil && edited != value {
		_, err = db.ExecContext(ctx, `UPDATE marks SET value = ? WHERE name = ?; VACUUM`, edited, mark)
	}
	return err
}
