package store

// The server's own sources of threads. Each Service is another.
const (
	API      = "api"
	Email    = "mail"
	Calendar = "calendar"
	Generic  = "generic"
)

// Thread is one conversation outside.
type Thread struct {
	Seq    int64  `db:"seq"`
	ID     string `db:"id"`
	Source string `db:"source"`
	// Medium is its source's, and is set when it is stored.
	Medium Medium `db:"medium"`
	// Place and Ref name the thread in its source, such as a channel and a timestamp.
	Place string `db:"place"`
	Ref   string `db:"ref"`
	// Audience names the private place that it belongs to, or is empty for the whole team.
	Audience string `db:"audience"`
	// Engaged is set once the agent takes part, after which replies need no mention.
	Engaged bool `db:"engaged"`
}

// Key is the natural key of the post that opens the thread.
func (t Thread) Key() string { return t.Source + "/" + t.Place + "/" + t.Ref }

// IsChat reports whether people expect short messages there.
func (t Thread) IsChat() bool { return t.Medium != Forge && t.Source != Email }

// Threads reads and writes threads.
type Threads struct{ tx *Tx }

// Get returns a thread that must exist.
func (g Threads) Get(id string) Thread {
	t, found := g.Find(id)
	g.tx.require(found, "threads", id)
	return t
}

// Find looks up an id from outside.
func (g Threads) Find(id string) (Thread, bool) { return keptByID[Thread](g.tx, "threads", id) }

// At looks a thread up by its source's name for it.
func (g Threads) At(source, place, ref string) (Thread, bool) {
	return one[Thread](g.tx, `SELECT $columns FROM threads WHERE source = ? AND place = ? AND ref = ?`,
		source, place, ref)
}

// Ensure returns the stored thread at t's address, adding t if there is none.
func (g Threads) Ensure(t Thread) Thread {
	if known, found := g.At(t.Source, t.Place, t.Ref); found {
		return known
	}
	return g.Add(t)
}

// Add stores t under a new id.
func (g Threads) Add(t Thread) Thread {
	t.ID, t.Medium = NewID(ThreadPrefix), g.tx.Services.Of(t.Source).Medium
	g.tx.ofAudience(t.Audience).insert("threads", t)
	return t
}

// SetAudience changes who may see the threads of a place, and reports whether that changed any.
func (g Threads) SetAudience(source, place, audience string) bool {
	return len(all[string](g.tx, `UPDATE threads SET audience = ? WHERE source = ? AND place = ? AND audience <> ?
RETURNING id`, audience, source, place, audience)) > 0
}

// Engage records that the agent takes part in a thread.
func (g Threads) Engage(thread string) {
	if !g.Get(thread).Engaged {
		g.tx.of(thread).exec(`UPDATE threads SET engaged = TRUE WHERE id = ?`, thread)
	}
}

// Subscribe makes a task hear a thread for as long as the task is active.
func (g Threads) Subscribe(task, thread string) {
	g.tx.of(thread).exec(`INSERT INTO subscriptions (thread, task) VALUES (?, ?) ON CONFLICT DO NOTHING`, thread, task)
	if !g.tx.Tasks.Get(task).Speculative {
		g.Engage(thread)
	}
}

// Unsubscribe undoes Subscribe.
func (g Threads) Unsubscribe(task, thread string) {
	g.tx.exec(`DELETE FROM subscriptions WHERE thread = ? AND task = ?`, thread, task)
}

// Of returns the threads that a task subscribed to.
func (g Threads) Of(task string) []Thread {
	return all[Thread](g.tx, `SELECT t.$columns FROM subscriptions s JOIN threads t ON t.id = s.thread WHERE s.task `+
		`= ? ORDER BY t.seq`, task)
}

// Followed returns the threads of a place that active tasks follow.
func (g Threads) Followed(source, place string) []Thread {
	return all[Thread](g.tx, `SELECT DISTINCT h.$columns FROM tasks t CROSS JOIN subscriptions s CROSS JOIN threads h
		WHERE t.status = 'active' AND s.task = t.id AND h.id = s.thread AND h.source = ? AND h.place = ?`,
		source, place)
}

// WithPosts returns the threads of a place that have a pending post.
func (g Threads) WithPosts(source, place string) []string {
	return all[string](g.tx, `SELECT DISTINCT p.thread FROM posts p CROSS JOIN threads t
		WHERE p.state = 'pending' AND t.id = p.thread AND t.source = ? AND t.place = ?`, source, place)
}

// Places returns the newest thread of each place of a source that a message has come from, newest first.
func (g Threads) Places(source string, limit int) []Thread {
	return all[Thread](g.tx,
		`SELECT $columns FROM threads WHERE seq IN (SELECT MAX(seq) FROM threads
		WHERE source = ? AND ref <> '' GROUP BY place)
		ORDER BY seq DESC LIMIT ?`, source, limit)
}
