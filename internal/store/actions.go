package store

// Action is what the Router did about a trigger or, under a rule that only observes, would have done.
type Action struct {
	Seq      int64  `db:"seq"`
	Trigger  string `db:"trigger_id"`
	Tool     string `db:"tool"`
	Rule     string `db:"rule"`
	Observed bool   `db:"observed"`
	// Object is the task concerned, if there is one.
	Object string `db:"object"`
	At     Time   `db:"at"`
	Text   string `db:"text"`
}

// Actions reads and writes actions.
type Actions struct{ tx *Tx }

// Add stores a.
func (g Actions) Add(a Action) {
	a.At = g.tx.Now
	g.tx.of(a.Trigger).insert("actions", a)
}

// On returns what was done about a trigger, in order.
func (g Actions) On(trigger string) []Action {
	return all[Action](g.tx, `SELECT $columns FROM actions WHERE trigger_id = ? ORDER BY seq`, trigger)
}
