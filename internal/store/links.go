package store

// Link is an account that a person has proved to be theirs.
type Link struct {
	Handle string `db:"id"`
	Person string `db:"person"`
}

// Links reads and writes links.
type Links struct{ tx *Tx }

// Add stores l.
func (g Links) Add(l Link) { g.tx.insert("links", l) }

// Drop removes l.
func (g Links) Drop(l Link) {
	g.tx.exec(`DELETE FROM links WHERE id = ? AND person = ?`, l.Handle, l.Person)
}

// All returns them all.
func (g Links) All() []Link { return all[Link](g.tx, `SELECT $columns FROM links ORDER BY id`) }
