package store

import (
	"context"
	"strings"
	"sync"

	"github.com/jmoiron/sqlx"
)

// maxStatements is well above the fixed queries, and bounds those that are built from lists.
const maxStatements = 1000

// statements spares SQLite from compiling a query each time. PostgreSQL's driver does that by itself.
type statements struct {
	mu      sync.Mutex
	byQuery map[string]*sqlx.Stmt
}

// find returns nil for a query that is not prepared, and isNew once for each that should be.
func (s *statements) find(query string) (stmt *sqlx.Stmt, isNew bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stmt, met := s.byQuery[query]
	isNew = !met && len(s.byQuery) < maxStatements
	if isNew {
		s.byQuery[query] = nil
	}
	return stmt, isNew
}

// prepare takes a connection, so no transaction may wait for it. A query that fails stays unprepared.
func (s *statements) prepare(ctx context.Context, db *sqlx.DB, queries []string) {
	for _, query := range queries {
		// SQLite compiles a statement again each time that a bare parameter is bound to its LIMIT.
		if stmt, err := db.PreparexContext(ctx, strings.ReplaceAll(query, "LIMIT ?", "LIMIT 0+?")); err == nil {
			s.mu.Lock()
			s.byQuery[query] = stmt
			s.mu.Unlock()
		}
	}
}

// prepared returns the statement for a query, or nil if it must go as text.
func (tx *Tx) prepared(query string) *sqlx.Stmt {
	if tx.postgres {
		return nil
	}
	stmt, isNew := tx.statements.find(query)
	if isNew {
		tx.unprepared = append(tx.unprepared, query)
	}
	if stmt == nil {
		return nil
	}
	return tx.inner.StmtxContext(tx.ctx, stmt)
}
