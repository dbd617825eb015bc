package store

import (
	"slices"
	"strings"
)

// The kinds of event.
const (
	Message  = "message"
	Edit     = "edit"
	Deletion = "deletion"
	// Reminder is a schedule that has fallen due.
	Reminder = "reminder"
	// These are facts about a pull request, which nobody said.
	FailedCI = "ci failed"
	Merged   = "merged"
	Closed   = "closed"
	Reopened = "reopened"
)

// Verdict is what the filter made of a trigger.
type Verdict string

// The verdicts. Fetched marks an earlier message that was read only as context.
const (
	Ignore    Verdict = "ignore"
	Explicit  Verdict = "explicit"
	Candidate Verdict = "candidate"
	Fetched   Verdict = "context"
	// Fact marks an event that has no author, and goes only to the tasks that follow its thread.
	Fact Verdict = "fact"
)

// Trigger is one event from outside.
type Trigger struct {
	Seq int64  `db:"seq"`
	ID  string `db:"id"`
	// Key is the event's natural name, which a second delivery of it shares.
	Key    string `db:"key"`
	Thread string `db:"thread"`
	Event  string `db:"event"`
	// Ref is the source's name for the message.
	Ref string `db:"ref"`
	// Amends is the trigger that this one edits or deletes.
	Amends string `db:"amends"`
	// Person identifies the author. Name is what they call themselves, and proves nothing.
	Person string `db:"person"`
	Name   string `db:"name"`
	Bot    bool   `db:"bot"`
	// Trusted authors may start and steer work.
	Trusted bool `db:"trusted"`
	// Addressed is set for a mention or a direct message.
	Addressed bool `db:"addressed"`
	Deleted   bool `db:"deleted"`
	// Withheld is set once a provider has refused to read it.
	Withheld bool    `db:"withheld"`
	Verdict  Verdict `db:"verdict"`
	Reason   string  `db:"reason"`
	// Zone is the author's time zone, if it is known.
	Zone string `db:"zone"`
	At   Time   `db:"at"`
	Text string `db:"text"`
}

const triggerByID = `SELECT $columns FROM triggers WHERE id = ?`

// AddTrigger stores t under a new id.
func (tx *Tx) AddTrigger(t Trigger) Trigger {
	t.ID = NewID(TriggerPrefix)
	tx.insert("triggers", t)
	tx.indexTrigger(t)
	return t
}

func (tx *Tx) indexTrigger(t Trigger) {
	if t.Text != "" && !t.Withheld {
		tx.index(t.ID, false, t.Thread, t.Text, append(strings.Fields(t.Name), t.Name, t.Person)...)
	}
}

// SaveTrigger stores changes to t.
func (tx *Tx) SaveTrigger(t Trigger) {
	tx.update("triggers", t.ID, t)
	tx.unindex(t.ID)
	tx.indexTrigger(t)
}

// Trigger returns a trigger that must exist.
func (tx *Tx) Trigger(id string) Trigger { return must[Trigger](tx, triggerByID, id) }

// FindTrigger looks up an id from outside.
func (tx *Tx) FindTrigger(id string) (Trigger, bool) { return one[Trigger](tx, triggerByID, id) }

// TriggerByKey looks a trigger up by its natural key.
func (tx *Tx) TriggerByKey(key string) (Trigger, bool) {
	return one[Trigger](tx, `SELECT $columns FROM triggers WHERE key = ?`, key)
}

// Amendments returns the edits and the deletion of a trigger, oldest first.
func (tx *Tx) Amendments(id string) []Trigger {
	return all[Trigger](tx, `SELECT $columns FROM triggers WHERE amends = ? AND amends <> '' ORDER BY at, seq`, id)
}

// Triggers returns a page of the triggers before a Seq, newest first.
func (tx *Tx) Triggers(before int64, limit int) []Trigger {
	return all[Trigger](tx, `SELECT $columns FROM triggers WHERE seq < ? ORDER BY seq DESC LIMIT ?`, before, limit)
}

// FirstTrigger returns the earliest known trigger of a thread.
func (tx *Tx) FirstTrigger(thread string) (Trigger, bool) {
	return one[Trigger](tx, `SELECT $columns FROM triggers WHERE thread = ? ORDER BY at, seq LIMIT 1`, thread)
}

// LastTriggers returns the end of a thread, oldest first.
func (tx *Tx) LastTriggers(thread string, limit int) []Trigger {
	return tx.Before(Trigger{Thread: thread, At: Latest}, limit)
}

// Before returns the triggers just before t in its thread, oldest first.
func (tx *Tx) Before(t Trigger, limit int) []Trigger {
	rows := all[Trigger](tx, `SELECT $columns FROM triggers WHERE thread = ? AND (at, seq) < (?, ?)
		ORDER BY at DESC, seq DESC LIMIT ?`, t.Thread, t.At, t.Seq, limit)
	slices.Reverse(rows)
	return rows
}

// After returns the triggers just after t in its thread, oldest first.
func (tx *Tx) After(t Trigger, limit int) []Trigger {
	return all[Trigger](tx, `SELECT $columns FROM triggers WHERE thread = ? AND (at, seq) > (?, ?)
		ORDER BY at, seq LIMIT ?`, t.Thread, t.At, t.Seq, limit)
}

// RequestsSince counts the addressed triggers of a person that were let in since a moment.
func (tx *Tx) RequestsSince(person string, since Time) int {
	return must[int](tx, `SELECT COUNT(*) FROM triggers WHERE person = ? AND at >= ? AND verdict <> 'ignore' AND addressed`, person, since)
}
