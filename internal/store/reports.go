package store

import "strings"

// Report is a task's word to the Router.
type Report struct {
	Seq    int64  `db:"seq"`
	ID     string `db:"id"`
	Task   string `db:"task"`
	Status Status `db:"status"`
	At     Time   `db:"at"`
	Text   string `db:"text"`
}

const reportByID = `SELECT $columns FROM reports WHERE id = ?`

// Reports reads and writes reports.
type Reports struct{ tx *Tx }

// Add stores r under a new id.
func (g Reports) Add(r Report) Report {
	r.ID, r.At = NewID(ReportPrefix), g.tx.Now
	g.tx.of(r.Task).insert("reports", r)
	g.tx.Files.join(r)
	task := g.tx.Tasks.Get(r.Task)
	g.tx.Index.add(r.ID, true, task.Thread(), task.Title+"\n"+r.Text, task.People...)
	return r
}

// Get returns a report that must exist.
func (g Reports) Get(id string) Report { return must[Report](g.tx, reportByID, id) }

// Find looks up an id from outside.
func (g Reports) Find(id string) (Report, bool) { return one[Report](g.tx, reportByID, id) }

// Of returns a task's last reports, newest first.
func (g Reports) Of(task string, limit int) []Report {
	return all[Report](g.tx, `SELECT $columns FROM reports WHERE task = ? ORDER BY seq DESC LIMIT ?`, task, limit)
}

// Last returns a task's last report with one of some statuses.
func (g Reports) Last(task string, status Status, others ...Status) (Report, bool) {
	args := []any{task, status}
	for _, other := range others {
		args = append(args, other)
	}
	return one[Report](g.tx,
		`SELECT $columns FROM reports WHERE task = ? AND status IN (?`+strings.Repeat(", ?", len(others))+`)
		ORDER BY seq DESC LIMIT 1`, args...)
}

// After returns a task's reports of one status after a Seq, in order.
func (g Reports) After(task string, status Status, seq int64) []Report {
	return all[Report](g.tx, `SELECT $columns FROM reports WHERE task = ? AND status = ? AND seq > ? ORDER BY seq`,
		task, status, seq)
}
