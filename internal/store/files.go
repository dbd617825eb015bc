package store

const filePrefix = "file_"

// KeptFile is one that came with a Trigger, or one that a Task hands back. Its content is read apart.
type KeptFile struct {
	ID      string `db:"id"`
	Trigger string `db:"trigger_id"`
	Task    string `db:"task"`
	// Report is the task's next, once there is one.
	Report string `db:"report"`
	Name   string `db:"name"`
	Size   int    `db:"size"`
}

// Files reads and writes attachments.
type Files struct{ tx *Tx }

// Put stores a file, in place of any with its name in the same message or coming report.
func (g Files) Put(f KeptFile, data []byte) {
	g.tx.exec(`DELETE FROM files WHERE trigger_id = ? AND task = ? AND report = '' AND name = ?`,
		f.Trigger, f.Task, f.Name)
	g.tx.exec(`INSERT INTO files (id, trigger_id, task, report, name, size, at, data) VALUES (?, ?, ?, '', ?, ?, ?, ?)`,
		NewID(filePrefix), f.Trigger, f.Task, f.Name, len(data), g.tx.Now, data)
}

// Find looks up an id from outside.
func (g Files) Find(id string) (KeptFile, bool) {
	return one[KeptFile](g.tx, `SELECT $columns FROM files WHERE id = ?`, id)
}

// Data returns a file's content, if it is still kept.
func (g Files) Data(id string) ([]byte, bool) {
	return one[[]byte](g.tx, `SELECT data FROM files WHERE id = ?`, id)
}

// Of returns the files that came with a message.
func (g Files) Of(trigger string) []KeptFile {
	return all[KeptFile](g.tx, `SELECT $columns FROM files WHERE trigger_id = ? AND task = '' ORDER BY seq`, trigger)
}

// Reported returns the files that go with a task's report or, given none, that wait for its next.
func (g Files) Reported(task, report string) []KeptFile {
	return all[KeptFile](g.tx,
		`SELECT $columns FROM files WHERE trigger_id = '' AND task = ? AND report = ? ORDER BY seq`, task, report)
}

// Drop removes the files that came with a message.
func (g Files) Drop(trigger string) {
	g.tx.of(trigger).exec(`DELETE FROM files WHERE trigger_id = ? AND task = ''`, trigger)
}

// join gives a new report the files that waited for it.
func (g Files) join(r Report) {
	g.tx.of(r.Task).exec(`UPDATE files SET report = ? WHERE trigger_id = '' AND task = ? AND report = ''`,
		r.ID, r.Task)
}
