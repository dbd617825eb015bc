package store

import (
	"superagent/internal/config"
	"superagent/internal/machine"
)

// Status is where a task stands, or what a report says of it.
type Status string

// A task is Active until it ends as one of the next four. The last two are for reports only.
const (
	Active    Status = "active"
	Done      Status = "done"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
	Discarded Status = "discarded"
	Progress  Status = "progress"
	Question  Status = "question"
)

// Task is one piece of work. Its id is also its agent's and its workflow's.
type Task struct {
	Seq    int64  `db:"seq"`
	ID     string `db:"id"`
	Title  string `db:"title"`
	Status Status `db:"status"`
	// Askers are the threads that are owed its result.
	Askers List[string] `db:"askers"`
	// People are all who have instructed it, the requester first.
	People  List[string] `db:"people"`
	Machine string       `db:"machine"`
	// Folder is where it works on that machine.
	Folder string `db:"folder"`
	// Asking is set while its question has no answer.
	Asking bool `db:"asking"`
	// The Router starts the task's workflow whenever Wanted is ahead of Started.
	Wanted  int `db:"wanted"`
	Started int `db:"started"`
	// Parent is the task that a subagent works for.
	Parent string `db:"parent"`
	// Heard are other threads that have instructed it since its last result, and so get the next.
	Heard List[string] `db:"heard"`
	// Speculative is set for as long as it must leave no outward trace.
	Speculative bool `db:"speculative"`
	// Rule is the one that started it, as that then stood. It has no name if a person asked.
	Rule     JSON[config.Rule] `db:"rule"`
	PausedBy string            `db:"paused_by"`
	// Owes is set while someone waits for a result.
	Owes   bool                 `db:"owes"`
	Git    JSON[machine.Git]    `db:"git"`
	Pushed JSON[machine.Pushed] `db:"pushed"`
	At     Time                 `db:"at"`
	Brief  string               `db:"brief"`
}

// Thread is where the task's questions and notices go.
func (t Task) Thread() string { return first(t.Askers) }

// Confined reports whether it works with no person's authority.
func (t Task) Confined() bool { return t.Speculative || t.Rule.V.Name != "" }

// Requester is who asked for the task.
func (t Task) Requester() string { return first(t.People) }

func first(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return list[0]
}

// Report is a task's word to the Router.
type Report struct {
	Seq    int64  `db:"seq"`
	ID     string `db:"id"`
	Task   string `db:"task"`
	Status Status `db:"status"`
	At     Time   `db:"at"`
	Text   string `db:"text"`
}

const (
	taskByID   = `SELECT $columns FROM tasks WHERE id = ?`
	reportByID = `SELECT $columns FROM reports WHERE id = ?`
)

// AddTask stores t as an active task that the Router has yet to start.
func (tx *Tx) AddTask(t Task) Task {
	t.ID, t.Status, t.Wanted, t.Owes, t.At = NewID(TaskPrefix), Active, 1, true, tx.Now
	tx.insert("agents", Agent{ID: t.ID})
	tx.insert("tasks", t)
	tx.index(t.ID, true, t.Thread(), t.Title+"\n"+t.Brief, t.People...)
	return t
}

// SaveTask stores changes to t.
func (tx *Tx) SaveTask(t Task) { tx.update("tasks", t.ID, t) }

// Task returns a task that must exist.
func (tx *Tx) Task(id string) Task { return must[Task](tx, taskByID, id) }

// FindTask looks up an id from outside.
func (tx *Tx) FindTask(id string) (Task, bool) { return one[Task](tx, taskByID, id) }

// Tasks returns a page of the tasks before a Seq, newest first.
func (tx *Tx) Tasks(before int64, limit int) []Task {
	return all[Task](tx, `SELECT $columns FROM tasks WHERE seq < ? ORDER BY seq DESC LIMIT ?`, before, limit)
}

// ActiveTasks returns the active tasks, newest first.
func (tx *Tx) ActiveTasks(limit int) []Task {
	return all[Task](tx, `SELECT $columns FROM tasks WHERE status = 'active' ORDER BY seq DESC LIMIT ?`, limit)
}

// TasksToStart returns the tasks that lack a workflow and are an agent's to start,
// oldest first. The Router takes the subagents of a task that has ended.
func (tx *Tx) TasksToStart(agent string, limit int) []Task {
	return all[Task](tx, `SELECT $columns FROM tasks t WHERE wanted > started
		AND COALESCE((SELECT p.id FROM tasks p WHERE p.id = t.parent AND p.status = 'active'), 'router') = ?
		ORDER BY seq LIMIT ?`, agent, limit)
}

// Subagents returns the tasks that work for a task, oldest first.
func (tx *Tx) Subagents(parent string) []Task {
	return all[Task](tx, `SELECT $columns FROM tasks WHERE parent = ? AND parent <> '' ORDER BY seq`, parent)
}

// Principal returns a subagent's parent, or any other task itself.
func (tx *Tx) Principal(t Task) Task {
	if t.Parent == "" {
		return t
	}
	return tx.Task(t.Parent)
}

// MarkStarted records that a task had a workflow after its Wanted reached wanted.
func (tx *Tx) MarkStarted(task string, wanted int) {
	tx.exec(`UPDATE tasks SET started = ? WHERE id = ? AND started < ?`, wanted, task, wanted)
}

// AddReport stores r under a new id.
func (tx *Tx) AddReport(r Report) Report {
	r.ID, r.At = NewID(ReportPrefix), tx.Now
	tx.insert("reports", r)
	task := tx.Task(r.Task)
	tx.index(r.ID, true, task.Thread(), task.Title+"\n"+r.Text, task.People...)
	return r
}

// Report returns a report that must exist.
func (tx *Tx) Report(id string) Report { return must[Report](tx, reportByID, id) }

// FindReport looks up an id from outside.
func (tx *Tx) FindReport(id string) (Report, bool) { return one[Report](tx, reportByID, id) }

// Reports returns a task's last reports, newest first.
func (tx *Tx) Reports(task string, limit int) []Report {
	return all[Report](tx, `SELECT $columns FROM reports WHERE task = ? ORDER BY seq DESC LIMIT ?`, task, limit)
}
