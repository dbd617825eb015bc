package store

import (
	"slices"
	"strings"
)

// The rules ask for the same few rows again and again, so a transaction keeps those until it writes to their table.

type keptRow struct {
	row   any
	found bool
}

// kept returns what read finds in a table under a key. The caller must not change what the row points to.
func kept[T any](tx *Tx, table, key string, read func() (T, bool)) (T, bool) {
	if known, has := tx.kept[table][key]; has && tx.err == nil {
		row, _ := known.row.(T)
		return row, known.found
	}
	row, found := read()
	if tx.kept[table] == nil {
		tx.kept[table] = map[string]keptRow{}
	}
	tx.kept[table][key] = keptRow{row, found}
	return row, found
}

func keptByID[T any](tx *Tx, table, id string) (T, bool) {
	return kept(tx, table, id, func() (T, bool) {
		return one[T](tx, `SELECT $columns FROM `+table+` WHERE id = ?`, id)
	})
}

// keptAll is all for a query of one table, with one argument.
func keptAll[T any](tx *Tx, table, query, arg string) []T {
	rows, _ := kept(tx, table, query+arg, func() ([]T, bool) { return all[T](tx, query, arg), true })
	return slices.Clone(rows)
}

func (tx *Tx) forget(write string) {
	for table := range tx.kept {
		if strings.Contains(write, table) {
			delete(tx.kept, table)
		}
	}
}
