package store

// HandoffState is how far a hand-off has come.
type HandoffState string

// A hand-off's brief is Confirming until a person agrees to it, and then Sending. The peer is then Working, or has
// Asked a question, whose answer goes the way of the brief. It is Cancelling until the peer has heard of that.
const (
	Confirming HandoffState = "confirming"
	Sending    HandoffState = "sending"
	Working    HandoffState = "working"
	Asked      HandoffState = "asked"
	Cancelling HandoffState = "cancelling"
	Over       HandoffState = "over"
)

// Handoff is work that a task has given a peer.
type Handoff struct {
	Seq   int64        `db:"seq"`
	ID    string       `db:"id"`
	Task  string       `db:"task"`
	Peer  string       `db:"peer"`
	State HandoffState `db:"state"`
	// Round counts the times that it has needed a new activity.
	Round int `db:"round"`
	// Remote is the peer's id for its task, once that is known.
	Remote string `db:"remote"`
	// Messages counts the brief and the answers. Text is the last of them, which Attempts may have delivered.
	Messages int    `db:"messages"`
	Text     string `db:"text"`
	Attempts int    `db:"attempts"`
	// ClaimedUntil is how long an attempt may still be sending.
	ClaimedUntil Time `db:"claimed_until"`
	// Question and AskedAt are the peer's id and time for its last question, if it gave those.
	Question string `db:"question"`
	AskedAt  Time   `db:"asked_at"`
	// FailingSince is set while the peer cannot be reached.
	FailingSince Time `db:"failing_since"`
	// At is when its state last changed.
	At Time `db:"at"`
}

const handoffByID = `SELECT $columns FROM handoffs WHERE id = ?`

// Handoffs reads and writes hand-offs.
type Handoffs struct{ tx *Tx }

// Add stores h under a new id.
func (g Handoffs) Add(h Handoff) Handoff {
	h.ID = NewID(HandoffPrefix)
	g.tx.insert("handoffs", h)
	return h
}

// Save stores changes to h.
func (g Handoffs) Save(h Handoff) { g.tx.update("handoffs", h.ID, h) }

// Get returns a hand-off that must exist.
func (g Handoffs) Get(id string) Handoff { return must[Handoff](g.tx, handoffByID, id) }

// Find looks up an id from outside.
func (g Handoffs) Find(id string) (Handoff, bool) { return one[Handoff](g.tx, handoffByID, id) }

// Open returns those of a task that are not over, oldest first.
func (g Handoffs) Open(task string) []Handoff {
	return keptAll[Handoff](g.tx, "handoffs",
		`SELECT $columns FROM handoffs WHERE task = ? AND state <> 'over' ORDER BY seq`, task)
}

// Count returns how many a task has made.
func (g Handoffs) Count(task string) int {
	return must[int](g.tx, `SELECT COUNT(*) FROM handoffs WHERE task = ?`, task)
}

// Cancelling returns the tasks that have yet to tell a peer to stop.
func (g Handoffs) Cancelling() []string {
	return all[string](g.tx, `SELECT DISTINCT task FROM handoffs WHERE state = 'cancelling'`)
}

// DoubtUnsent has each brief that is still to go looked for before it is sent.
func (g Handoffs) DoubtUnsent() {
	g.tx.exec(`UPDATE handoffs SET attempts = attempts + 1 WHERE state IN ('confirming', 'sending')`)
}

func oldHandoffs() Perishable {
	return Perishable{
		`SELECT x.seq FROM handoffs x JOIN tasks o ON o.id = x.task
			WHERE x.at < ? AND x.state = 'over' AND o.status <> 'active'`,
		func(tx *Tx, seq int64, _ Time) {
			h := must[Handoff](tx, `DELETE FROM handoffs WHERE seq = ? RETURNING id, task`, seq)
			tx.exec(`DELETE FROM approvals WHERE task = ? AND handoff = ?`, h.Task, h.ID)
		},
	}
}
