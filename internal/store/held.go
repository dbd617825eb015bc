package store

const heldPrefix = "held_"

// Held is an acknowledged event that has yet to be judged: it waits for its source to answer, or for its turn.
type Held struct {
	Seq      int64  `db:"seq"`
	ID       string `db:"id"`
	Source   string `db:"source"`
	RetryAt  Time   `db:"retry_at"`
	Attempts int    `db:"attempts"`
	Payload  string `db:"payload"`
}

// HeldEvents reads and writes held events.
type HeldEvents struct{ tx *Tx }

// Add keeps an event for later, and returns its id.
func (g HeldEvents) Add(h Held) string {
	h.ID = NewID(heldPrefix)
	g.tx.insert("held", h)
	return h.ID
}

// Queue is Add for an event that the later ones of its place are to wait for.
func (g HeldEvents) Queue(h Held, place string) {
	g.tx.Marks.Set(queueMark(h.Source, place), g.Add(h))
}

// HasQueue reports whether a place's last queued event has yet to be tried. One that has failed holds up no other.
func (g HeldEvents) HasQueue(source, place string) bool {
	return must[int](g.tx, `SELECT COUNT(*) FROM marks m JOIN held h ON h.id = m.value
		WHERE m.name = ? AND h.attempts = 0`, queueMark(source, place)) > 0
}

func queueMark(source, place string) string { return source + "/queue/" + place }

// Save stores changes to h.
func (g HeldEvents) Save(h Held) { g.tx.update("held", h.ID, h) }

// Drop forgets a held event, as it is admitted.
func (g HeldEvents) Drop(id string) { g.tx.ofAnyone().exec(`DELETE FROM held WHERE id = ?`, id) }

// DueSources returns the sources for which some event is Due.
func (g HeldEvents) DueSources() []string {
	return all[string](g.tx, `SELECT DISTINCT source FROM held WHERE retry_at <= ?`, g.tx.Now)
}

// Due returns a source's held events that are worth another try, oldest first.
func (g HeldEvents) Due(source string, limit int) []Held {
	return all[Held](g.tx, `SELECT $columns FROM held WHERE source = ? AND retry_at <= ? ORDER BY seq LIMIT ?`,
		source, g.tx.Now, limit)
}

// Oldest returns the event that has been held for longest.
func (g HeldEvents) Oldest() (Held, bool) {
	return one[Held](g.tx, `SELECT $columns FROM held ORDER BY seq LIMIT 1`)
}
