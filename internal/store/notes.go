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

// PutNote stores n, in place of any note with its id.
func (tx *Tx) PutNote(n Note) Note {
	if n.At = tx.Now; n.ID == "" {
		n.ID = NewID(NotePrefix)
	}
	tx.DropNote(n.ID)
	tx.insert("notes", n)
	source, _ := tx.FindTrigger(n.Source)
	tx.index(n.ID, true, source.Thread, n.Text, n.Person)
	return n
}

// DropNote removes a note.
func (tx *Tx) DropNote(id string) {
	tx.exec(`DELETE FROM notes WHERE id = ?`, id)
	tx.unindex(id)
}

// FindNote looks up an id from outside.
func (tx *Tx) FindNote(id string) (Note, bool) {
	return one[Note](tx, `SELECT $columns FROM notes WHERE id = ?`, id)
}

// Notes returns a page of the notes before a Seq, newest first.
func (tx *Tx) Notes(before int64, limit int) []Note {
	return all[Note](tx, `SELECT $columns FROM notes WHERE seq < ? ORDER BY seq DESC LIMIT ?`, before, limit)
}

// NotesFor returns an audience's own notes, newest first.
func (tx *Tx) NotesFor(audience string, limit int) []Note {
	return all[Note](tx, `SELECT $columns FROM notes WHERE audience = ? ORDER BY seq DESC LIMIT ?`, audience, limit)
}
