package store

import (
	"encoding/json"
	"slices"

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
	// Audience is who may see it, and never changes. Router is the one that starts its workflow.
	Audience string `db:"audience"`
	Router   string `db:"router"`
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
	// Granted is all that it may use, if it works for a peer.
	Granted JSON[config.Grant] `db:"granted"`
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
func (t Task) Confined() bool { return t.Speculative || t.Rule.V.Name != "" || t.Peer() != "" }

// Requester is who asked for the task.
func (t Task) Requester() string { return first(t.People) }

func first(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return list[0]
}

// Tasks reads and writes tasks.
type Tasks struct{ tx *Tx }

// Add stores t as an active task that has yet to start. Its audience is its parent's, or else its thread's.
func (g Tasks) Add(t Task) Task {
	t.ID, t.Status, t.Wanted, t.Owes, t.At = NewID(TaskPrefix), Active, 1, true, g.tx.Now
	if parent, found := g.Find(t.Parent); found {
		t.Audience, t.Router = parent.Audience, parent.Router
	} else {
		thread, _ := g.tx.Threads.Find(t.Thread())
		t.Audience, t.Router = thread.Audience, g.tx.Agents.BeginRouter(thread)
	}
	g.tx.ofAudience(t.Audience).insert("agents", Agent{ID: t.ID})
	g.tx.ofAudience(t.Audience).insert("tasks", t)
	g.tx.Index.add(t.ID, true, t.Thread(), t.Title+"\n"+t.Brief, t.People...)
	return t
}

// Save stores changes to t.
func (g Tasks) Save(t Task) { g.tx.ownedBy(t.ID).update("tasks", t.ID, t) }

// Get returns a task that must exist.
func (g Tasks) Get(id string) Task {
	t, found := g.Find(id)
	g.tx.require(found, "tasks", id)
	return t
}

// Find looks up an id from outside.
func (g Tasks) Find(id string) (Task, bool) {
	t, found := keptByID[Task](g.tx, "tasks", id)
	t.Askers, t.People, t.Heard = slices.Clone(t.Askers), slices.Clone(t.People), slices.Clone(t.Heard)
	return t, found
}

// Page returns a page of the tasks before a Seq, newest first.
func (g Tasks) Page(before int64, limit int) []Task {
	return all[Task](g.tx, `SELECT $columns FROM tasks WHERE seq < ? ORDER BY seq DESC LIMIT ?`, before, limit)
}

// Active returns the active tasks, newest first.
func (g Tasks) Active(limit int) []Task {
	return all[Task](g.tx, `SELECT $columns FROM tasks WHERE status = 'active' ORDER BY seq DESC LIMIT ?`, limit)
}

// ToStart returns the tasks that lack a workflow and are an agent's to start,
// oldest first. The Router takes the subagents of a task that has ended.
func (g Tasks) ToStart(agent string, limit int) []Task {
	return all[Task](g.tx, `SELECT $columns FROM tasks t WHERE wanted > started
		AND COALESCE((SELECT p.id FROM tasks p WHERE t.parent <> '' AND p.id = t.parent AND p.status = 'active'),
		t.router) = ? ORDER BY seq LIMIT ?`, agent, limit)
}

// Subagents returns the tasks that work for a task, oldest first.
func (g Tasks) Subagents(parent string) []Task {
	return all[Task](g.tx, `SELECT $columns FROM tasks WHERE parent = ? AND parent <> '' ORDER BY seq`, parent)
}

// Principal returns a subagent's parent, or any other task itself.
func (g Tasks) Principal(t Task) Task {
	if t.Parent == "" {
		return t
	}
	return g.Get(t.Parent)
}

// MarkStarted records that a task had a workflow after its Wanted reached wanted.
func (g Tasks) MarkStarted(task string, wanted int) {
	g.tx.ownedBy(task).exec(`UPDATE tasks SET started = ? WHERE id = ? AND started < ?`, wanted, task, wanted)
}

// stepsSince is true of a task t that has begun a step since a moment.
const stepsSince = `EXISTS (SELECT 1 FROM steps s WHERE s.agent = t.id AND s.n >= a.step AND s.at >= ?)`

// ActiveOf returns the newest active tasks that a person has instructed, without subagents.
func (g Tasks) ActiveOf(person string, limit int) []Task {
	return all[Task](g.tx,
		`SELECT $columns FROM tasks WHERE status = 'active' AND parent = '' AND REPLACE(people, ?, '') <> people
		ORDER BY seq DESC LIMIT ?`, `"`+person+`"`, limit)
}

// ActiveAfter returns a page of the active tasks after a Seq, oldest first.
func (g Tasks) ActiveAfter(after int64, limit int) []Task {
	return all[Task](g.tx, `SELECT $columns FROM tasks WHERE status = 'active' AND seq > ? ORDER BY seq LIMIT ?`,
		after, limit)
}

// In returns the tasks that subscribed to a thread, ended ones too, oldest first.
func (g Tasks) In(thread string) []Task {
	return all[Task](g.tx, `SELECT t.$columns FROM subscriptions s JOIN tasks t ON t.id = s.task WHERE s.thread = ? `+
		`ORDER BY t.seq`, thread)
}

// Overdue returns the tasks that have something for their model, and have begun no step since a moment.
func (g Tasks) Overdue(since Time, limit int) []string {
	return all[string](g.tx, `SELECT t.id FROM tasks t CROSS JOIN agents a
		WHERE t.status = 'active' AND a.id = t.id AND t.paused_by = '' AND a.over_budget = '' AND a.parked_until < ?
		AND (a.seal <> ''
			OR EXISTS (SELECT 1 FROM mail m WHERE m.agent = t.id AND m.step = 0 AND m.urgency > 0)
			OR (a.turn_steps > 0 AND NOT EXISTS (SELECT 1 FROM calls c WHERE c.agent = t.id AND c.state <> 'done')))
		AND NOT `+stepsSince+` ORDER BY t.seq LIMIT ?`, since, since, limit)
}

// Busy returns the tasks, begun before a moment, that have taken some steps since their
// progress was judged and at least one since another moment. The busiest come first.
func (g Tasks) Busy(begunBefore, since Time, steps, limit int) []Task {
	return all[Task](g.tx, `SELECT t.$columns FROM tasks t CROSS JOIN agents a
		WHERE t.status = 'active' AND a.id = t.id AND t.at < ? AND a.step - a.judged >= ? AND `+stepsSince+`
		ORDER BY a.step - a.judged DESC LIMIT ?`, begunBefore, steps, since, limit)
}

// BehindAtLeast reports whether a task's requester has n older tasks that are active.
func (g Tasks) BehindAtLeast(t Task, n int) bool {
	requester, _ := json.Marshal(t.Requester())
	start := "[" + string(requester)
	_, found := one[int](g.tx, `SELECT 1 FROM tasks WHERE status = 'active' AND seq < ?
		AND SUBSTR(people, 1, LENGTH(CAST(? AS TEXT))) = ? LIMIT 1 OFFSET ?`, t.Seq, start, start, n-1)
	return found
}
