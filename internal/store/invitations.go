package store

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

// Invitations reads and writes invitations.
type Invitations struct{ tx *Tx }

// Put stores i, in place of any with its id.
func (g Invitations) Put(i Invitation) {
	g.tx.exec(`DELETE FROM invitations WHERE id = ?`, i.ID)
	g.tx.insert("invitations", i)
}

// Find looks one up by its id, or by the trigger that brought it.
func (g Invitations) Find(id string) (Invitation, bool) {
	return one[Invitation](g.tx, `SELECT $columns FROM invitations WHERE id = ? OR trigger_id = ?`, id, id)
}
