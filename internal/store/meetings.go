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

// PutMeetings stores all that an origin holds, in place of what it held. Their alarms start again.
func (tx *Tx) PutMeetings(origin string, meetings []Meeting) {
	tx.exec(`DELETE FROM meetings WHERE origin = ?`, origin)
	for _, m := range meetings {
		if m.Origin, m.Rings = origin, 0; len(m.Alarms) > 0 && (m.Hold == Busy || m.Hold == Free) {
			m.Rings = m.Alarms[0]
		}
		tx.insert("meetings", m)
	}
}

// DropMeeting removes one occurrence.
func (tx *Tx) DropMeeting(origin string, start Time) {
	tx.exec(`DELETE FROM meetings WHERE origin = ? AND starts = ?`, origin, start)
}

// MeetingsFrom returns all that an origin holds, by start.
func (tx *Tx) MeetingsFrom(origin string) []Meeting {
	return all[Meeting](tx, `SELECT $columns FROM meetings WHERE origin = ? ORDER BY starts`, origin)
}

// Origins lists those with a prefix that hold meetings.
func (tx *Tx) Origins(prefix string) []string {
	return all[string](tx, `SELECT DISTINCT origin FROM meetings WHERE origin LIKE ?`, prefix+"%")
}

// Meetings returns a person's meetings that overlap a span, by start.
func (tx *Tx) Meetings(person string, from, to Time) []Meeting {
	return all[Meeting](tx, `SELECT $columns FROM meetings WHERE person = ? AND starts < ? AND ends > ? ORDER BY starts, origin`, person, to, from)
}

// Ringing returns meetings with an alarm that is due.
func (tx *Tx) Ringing(limit int) []Meeting {
	return all[Meeting](tx, `SELECT $columns FROM meetings WHERE rings > 0 AND rings <= ? ORDER BY rings LIMIT ?`, tx.Now, limit)
}

// SetRings moves a meeting on to its next alarm.
func (tx *Tx) SetRings(m Meeting, next Time) {
	tx.exec(`UPDATE meetings SET rings = ? WHERE seq = ?`, next, m.Seq)
}

// Invitation is the newest word on an event to which a person was invited by mail.
type Invitation struct {
	Seq int64 `db:"seq"`
	// ID is the origin of its meetings.
	ID       string `db:"id"`
	Trigger  string `db:"trigger_id"`
	Person   string `db:"person"`
	Attendee string `db:"attendee"`
	Sequence int    `db:"sequence"`
	// Draft is the post that answers it.
	Draft    string `db:"draft"`
	Calendar string `db:"calendar"`
}

// PutInvitation stores i, in place of any with its id.
func (tx *Tx) PutInvitation(i Invitation) {
	tx.exec(`DELETE FROM invitations WHERE id = ?`, i.ID)
	tx.insert("invitations", i)
}

// FindInvitation looks one up by its id, or by the trigger that brought it.
func (tx *Tx) FindInvitation(id string) (Invitation, bool) {
	return one[Invitation](tx, `SELECT $columns FROM invitations WHERE id = ? OR trigger_id = ?`, id, id)
}
