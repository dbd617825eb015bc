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

// AddHostQuestion stores q.
func (tx *Tx) AddHostQuestion(q HostQuestion) { tx.insert("host_questions", q) }

// SaveHostQuestion stores changes to q.
func (tx *Tx) SaveHostQuestion(q HostQuestion) { tx.update("host_questions", q.ID, q) }

// FindHostQuestion returns what an approval asks of a host, if it is about one.
func (tx *Tx) FindHostQuestion(approval string) (HostQuestion, bool) {
	return one[HostQuestion](tx, `SELECT $columns FROM host_questions WHERE id = ?`, approval)
}

// HostQuestions returns those that a call has asked.
func (tx *Tx) HostQuestions(call string) []HostQuestion {
	return all[HostQuestion](tx, `SELECT $columns FROM host_questions WHERE call_id = ? ORDER BY host`, call)
}
