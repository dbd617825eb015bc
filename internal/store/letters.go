package store

// Letter is what a trigger or a post has as a mail, besides its text.
type Letter struct {
	Seq int64 `db:"seq"`
	// ID is the trigger's if it is Incoming, and otherwise the post's.
	ID        string `db:"id"`
	Thread    string `db:"thread"`
	Incoming  bool   `db:"incoming"`
	MessageID string `db:"message_id"`
	// Subject and References of an incoming one are those that an answer to it has.
	Subject    string       `db:"subject"`
	References List[string] `db:"refs"`
	// Approval is set if it may go only once a person has agreed.
	Approval string `db:"approval"`
	// Tried is set from just before it is sent, unless it is known not to have gone.
	Tried bool `db:"tried"`
	// Invitation is the trigger to which it gives Answer. Calendar says that to a program.
	Invitation string `db:"invitation"`
	Answer     string `db:"answer"`
	At         Time   `db:"at"`
	Calendar   string `db:"calendar"`
}

// Letters reads and writes letters.
type Letters struct{ tx *Tx }

// Add stores l.
func (g Letters) Add(l Letter) {
	l.At = g.tx.Now
	g.tx.insert("letters", l)
}

// Save stores changes to l.
func (g Letters) Save(l Letter) { g.tx.update("letters", l.ID, l) }

// Find looks a letter up by its trigger or post.
func (g Letters) Find(id string) (Letter, bool) {
	return one[Letter](g.tx, `SELECT $columns FROM letters WHERE id = ?`, id)
}

// Named returns the first letters that claim a Message-ID.
func (g Letters) Named(messageID string) []Letter {
	return all[Letter](g.tx, `SELECT $columns FROM letters WHERE message_id = ? ORDER BY seq LIMIT 10`, messageID)
}

// LastIn returns the newest mail that came into a thread.
func (g Letters) LastIn(thread string) (Letter, bool) {
	return one[Letter](g.tx, `SELECT $columns FROM letters WHERE thread = ? AND incoming ORDER BY seq DESC LIMIT 1`,
		thread)
}

// Traffic counts the mail that has come in.
type Traffic struct {
	InThread   int `db:"in_thread"`
	FromSender int `db:"from_sender"`
	Candidates int `db:"candidates"`
}

// TrafficSince counts the mail since a moment: in a thread, from its place, and all that were candidates.
func (g Letters) TrafficSince(thread Thread, since Time) Traffic {
	return must[Traffic](g.tx,
		`SELECT COUNT(*) FILTER (WHERE h.id = ?) AS in_thread, COUNT(*) FILTER (WHERE h.place = ?) AS from_sender,
		COUNT(*) FILTER (WHERE t.verdict = 'candidate') AS candidates
		FROM letters l CROSS JOIN triggers t CROSS JOIN threads h WHERE l.at >= ? AND t.id = l.id AND h.id = l.thread`,
		thread.ID, thread.Place, since)
}
