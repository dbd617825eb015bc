package store

// ReportsAfter returns a task's reports of one status after a Seq, in order.
func (tx *Tx) ReportsAfter(task string, status Status, seq int64) []Report {
	return all[Report](tx, `SELECT $columns FROM reports WHERE task = ? AND status = ? AND seq > ? ORDER BY seq`, task, status, seq)
}
