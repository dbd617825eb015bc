package store

// Wakeup is a signal that a workflow is due. It commits with the change that it
// announces, and is deleted once Temporal has it.
type Wakeup struct {
	Seq int64 `db:"seq"`
	// Target is an agent's id, or a thread's for its Outbox.
	Target string `db:"target"`
	// Object and Summary go into the workflow's history, so they hold no content.
	Object  string `db:"object"`
	Summary string `db:"summary"`
}

// Wake has the relay signal a workflow after this transaction commits.
func (tx *Tx) Wake(target, object, summary string) {
	if target != tx.unwoken {
		tx.ownedBy(target).insert("wakeups", Wakeup{Target: target, Object: object, Summary: summary})
		tx.woke = true
	}
}

// SkipWaking spares an agent the signals of this transaction, which is in an activity that its workflow awaits.
func (tx *Tx) SkipWaking(agent string) { tx.unwoken = agent }

// Wakeups reads and writes wakeups.
type Wakeups struct{ tx *Tx }

// Oldest returns the oldest wakeups.
func (g Wakeups) Oldest(limit int) []Wakeup {
	return all[Wakeup](g.tx, `SELECT $columns FROM wakeups ORDER BY seq LIMIT ?`, limit)
}

// Clear deletes a target's wakeups up to a Seq.
func (g Wakeups) Clear(target string, upTo int64) {
	g.tx.ownedBy(target).exec(`DELETE FROM wakeups WHERE seq <= ? AND target = ?`, upTo, target)
}
