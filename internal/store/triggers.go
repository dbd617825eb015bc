package store

import (
	"cmp"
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

// Triggers reads and writes triggers.
type Triggers struct{ tx *Tx }

// Add stores t under a new id.
func (g Triggers) Add(t Trigger) Trigger {
	t.ID = NewID(TriggerPrefix)
	g.tx.of(t.Thread).insert("triggers", t)
	g.index(t)
	return t
}

func (g Triggers) index(t Trigger) {
	if t.Text != "" && !t.Withheld {
		g.tx.Index.add(t.ID, false, t.Thread, t.Text, append(strings.Fields(t.Name), t.Name, t.Person)...)
	}
}

// Save stores changes to t.
func (g Triggers) Save(t Trigger) {
	g.tx.of(t.Thread).update("triggers", t.ID, t)
	g.tx.Index.drop(t.ID)
	g.index(t)
}

// Get returns a trigger that must exist.
func (g Triggers) Get(id string) Trigger { return must[Trigger](g.tx, triggerByID, id) }

// Find looks up an id from outside.
func (g Triggers) Find(id string) (Trigger, bool) { return one[Trigger](g.tx, triggerByID, id) }

// ByKey looks a trigger up by its natural key.
func (g Triggers) ByKey(key string) (Trigger, bool) {
	return one[Trigger](g.tx, `SELECT $columns FROM triggers WHERE key = ?`, key)
}

// Amendments returns the edits and the deletion of a trigger, oldest first.
func (g Triggers) Amendments(id string) []Trigger {
	return all[Trigger](g.tx, `SELECT $columns FROM triggers WHERE amends = ? AND amends <> '' ORDER BY at, seq`, id)
}

// Page returns a page of the triggers before a Seq, newest first.
func (g Triggers) Page(before int64, limit int) []Trigger {
	return all[Trigger](g.tx, `SELECT $columns FROM triggers WHERE seq < ? ORDER BY seq DESC LIMIT ?`, before, limit)
}

// First returns the earliest known trigger of a thread.
func (g Triggers) First(thread string) (Trigger, bool) {
	return one[Trigger](g.tx, `SELECT $columns FROM triggers WHERE thread = ? ORDER BY at, seq LIMIT 1`, thread)
}

// FirstsAround returns the First of each thread of t's place that was stored just before it, and just after.
func (g Triggers) FirstsAround(t Thread, limit int) []Trigger {
	const others = `SELECT id FROM threads WHERE source = ? AND place = ? AND seq `
	return all[Trigger](g.tx, `SELECT g.$columns FROM (
		SELECT id FROM (`+others+`< ? ORDER BY seq DESC LIMIT ?) earlier UNION ALL
		SELECT id FROM (`+others+`> ? ORDER BY seq LIMIT ?) later) h CROSS JOIN triggers g
		WHERE g.seq = (SELECT seq FROM triggers WHERE thread = h.id ORDER BY at, seq LIMIT 1)`,
		t.Source, t.Place, t.Seq, limit, t.Source, t.Place, t.Seq, limit)
}

// Last returns the end of a thread, oldest first.
func (g Triggers) Last(thread string, limit int) []Trigger {
	return g.Before(Trigger{Thread: thread, At: Latest}, limit)
}

// Before returns the triggers just before t in its thread, oldest first.
func (g Triggers) Before(t Trigger, limit int) []Trigger {
	rows := all[Trigger](g.tx, `SELECT $columns FROM triggers WHERE thread = ? AND (at, seq) < (?, ?)
		ORDER BY at DESC, seq DESC LIMIT ?`, t.Thread, t.At, t.Seq, limit)
	slices.Reverse(rows)
	return rows
}

// After returns the triggers just after t in its thread, oldest first.
func (g Triggers) After(t Trigger, limit int) []Trigger {
	return all[Trigger](g.tx, `SELECT $columns FROM triggers WHERE thread = ? AND (at, seq) > (?, ?)
		ORDER BY at, seq LIMIT ?`, t.Thread, t.At, t.Seq, limit)
}

// RequestsSince counts the addressed triggers of a person that were let in since a moment.
func (g Triggers) RequestsSince(person string, since Time) int {
	return must[int](g.tx, `SELECT COUNT(*) FROM triggers WHERE person = ? AND at >= ? AND verdict <> 'ignore' `+
		`AND addressed`, person, since)
}

// StateChangedAfter reports whether a thread's pull request was closed, reopened or merged after a moment.
func (g Triggers) StateChangedAfter(thread string, at Time) bool {
	return must[int](g.tx, `SELECT COUNT(*) FROM triggers WHERE thread = ? AND at > ? AND event IN (?, ?, ?)`,
		thread, at, Closed, Reopened, Merged) > 0
}

// SaidSince returns a person's triggers in a thread from a moment on, oldest first.
func (g Triggers) SaidSince(thread, person string, since Time) []Trigger {
	return all[Trigger](g.tx,
		`SELECT $columns FROM triggers WHERE thread = ? AND at >= ? AND person = ? ORDER BY at, seq`,
		thread, since, person)
}

// HeardSince counts the triggers of an author that were let in since a moment.
func (g Triggers) HeardSince(person string, since Time) int {
	return must[int](g.tx, `SELECT COUNT(*) FROM triggers WHERE person = ? AND at >= ? AND verdict <> 'ignore'`,
		person, since)
}

// SentAtLeast reports whether n of a person's triggers were let in since a moment.
func (g Triggers) SentAtLeast(person string, since Time, n int) bool {
	_, found := one[int](g.tx,
		`SELECT 1 FROM triggers WHERE person = ? AND at >= ? AND verdict <> 'ignore' AND verdict <> 'context'
		LIMIT 1 OFFSET ?`, person, since, n-1)
	return found
}

// Current returns a message as it now reads: its last edit, or else the message itself.
func (g Triggers) Current(t Trigger) Trigger {
	for _, later := range g.Amendments(cmp.Or(t.Amends, t.ID)) {
		if later.Event == Edit {
			t = later
		}
	}
	return t
}

// NameOf returns what a person last called themselves, or the label of their company account.
func (g Triggers) NameOf(person string) string {
	if login, found := g.tx.Logins.Find(person); found {
		return login.Label
	}
	name, _ := one[string](g.tx,
		`SELECT name FROM triggers WHERE person = ? AND verdict <> 'ignore' AND trusted AND name <> '' `+
			`ORDER BY at DESC LIMIT 1`, person)
	return name
}
