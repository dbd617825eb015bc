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

// Hold keeps an event for later.
func (tx *Tx) Hold(h Held) {
	h.ID = NewID("held_")
	tx.insert("held", h)
}

// SaveHeld stores changes to h.
func (tx *Tx) SaveHeld(h Held) { tx.update("held", h.ID, h) }

// Release forgets a held event.
func (tx *Tx) Release(id string) { tx.exec(`DELETE FROM held WHERE id = ?`, id) }

// DueHeld returns the held events that are worth another try, oldest first.
func (tx *Tx) DueHeld(limit int) []Held {
	return all[Held](tx, `SELECT $columns FROM held WHERE retry_at <= ? ORDER BY seq LIMIT ?`, tx.Now, limit)
}
