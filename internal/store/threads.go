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

// PersonAudience is the audience of what one person says to the agent alone, wherever they say it.
func PersonAudience(person string) string { return "person:" + person }

// RoomAudience is the audience of a private channel.
func RoomAudience(source, place string) string { return source + ":" + place }

// Key is the natural key of the post that opens the thread.
func (t Thread) Key() string { return t.Source + "/" + t.Place + "/" + t.Ref }

// IsChat reports whether people expect short messages there.
func (t Thread) IsChat() bool { return t.Medium != Forge && t.Source != Email }

const threadByID = `SELECT $columns FROM threads WHERE id = ?`

// Thread returns a thread that must exist.
func (tx *Tx) Thread(id string) Thread { return must[Thread](tx, threadByID, id) }

// FindThread looks up an id from outside.
func (tx *Tx) FindThread(id string) (Thread, bool) { return one[Thread](tx, threadByID, id) }

// ThreadAt looks a thread up by its source's name for it.
func (tx *Tx) ThreadAt(source, place, ref string) (Thread, bool) {
	return one[Thread](tx, `SELECT $columns FROM threads WHERE source = ? AND place = ? AND ref = ?`, source, place, ref)
}

// EnsureThread returns the stored thread at t's address, adding t if there is none.
func (tx *Tx) EnsureThread(t Thread) Thread {
	if known, found := tx.ThreadAt(t.Source, t.Place, t.Ref); found {
		return known
	}
	return tx.AddThread(t)
}

// AddThread stores t under a new id.
func (tx *Tx) AddThread(t Thread) Thread {
	t.ID, t.Medium = NewID(ThreadPrefix), tx.ServiceOf(t.Source).Medium
	tx.insert("threads", t)
	return t
}

// ThreadsBefore returns the threads of t's place whose Ref sorts just before t's, the nearest first.
func (tx *Tx) ThreadsBefore(t Thread, limit int) []Thread {
	return all[Thread](tx, `SELECT $columns FROM threads WHERE source = ? AND place = ? AND ref < ? ORDER BY ref DESC LIMIT ?`,
		t.Source, t.Place, t.Ref, limit)
}

// SetAudience corrects who may see a thread.
func (tx *Tx) SetAudience(thread, audience string) {
	tx.exec(`UPDATE threads SET audience = ? WHERE id = ?`, audience, thread)
}

// Engage records that the agent takes part in a thread.
func (tx *Tx) Engage(thread string) {
	tx.exec(`UPDATE threads SET engaged = TRUE WHERE id = ? AND NOT engaged`, thread)
}

// Subscribe makes a task hear a thread for as long as the task is active.
func (tx *Tx) Subscribe(task, thread string) {
	tx.exec(`INSERT INTO subscriptions (thread, task) VALUES (?, ?) ON CONFLICT DO NOTHING`, thread, task)
	if !tx.Task(task).Speculative {
		tx.Engage(thread)
	}
}

// Unsubscribe undoes Subscribe.
func (tx *Tx) Unsubscribe(task, thread string) {
	tx.exec(`DELETE FROM subscriptions WHERE thread = ? AND task = ?`, thread, task)
}

// TasksOf returns the tasks that subscribed to a thread, ended ones too, oldest first.
func (tx *Tx) TasksOf(thread string) []Task {
	return all[Task](tx, `SELECT t.$columns FROM subscriptions s JOIN tasks t ON t.id = s.task WHERE s.thread = ? ORDER BY t.seq`, thread)
}

// ThreadsOf returns the threads that a task subscribed to.
func (tx *Tx) ThreadsOf(task string) []Thread {
	return all[Thread](tx, `SELECT t.$columns FROM subscriptions s JOIN threads t ON t.id = s.thread WHERE s.task = ? ORDER BY t.seq`, task)
}

// FollowedThreads returns the threads of a place that active tasks follow.
func (tx *Tx) FollowedThreads(source, place string) []Thread {
	return all[Thread](tx, `SELECT DISTINCT h.$columns FROM tasks t CROSS JOIN subscriptions s CROSS JOIN threads h
		WHERE t.status = 'active' AND s.task = t.id AND h.id = s.thread AND h.source = ? AND h.place = ?`, source, place)
}
