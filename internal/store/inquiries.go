package store

import (
	"slices"

	"superagent/internal/config"
)

// Inquiry is something that a maintainer said to the Watchdog. It has the id of its trigger.
type Inquiry struct {
	Seq    int64  `db:"seq"`
	ID     string `db:"id"`
	Thread string `db:"thread"`
	// Confirms is the question to whose proposal this one says yes.
	Confirms   string `db:"confirms"`
	AnsweredAt Time   `db:"answered_at"`
	// Tainted is set if the model that answered had read text that no maintainer wrote.
	Tainted bool   `db:"tainted"`
	Answer  string `db:"answer"`
	// Diff shows the change to the policy that it made, or proposes.
	Diff     string          `db:"diff"`
	Proposal JSON[*Proposal] `db:"proposal"`
}

// Proposal is a policy to take the place of the version Base.
type Proposal struct {
	Base   int           `json:"base"`
	Policy config.Policy `json:"policy"`
}

// Inquiries reads and writes inquiries.
type Inquiries struct{ tx *Tx }

// Add stores q.
func (g Inquiries) Add(q Inquiry) { g.tx.insert("inquiries", q) }

// Save stores changes to q.
func (g Inquiries) Save(q Inquiry) { g.tx.update("inquiries", q.ID, q) }

// Find looks a question up by id.
func (g Inquiries) Find(id string) (Inquiry, bool) {
	return one[Inquiry](g.tx, `SELECT $columns FROM inquiries WHERE id = ?`, id)
}

// Next returns the first question of a thread that has no answer.
func (g Inquiries) Next(thread string) (Inquiry, bool) {
	return one[Inquiry](g.tx,
		`SELECT $columns FROM inquiries WHERE thread = ? AND answered_at = 0 ORDER BY seq LIMIT 1`, thread)
}

// Open returns the questions that have no answer.
func (g Inquiries) Open() []Inquiry {
	return all[Inquiry](g.tx, `SELECT $columns FROM inquiries WHERE answered_at = 0 ORDER BY seq`)
}

// In returns the last questions of a thread, oldest first.
func (g Inquiries) In(thread string, limit int) []Inquiry {
	rows := all[Inquiry](g.tx, `SELECT $columns FROM inquiries WHERE thread = ? ORDER BY seq DESC LIMIT ?`,
		thread, limit)
	slices.Reverse(rows)
	return rows
}
