package store

import "strings"

// SaidSince returns a person's triggers in a thread from a moment on, oldest first.
func (tx *Tx) SaidSince(thread, person string, since Time) []Trigger {
	return all[Trigger](tx, `SELECT $columns FROM triggers WHERE thread = ? AND at >= ? AND person = ? ORDER BY at, seq`,
		thread, since, person)
}

// LastReport returns a task's last report with one of some statuses.
func (tx *Tx) LastReport(task string, status Status, others ...Status) (Report, bool) {
	args := []any{task, status}
	for _, other := range others {
		args = append(args, other)
	}
	return one[Report](tx, `SELECT $columns FROM reports WHERE task = ? AND status IN (?`+strings.Repeat(", ?", len(others))+`)
		ORDER BY seq DESC LIMIT 1`, args...)
}

// StepsWithCalls returns the numbers of an agent's last steps that made a call, newest first.
func (tx *Tx) StepsWithCalls(agent string, limit int) []int {
	return all[int](tx, `SELECT DISTINCT step FROM calls WHERE agent = ? AND step > 0 ORDER BY step DESC LIMIT ?`,
		agent, limit)
}
