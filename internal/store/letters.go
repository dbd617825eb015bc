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

// AddLetter stores l.
func (tx *Tx) AddLetter(l Letter) {
	l.At = tx.Now
	tx.insert("letters", l)
}

// SaveLetter stores changes to l.
func (tx *Tx) SaveLetter(l Letter) { tx.update("letters", l.ID, l) }

// FindLetter looks a letter up by its trigger or post.
func (tx *Tx) FindLetter(id string) (Letter, bool) {
	return one[Letter](tx, `SELECT $columns FROM letters WHERE id = ?`, id)
}

// LettersNamed returns the first letters that claim a Message-ID.
func (tx *Tx) LettersNamed(messageID string) []Letter {
	return all[Letter](tx, `SELECT $columns FROM letters WHERE message_id = ? ORDER BY seq LIMIT 10`, messageID)
}

// LastLetterIn returns the newest mail that came into a thread.
func (tx *Tx) LastLetterIn(thread string) (Letter, bool) {
	return one[Letter](tx, `SELECT $columns FROM letters WHERE thread = ? AND incoming ORDER BY seq DESC LIMIT 1`, thread)
}

// Traffic counts the mail that has come in.
type Traffic struct {
	InThread   int `db:"in_thread"`
	FromSender int `db:"from_sender"`
	Candidates int `db:"candidates"`
}

// TrafficSince counts the mail since a moment: in a thread, from its place, and all that were candidates.
func (tx *Tx) TrafficSince(thread Thread, since Time) Traffic {
	return must[Traffic](tx, `SELECT COUNT(*) FILTER (WHERE h.id = ?) AS in_thread, COUNT(*) FILTER (WHERE h.place = ?) AS from_sender,
		COUNT(*) FILTER (WHERE t.verdict = 'candidate') AS candidates
		FROM letters l CROSS JOIN triggers t CROSS JOIN threads h WHERE l.at >= ? AND t.id = l.id AND h.id = l.thread`, thread.ID, thread.Place, since)
}

// PartPrefix starts the id of a Part.
const PartPrefix = "part_"

// Part is what came along with a message, such as a file or quoted history.
type Part struct {
	Seq    int64  `db:"seq"`
	ID     string `db:"id"`
	Thread string `db:"thread"`
	Name   string `db:"name"`
	Text   string `db:"text"`
}

// AddPart stores p, which has its id.
func (tx *Tx) AddPart(p Part) { tx.insert("parts", p) }

// FindPart looks up an id from outside.
func (tx *Tx) FindPart(id string) (Part, bool) {
	return one[Part](tx, `SELECT $columns FROM parts WHERE id = ?`, id)
}

// HeardSince counts the triggers of an author that were let in since a moment.
func (tx *Tx) HeardSince(person string, since Time) int {
	return must[int](tx, `SELECT COUNT(*) FROM triggers WHERE person = ? AND at >= ? AND verdict <> 'ignore'`, person, since)
}
