package store

import "encoding/json"

// SentAtLeast reports whether n of a person's triggers were let in since a moment.
func (tx *Tx) SentAtLeast(person string, since Time, n int) bool {
	_, found := one[int](tx, `SELECT 1 FROM triggers WHERE person = ? AND at >= ? AND verdict <> 'ignore' AND verdict <> 'context'
		LIMIT 1 OFFSET ?`, person, since, n-1)
	return found
}

// BehindAtLeast reports whether a task's requester has n older tasks that are active.
func (tx *Tx) BehindAtLeast(t Task, n int) bool {
	requester, _ := json.Marshal(t.Requester())
	start := "[" + string(requester)
	_, found := one[int](tx, `SELECT 1 FROM tasks WHERE status = 'active' AND seq < ?
		AND SUBSTR(people, 1, LENGTH(CAST(? AS TEXT))) = ? LIMIT 1 OFFSET ?`, t.Seq, start, start, n-1)
	return found
}
