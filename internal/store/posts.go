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
	// StatusPost is edited in place as work goes on.
	StatusPost PostKind = "status"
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
}

// AddPost stores p, unless its key has a post already.
func (tx *Tx) AddPost(p Post) (Post, bool) {
	if known, found := one[Post](tx, `SELECT $columns FROM posts WHERE key = ?`, p.Key); found {
		return known, false
	}
	p.ID, p.At = NewID(PostPrefix), tx.Now
	tx.insert("posts", p)
	return p, true
}

// SavePost stores changes to p.
func (tx *Tx) SavePost(p Post) { tx.update("posts", p.ID, p) }

// FindPost looks a post up by id.
func (tx *Tx) FindPost(id string) (Post, bool) {
	return one[Post](tx, `SELECT $columns FROM posts WHERE id = ?`, id)
}

// NextPost returns the first pending post of a thread.
func (tx *Tx) NextPost(thread string) (Post, bool) {
	return one[Post](tx, `SELECT $columns FROM posts WHERE thread = ? AND state = 'pending' ORDER BY seq LIMIT 1`, thread)
}

// LastPosts returns the last replies and notices of a thread, oldest first.
func (tx *Tx) LastPosts(thread string, limit int) []Post {
	rows := all[Post](tx, `SELECT $columns FROM posts WHERE thread = ? AND kind <> 'reaction' ORDER BY seq DESC LIMIT ?`, thread, limit)
	slices.Reverse(rows)
	return rows
}
