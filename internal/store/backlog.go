package store

// Backlog counts what is waiting.
type Backlog struct {
	Tasks     int `db:"tasks"`
	Parked    int `db:"parked"`
	Unread    int `db:"unread"`
	Posts     int `db:"posts"`
	Held      int `db:"held"`
	Wakeups   int `db:"wakeups"`
	Approvals int `db:"approvals"`
}

// Backlog counts what is waiting now.
func (tx *Tx) Backlog() Backlog {
	return must[Backlog](tx, `SELECT
		(SELECT COUNT(*) FROM tasks WHERE status = 'active') AS tasks,
		(SELECT COUNT(*) FROM agents WHERE parks > 0) AS parked,
		(SELECT COUNT(*) FROM mail WHERE open AND step = 0) AS unread,
		(SELECT COUNT(*) FROM posts WHERE state = 'pending') AS posts,
		(SELECT COUNT(*) FROM held) AS held,
		(SELECT COUNT(*) FROM wakeups) AS wakeups,
		(SELECT COUNT(*) FROM approvals WHERE state = 'open') AS approvals`)
}
