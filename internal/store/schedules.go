package store

// Schedule is something to do later for a person: once at Due, or whenever Cron says.
type Schedule struct {
	Seq int64  `db:"seq"`
	ID  string `db:"id"`
	// Source is the trigger that asked for it.
	Source string `db:"source"`
	Thread string `db:"thread"`
	Person string `db:"person"`
	Active bool   `db:"active"`
	Due    Time   `db:"due"`
	Cron   string `db:"cron"`
	Zone   string `db:"zone"`
	At     Time   `db:"at"`
	Text   string `db:"text"`
}

// Schedules reads and writes schedules.
type Schedules struct{ tx *Tx }

// Add stores s as an active schedule.
func (g Schedules) Add(s Schedule) Schedule {
	s.ID, s.Active, s.At = NewID(SchedulePrefix), true, g.tx.Now
	g.tx.insert("schedules", s)
	return s
}

// Save stores changes to s.
func (g Schedules) Save(s Schedule) { g.tx.update("schedules", s.ID, s) }

// Find looks up an id from outside.
func (g Schedules) Find(id string) (Schedule, bool) {
	return one[Schedule](g.tx, `SELECT $columns FROM schedules WHERE id = ?`, id)
}

// Active returns the schedules that will fire again, oldest first.
func (g Schedules) Active() []Schedule {
	return all[Schedule](g.tx, `SELECT $columns FROM schedules WHERE active ORDER BY seq`)
}

// Overdue returns the reminders that were due before a moment and have not fired.
func (g Schedules) Overdue(before Time, limit int) []string {
	return all[string](g.tx, `SELECT id FROM schedules WHERE active AND cron = '' AND due < ? ORDER BY seq LIMIT ?`,
		before, limit)
}
