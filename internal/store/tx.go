package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/jmoiron/sqlx"
)

// Tx is a transaction. Like a bufio.Writer it keeps its first error: from then
// on it reads nothing and writes nothing, and Read or Write returns that error.
type Tx struct {
	// Now is when the transaction began.
	Now Time
	subjects

	ctx      context.Context
	inner    *sqlx.Tx
	postgres bool
	progress func()
	woke     bool
	unwoken  string
	news     News
	err      error
	kept     map[string]map[string]keptRow
	spent    []Spend

	scope scope
	// allowed says that the next write is within the scope.
	allowed bool

	statements *statements
	unprepared []string
}

func (tx *Tx) fail(query string, err error) {
	tx.progress()
	if err != nil {
		tx.err = fmt.Errorf("store: %.60s: %w", strings.Join(strings.Fields(query), " "), err)
	}
}

// begin reports whether a statement may go ahead.
func (tx *Tx) begin(query string) bool {
	if !strings.HasPrefix(query, "SELECT") {
		tx.noteWrite(query)
	}
	return tx.err == nil
}

func (tx *Tx) exec(query string, args ...any) {
	if !tx.begin(query) {
		return
	}
	var err error
	if stmt := tx.prepared(query); stmt != nil {
		_, err = stmt.ExecContext(tx.ctx, storable(args)...)
	} else {
		_, err = tx.inner.ExecContext(tx.ctx, tx.inner.Rebind(query), storable(args)...)
	}
	tx.fail(query, err)
}

func one[T any](tx *Tx, query string, args ...any) (row T, found bool) {
	if !tx.begin(query) {
		return row, false
	}
	var err error
	query = withColumns[T](query)
	if stmt := tx.prepared(query); stmt != nil {
		err = stmt.GetContext(tx.ctx, &row, storable(args)...)
	} else {
		err = tx.inner.GetContext(tx.ctx, &row, tx.inner.Rebind(query), storable(args)...)
	}
	if !errors.Is(err, sql.ErrNoRows) {
		tx.fail(query, err)
	}
	return row, err == nil
}

// must is one for a row that another row refers to, so its absence is an error.
func must[T any](tx *Tx, query string, args ...any) T {
	row, found := one[T](tx, query, args...)
	tx.require(found, query, args...)
	return row
}

var errNoRow = errors.New("no row")

func (tx *Tx) require(found bool, query string, args ...any) {
	if !found && tx.err == nil {
		tx.fail(query, fmt.Errorf("%w for %v", errNoRow, args))
	}
}

func all[T any](tx *Tx, query string, args ...any) (rows []T) {
	if !tx.begin(query) {
		return nil
	}
	query = withColumns[T](query)
	if stmt := tx.prepared(query); stmt != nil {
		tx.fail(query, stmt.SelectContext(tx.ctx, &rows, storable(args)...))
	} else {
		tx.fail(query, tx.inner.SelectContext(tx.ctx, &rows, tx.inner.Rebind(query), storable(args)...))
	}
	return rows
}

// withColumns spells out $columns, or t.$columns, as those that T has. So a running server does not see a column
// that a newer one has added.
func withColumns[T any](query string) string {
	before, after, found := strings.Cut(query, "$columns")
	if !found {
		return query
	}
	table := before[strings.LastIndexByte(before, ' ')+1:]
	return before + strings.Join(namesOf(reflect.TypeFor[T]()), ", "+table) + after
}

var columnNames sync.Map

func namesOf(row reflect.Type) (names []string) {
	known, _ := columnNames.Load(row)
	if names, has := known.([]string); has {
		return names
	}
	for field := range row.Fields() {
		names = append(names, field.Tag.Get("db"))
	}
	columnNames.Store(row, names)
	return names
}

// insert adds a row struct to a table.
func (tx *Tx) insert(table string, row any) {
	tx.news.add(row)
	names, values := columns(row, "")
	marks := strings.Repeat(", ?", len(names))[2:]
	tx.exec(fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)", table, strings.Join(names, ", "), marks), values...)
}

// update writes a row struct over the row with that id. Those who may write it take turns, so
// it is safe for a row that this transaction read and has not changed since.
func (tx *Tx) update(table, id string, row any) {
	names, values := columns(row, "id")
	tx.exec(fmt.Sprintf("UPDATE %s SET %s = ? WHERE id = ?", table, strings.Join(names, " = ?, ")),
		append(values, id)...)
}

func columns(row any, except string) (names []string, values []any) {
	fields := reflect.ValueOf(row)
	for i, name := range namesOf(fields.Type()) {
		if name != "seq" && name != except {
			names, values = append(names, name), append(values, fields.Field(i).Interface())
		}
	}
	return names, values
}

// storable replaces what PostgreSQL refuses in text: NUL and invalid UTF-8.
func storable(args []any) []any {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
		}
	}
	return args
}
