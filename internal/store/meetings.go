package store

// Hold says what a meeting does to a person's time.
type Hold string

// The holds. An invitation is Invited until it is answered, so a stranger cannot fill a calendar.
const (
	Busy    Hold = "busy"
	Free    Hold = "free"
	Invited Hold = "invited"
	Refused Hold = "refused"
)

// Meeting is one occurrence of an event in a person's calendar.
type Meeting struct {
	Seq int64 `db:"seq"`
	// Origin names the feed or the invitation that it comes from.
	Origin string `db:"origin"`
	Person string `db:"person"`
	UID    string `db:"uid"`
	Start  Time   `db:"starts"`
	End    Time   `db:"ends"`
	Hold   Hold   `db:"hold"`
	// Alarms are in order. Rings is the next of them, or zero.
	Alarms List[Time] `db:"alarms"`
	Rings  Time       `db:"rings"`
	Title  string     `db:"title"`
}

// Meetings reads and writes meetings.
type Meetings struct{ tx *Tx }

// Put stores all that an origin holds, in place of what it held. Their alarms start again.
func (g Meetings) Put(origin string, meetings []Meeting) {
	g.tx.exec(`DELETE FROM meetings WHERE origin = ?`, origin)
	for _, m := range meetings {
		m.Origin, m.Rings = origin, 0
		if len(m.Alarms) > 0 && (m.Hold == Busy || m.Hold == Free) {
			m.Rings = m.Alarms[0]
		}
		g.tx.insert("meetings", m)
	}
}

// Drop removes one occurrence.
func (g Meetings) Drop(origin string, start Time) {
	g.tx.exec(`DELETE FROM meetings WHERE origin = ? AND starts = ?`, origin, start)
}

// From returns all that an origin holds, by start.
func (g Meetings) From(origin string) []Meeting {
	return all[Meeting](g.tx, `SELECT $columns FROM meetings WHERE origin = ? ORDER BY starts`, origin)
}

// Origins lists those with a prefix that hold meetings.
func (g Meetings) Origins(prefix string) []string {
	return all[string](g.tx, `SELECT DISTINCT origin FROM meetings WHERE origin LIKE ?`, prefix+"%")
}

// Of returns a person's meetings that overlap a span, by start.
func (g Meetings) Of(person string, from, to Time) []Meeting {
	return all[Meeting](g.tx, `SELECT $columns FROM meetings WHERE person = ? AND starts < ? AND ends > ? ORDER BY `+
		`starts, origin`, person, to, from)
}

// Ringing returns meetings with an alarm that is due.
func (g Meetings) Ringing(limit int) []Meeting {
	return all[Meeting](g.tx, `SELECT $columns FROM meetings WHERE rings > 0 AND rings <= ? ORDER BY rings LIMIT ?`,
		g.tx.Now, limit)
}

// SetRings moves a meeting on to its next alarm.
func (g Meetings) SetRings(m Meeting, next Time) {
	g.tx.exec(`UPDATE meetings SET rings = ? WHERE seq = ?`, next, m.Seq)
}
