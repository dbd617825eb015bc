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

// AddSchedule stores s as an active schedule.
func (tx *Tx) AddSchedule(s Schedule) Schedule {
	s.ID, s.Active, s.At = NewID(SchedulePrefix), true, tx.Now
	tx.insert("schedules", s)
	return s
}

// SaveSchedule stores changes to s.
func (tx *Tx) SaveSchedule(s Schedule) { tx.update("schedules", s.ID, s) }

// FindSchedule looks up an id from outside.
func (tx *Tx) FindSchedule(id string) (Schedule, bool) {
	return one[Schedule](tx, `SELECT $columns FROM schedules WHERE id = ?`, id)
}

// ActiveSchedules returns the schedules that will fire again, oldest first.
func (tx *Tx) ActiveSchedules() []Schedule {
	return all[Schedule](tx, `SELECT $columns FROM schedules WHERE active ORDER BY seq`)
}
