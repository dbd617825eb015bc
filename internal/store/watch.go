package store

// stepsSince is true of a task t that has begun a step since a moment.
const stepsSince = `EXISTS (SELECT 1 FROM steps s WHERE s.agent = t.id AND s.n >= a.step AND s.at >= ?)`

// OverdueTasks returns the tasks that have something for their model, and have begun no step since a moment.
func (tx *Tx) OverdueTasks(since Time, limit int) []string {
	return all[string](tx, `SELECT t.id FROM tasks t CROSS JOIN agents a
		WHERE t.status = 'active' AND a.id = t.id AND t.paused_by = '' AND a.over_budget = '' AND a.parked_until < ?
		AND (a.seal <> ''
			OR EXISTS (SELECT 1 FROM mail m WHERE m.agent = t.id AND m.step = 0 AND m.urgency > 0)
			OR (a.turn_steps > 0 AND NOT EXISTS (SELECT 1 FROM calls c WHERE c.agent = t.id AND c.state <> 'done')))
		AND NOT `+stepsSince+` ORDER BY t.seq LIMIT ?`, since, since, limit)
}

// ActiveTasksAfter returns a page of the active tasks after a Seq, oldest first.
func (tx *Tx) ActiveTasksAfter(after int64, limit int) []Task {
	return all[Task](tx, `SELECT $columns FROM tasks WHERE status = 'active' AND seq > ? ORDER BY seq LIMIT ?`, after, limit)
}

// BusyTasks returns the tasks, begun before a moment, that have taken some steps since their
// progress was judged and at least one since another moment. The busiest come first.
func (tx *Tx) BusyTasks(begunBefore, since Time, steps, limit int) []Task {
	return all[Task](tx, `SELECT t.$columns FROM tasks t CROSS JOIN agents a
		WHERE t.status = 'active' AND a.id = t.id AND t.at < ? AND a.step - a.judged >= ? AND `+stepsSince+`
		ORDER BY a.step - a.judged DESC LIMIT ?`, begunBefore, steps, since, limit)
}

// Instructions returns the last things that people or the Router have told a task and that it has read, newest first.
func (tx *Tx) Instructions(task string, limit int) []Mail {
	return all[Mail](tx, `SELECT $columns FROM mail WHERE agent = ? AND step > 0 AND kind IN ('trigger', 'steer') AND NOT aside
		ORDER BY seq DESC LIMIT ?`, task, limit)
}

// FailingAgents returns the agents whose last try at a step failed.
func (tx *Tx) FailingAgents() []Agent {
	return all[Agent](tx, `SELECT $columns FROM agents WHERE parks > 0 ORDER BY seq`)
}

// WaitingPosts returns the first pending post of each thread, oldest first.
func (tx *Tx) WaitingPosts(limit int) []Post {
	return all[Post](tx, `SELECT $columns FROM posts WHERE seq IN (SELECT MIN(seq) FROM posts WHERE state = 'pending' GROUP BY thread)
		ORDER BY seq LIMIT ?`, limit)
}

// ThreadsWithPosts returns the threads of a place that have a pending post.
func (tx *Tx) ThreadsWithPosts(source, place string) []string {
	return all[string](tx, `SELECT DISTINCT p.thread FROM posts p CROSS JOIN threads t
		WHERE p.state = 'pending' AND t.id = p.thread AND t.source = ? AND t.place = ?`, source, place)
}

// RefusedPosts returns the posts, made since a moment and outside one place, that were set aside and have no incident.
// One that was never tried, such as a draft that its owner discarded, was not refused.
func (tx *Tx) RefusedPosts(since Time, except Thread, limit int) []Post {
	return all[Post](tx, `SELECT p.$columns FROM posts p CROSS JOIN threads t
		WHERE p.state = 'set aside' AND p.attempts > 0 AND p.at > ? AND p.kind <> 'reaction' AND t.id = p.thread AND (t.source <> ? OR t.place <> ?)
		AND NOT EXISTS (SELECT 1 FROM incidents i WHERE i.subject = p.id) ORDER BY p.at LIMIT ?`, since, except.Source, except.Place, limit)
}

// OldestHeld returns the event that has been held for longest.
func (tx *Tx) OldestHeld() (Held, bool) {
	return one[Held](tx, `SELECT $columns FROM held ORDER BY seq LIMIT 1`)
}

// OverdueReminders returns the reminders that were due before a moment and have not fired.
func (tx *Tx) OverdueReminders(before Time, limit int) []string {
	return all[string](tx, `SELECT id FROM schedules WHERE active AND cron = '' AND due < ? ORDER BY seq LIMIT ?`, before, limit)
}

// Places returns the newest thread of each place of a source that a message has come from, newest first.
func (tx *Tx) Places(source string, limit int) []Thread {
	return all[Thread](tx, `SELECT $columns FROM threads WHERE seq IN (SELECT MAX(seq) FROM threads WHERE source = ? AND ref <> '' GROUP BY place)
		ORDER BY seq DESC LIMIT ?`, source, limit)
}
