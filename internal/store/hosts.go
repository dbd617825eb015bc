package store

import "superagent/internal/machine"

// HostQuestion is the part of an approval that is about a host. Scope is empty until the owner has answered.
type HostQuestion struct {
	// ID is the approval's.
	ID    string        `db:"id"`
	Call  string        `db:"call_id"`
	Host  string        `db:"host"`
	Scope machine.Scope `db:"scope"`
}

// HostQuestions reads and writes host questions.
type HostQuestions struct{ tx *Tx }

// Add stores q.
func (g HostQuestions) Add(q HostQuestion) { g.tx.insert("host_questions", q) }

// Save stores changes to q.
func (g HostQuestions) Save(q HostQuestion) { g.tx.update("host_questions", q.ID, q) }

// Find returns what an approval asks of a host, if it is about one.
func (g HostQuestions) Find(approval string) (HostQuestion, bool) {
	return one[HostQuestion](g.tx, `SELECT $columns FROM host_questions WHERE id = ?`, approval)
}

// Of returns those that a call has asked.
func (g HostQuestions) Of(call string) []HostQuestion {
	return all[HostQuestion](g.tx, `SELECT $columns FROM host_questions WHERE call_id = ? ORDER BY host`, call)
}
