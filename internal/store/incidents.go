package store

// IncidentPrefix starts the id of an incident.
const IncidentPrefix = "inc_"

// Incident is one fault, from when the Watchdog finds it until it clears.
type Incident struct {
	Seq int64  `db:"seq"`
	ID  string `db:"id"`
	// Kind names the check that found it. Subject is what it is about: a task, a queue, a model.
	Kind     string `db:"kind"`
	Subject  string `db:"subject"`
	OpenedAt Time   `db:"opened_at"`
	// ClosedAt is zero while it is open.
	ClosedAt Time `db:"closed_at"`
	// Repairs counts the tries at mending it. The next comes no sooner than RepairAt.
	Repairs  int  `db:"repairs"`
	RepairAt Time `db:"repair_at"`
	// Told is how much maintainers have heard of it.
	Told int `db:"told"`
	// Text says what is wrong, and Action what was last done about it.
	Text   string `db:"text"`
	Action string `db:"action"`
}

// Maintainers are told of an incident when it opens, and when it closes.
const (
	ToldOpen   = 1
	ToldClosed = 2
)

// Incidents reads and writes incidents.
type Incidents struct{ tx *Tx }

// Add stores i under a new id.
func (g Incidents) Add(i Incident) Incident {
	i.ID, i.OpenedAt = NewID(IncidentPrefix), g.tx.Now
	g.tx.insert("incidents", i)
	return i
}

// Save stores changes to i.
func (g Incidents) Save(i Incident) { g.tx.update("incidents", i.ID, i) }

// Find looks up an id from outside.
func (g Incidents) Find(id string) (Incident, bool) {
	return one[Incident](g.tx, `SELECT $columns FROM incidents WHERE id = ?`, id)
}

// Last returns the latest incident of a kind about a subject, open or not.
func (g Incidents) Last(kind, subject string) (Incident, bool) {
	return one[Incident](g.tx,
		`SELECT $columns FROM incidents WHERE subject = ? AND kind = ? ORDER BY seq DESC LIMIT 1`, subject, kind)
}

// Open returns the incidents that have not cleared, oldest first.
func (g Incidents) Open() []Incident {
	return all[Incident](g.tx, `SELECT $columns FROM incidents WHERE closed_at = 0 ORDER BY seq`)
}

// Untold returns the incidents that have opened or closed since maintainers were told, oldest first.
func (g Incidents) Untold() []Incident {
	return all[Incident](g.tx,
		`SELECT $columns FROM incidents WHERE told < 2 AND (told = 0 OR closed_at <> 0) ORDER BY seq`)
}

// Page returns a page of the incidents before a Seq, newest first.
func (g Incidents) Page(before int64, limit int) []Incident {
	return all[Incident](g.tx, `SELECT $columns FROM incidents WHERE seq < ? ORDER BY seq DESC LIMIT ?`, before, limit)
}
