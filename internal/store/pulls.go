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

// PutPull stores p as its task's pull request.
func (tx *Tx) PutPull(p Pull) {
	tx.exec(`DELETE FROM pulls WHERE id = ?`, p.Task)
	tx.insert("pulls", p)
}

// PullOf returns a task's pull request.
func (tx *Tx) PullOf(task string) (Pull, bool) {
	return one[Pull](tx, `SELECT $columns FROM pulls WHERE id = ?`, task)
}

// PullsIn returns the tasks' records of the pull request that a thread is.
func (tx *Tx) PullsIn(thread string) []Pull {
	return all[Pull](tx, `SELECT $columns FROM pulls WHERE thread = ? ORDER BY seq`, thread)
}
