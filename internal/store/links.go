package store

import "slices"

// Link is an account that a person has proved to be theirs.
type Link struct {
	Handle string `db:"id"`
	Person string `db:"person"`
}

// Links reads and writes links.
type Links struct{ tx *Tx }

// Put stores l, in place of any link of its account.
func (g Links) Put(l Link) {
	g.Drop(l.Handle)
	g.tx.insert("links", l)
}

// Drop removes the link of an account.
func (g Links) Drop(handle string) { g.tx.exec(`DELETE FROM links WHERE id = ?`, handle) }

// DropAllOf removes a person's.
func (g Links) DropAllOf(person string) { g.tx.exec(`DELETE FROM links WHERE person = ?`, person) }

// All returns them all.
func (g Links) All() []Link {
	links, _ := kept(g.tx, "links", "", func() ([]Link, bool) {
		return all[Link](g.tx, `SELECT $columns FROM links ORDER BY id`), true
	})
	return slices.Clone(links)
}
