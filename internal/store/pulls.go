package store

// Pull is the pull request that a task sees through.
type Pull struct {
	Seq    int64  `db:"seq"`
	Task   string `db:"id"`
	Thread string `db:"thread"`
	URL    string `db:"url"`
	Open   bool   `db:"open"`
	// Failures counts the commits on which CI failed since a person last spoke, the last being FailedHead.
	Failures   int    `db:"failures"`
	FailedHead string `db:"failed_head"`
}

// Pulls reads and writes pulls.
type Pulls struct{ tx *Tx }

// Put stores p as its task's pull request.
func (g Pulls) Put(p Pull) {
	g.tx.exec(`DELETE FROM pulls WHERE id = ?`, p.Task)
	g.tx.insert("pulls", p)
}

// Of returns a task's pull request.
func (g Pulls) Of(task string) (Pull, bool) { return keptByID[Pull](g.tx, "pulls", task) }

// In returns the tasks' records of the pull request that a thread is.
func (g Pulls) In(thread string) []Pull {
	return all[Pull](g.tx, `SELECT $columns FROM pulls WHERE thread = ? ORDER BY seq`, thread)
}
