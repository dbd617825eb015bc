package store

// Note is something that the agent was told to keep in mind.
type Note struct {
	Seq int64  `db:"seq"`
	ID  string `db:"id"`
	// Source is the trigger that it came from, or empty once a person has rewritten it.
	Source   string `db:"source"`
	Person   string `db:"person"`
	Audience string `db:"audience"`
	At       Time   `db:"at"`
	Text     string `db:"text"`
}

// Notes reads and writes notes.
type Notes struct{ tx *Tx }

// Put stores n, in place of any note with its id.
func (g Notes) Put(n Note) Note {
	n.At = g.tx.Now
	if n.ID == "" {
		n.ID = NewID(NotePrefix)
	}
	g.Drop(n.ID)
	g.tx.insert("notes", n)
	source, _ := g.tx.Triggers.Find(n.Source)
	g.tx.Index.add(n.ID, true, source.Thread, n.Text, n.Person)
	return n
}

// Drop removes a note.
func (g Notes) Drop(id string) {
	g.tx.exec(`DELETE FROM notes WHERE id = ?`, id)
	g.tx.Index.drop(id)
}

// Find looks up an id from outside.
func (g Notes) Find(id string) (Note, bool) {
	return one[Note](g.tx, `SELECT $columns FROM notes WHERE id = ?`, id)
}

// Page returns a page of the notes before a Seq, newest first.
func (g Notes) Page(before int64, limit int) []Note {
	return all[Note](g.tx, `SELECT $columns FROM notes WHERE seq < ? ORDER BY seq DESC LIMIT ?`, before, limit)
}

// Of returns an audience's own notes, newest first.
func (g Notes) Of(audience string, limit int) []Note {
	return all[Note](g.tx, `SELECT $columns FROM notes WHERE audience = ? ORDER BY seq DESC LIMIT ?`, audience, limit)
}
