package store

// Pass lets a person into the console: once if it is a link, and until it expires if it is a session.
type Pass struct {
	Seq int64 `db:"seq"`
	// Hash is of its secret, which is not kept.
	Hash    string `db:"id"`
	Session bool   `db:"session"`
	Person  string `db:"person"`
	Expires Time   `db:"expires"`
}

// AddPass stores p, and clears away those that have expired.
func (tx *Tx) AddPass(p Pass) {
	tx.exec(`DELETE FROM passes WHERE expires <= ?`, tx.Now)
	tx.insert("passes", p)
}

// FindPass looks up a link or a session that has not expired.
func (tx *Tx) FindPass(hash string, session bool) (Pass, bool) {
	return one[Pass](tx, `SELECT $columns FROM passes WHERE id = ? AND session = ? AND expires > ?`, hash, session, tx.Now)
}

// DropPass removes one.
func (tx *Tx) DropPass(hash string) { tx.exec(`DELETE FROM passes WHERE id = ?`, hash) }

// DropPassesOf removes all of a person's.
func (tx *Tx) DropPassesOf(person string) { tx.exec(`DELETE FROM passes WHERE person = ?`, person) }
