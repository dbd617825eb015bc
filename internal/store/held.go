package store

// Held is an acknowledged event that cannot be judged until its source answers a question.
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

// Add keeps an event for later.
func (g HeldEvents) Add(h Held) {
	h.ID = NewID("held_")
	g.tx.insert("held", h)
}

// Save stores changes to h.
func (g HeldEvents) Save(h Held) { g.tx.update("held", h.ID, h) }

// Drop forgets a held event.
func (g HeldEvents) Drop(id string) { g.tx.exec(`DELETE FROM held WHERE id = ?`, id) }

// Due returns the held events that are worth another try, oldest first.
func (g HeldEvents) Due(limit int) []Held {
	return all[Held](g.tx, `SELECT $columns FROM held WHERE retry_at <= ? ORDER BY seq LIMIT ?`, g.tx.Now, limit)
}

// Oldest returns the event that has been held for longest.
func (g HeldEvents) Oldest() (Held, bool) {
	return one[Held](g.tx, `SELECT $columns FROM held ORDER BY seq LIMIT 1`)
}
