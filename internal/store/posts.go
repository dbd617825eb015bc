package store

import (
	"slices"

	"superagent/internal/service"
)

// PostKind says who wrote a post: the Router a Reply, and code the others.
type PostKind string

// The kinds of post.
const (
	Reply    PostKind = "reply"
	Notice   PostKind = "notice"
	Reaction PostKind = "reaction"
	// StatusPost, on a forge, and ProgressPost, in a chat, are edited in place as work goes on.
	StatusPost   PostKind = "status"
	ProgressPost PostKind = "progress"
)

// PostState is how far a post has come.
type PostState string

// The states of a post. One that can never be delivered is SetAside. A Draft waits for an approval.
const (
	Draft    PostState = "draft"
	Pending  PostState = "pending"
	Sent     PostState = "sent"
	SetAside PostState = "set aside"
)

// Post is one thing that the agent says in a thread.
type Post struct {
	Seq int64  `db:"seq"`
	ID  string `db:"id"`
	// Key names the occasion, which gets one post however often it comes up.
	Key      string    `db:"key"`
	Thread   string    `db:"thread"`
	Kind     PostKind  `db:"kind"`
	State    PostState `db:"state"`
	Attempts int       `db:"attempts"`
	// ClaimedUntil is how long an attempt may still be sending it.
	ClaimedUntil Time `db:"claimed_until"`
	// Ref is the source's name for the post or, for a reaction, for its message.
	Ref string `db:"ref"`
	// Within is the source's name for the message that it answers, if that matters.
	Within      string                   `db:"within"`
	Error       string                   `db:"error"`
	At          Time                     `db:"at"`
	Text        string                   `db:"text"`
	Attachments List[service.Attachment] `db:"attachments"`
	// Card is never shown to a model.
	Card JSON[service.Card] `db:"card"`
	// Reworded says that an attempt with other words may have got through. The next would find that, and send nothing.
	Reworded bool `db:"reworded"`
}

// Reword changes what a post says.
func (p *Post) Reword(text string, card service.Card) {
	p.Reworded = p.Reworded || (p.Attempts > 0 && p.Ref == "" && text != p.Text)
	p.Text, p.Card.V = text, card
}

// Posts reads and writes posts.
type Posts struct{ tx *Tx }

// Add stores p, unless its key has a post already.
func (g Posts) Add(p Post) (Post, bool) {
	if known, found := one[Post](g.tx, `SELECT $columns FROM posts WHERE key = ?`, p.Key); found {
		return known, false
	}
	p.ID, p.At = NewID(PostPrefix), g.tx.Now
	g.tx.of(p.Thread).insert("posts", p)
	return p, true
}

// Save stores changes to p.
func (g Posts) Save(p Post) { g.tx.ownedBy(p.Thread).update("posts", p.ID, p) }

// Find looks a post up by id.
func (g Posts) Find(id string) (Post, bool) {
	return one[Post](g.tx, `SELECT $columns FROM posts WHERE id = ?`, id)
}

// Next returns the first pending post of a thread. An edit of a task's progress waits for the others,
// or a busy task could use up a service's rate limit ahead of them for good.
func (g Posts) Next(thread string) (Post, bool) {
	return one[Post](g.tx, `SELECT $columns FROM posts WHERE thread = ? AND state = 'pending'
		ORDER BY (kind IN ('progress', 'status') AND ref <> ''), seq LIMIT 1`, thread)
}

// Last returns the last replies and notices of a thread, oldest first.
func (g Posts) Last(thread string, limit int) []Post {
	rows := all[Post](g.tx,
		`SELECT $columns FROM posts WHERE thread = ? AND kind NOT IN ('reaction', 'progress') `+
			`ORDER BY seq DESC LIMIT ?`, thread, limit)
	slices.Reverse(rows)
	return rows
}

// ByKey returns the post of an occasion.
func (g Posts) ByKey(key string) (Post, bool) {
	return one[Post](g.tx, `SELECT $columns FROM posts WHERE key = ?`, key)
}

// ThreadOf returns the thread of the post that a service knows by ref, for a chat whose replies name only their parent.
func (g Posts) ThreadOf(source, place, ref string) (Thread, bool) {
	return one[Thread](g.tx, `SELECT t.$columns FROM posts p CROSS JOIN threads t
		WHERE p.ref = ? AND p.kind <> 'reaction' AND t.id = p.thread AND t.source = ? AND t.place = ? LIMIT 1`,
		ref, source, place)
}

// Waiting returns the first pending post of each thread, oldest first.
func (g Posts) Waiting(limit int) []Post {
	return all[Post](g.tx,
		`SELECT $columns FROM posts WHERE seq IN (SELECT MIN(seq) FROM posts WHERE state = 'pending' GROUP BY thread)
		ORDER BY seq LIMIT ?`, limit)
}

// Refused returns the posts, made since a moment and outside one place, that were set aside and have no incident.
// One that was never tried, such as a draft that its owner discarded, was not refused.
func (g Posts) Refused(since Time, except Thread, limit int) []Post {
	return all[Post](g.tx, `SELECT p.$columns FROM posts p CROSS JOIN threads t
		WHERE p.state = 'set aside' AND p.attempts > 0 AND p.at > ? AND p.kind <> 'reaction' AND t.id = p.thread
		AND (t.source <> ? OR t.place <> ?)
		AND NOT EXISTS (SELECT 1 FROM incidents i WHERE i.subject = p.id) ORDER BY p.at LIMIT ?`,
		since, except.Source, except.Place, limit)
}
