package store

import "slices"

// CallState is how far a tool call has come.
type CallState string

// A call that only touches the store is Finished from the start. Any other is
// Queued, then Starting once its machine has confirmed it. From there it is
// Finished, Running as a job, or Asking its machine's owner, who may queue it again.
const (
	Queued   CallState = "queued"
	Starting CallState = "starting"
	Asking   CallState = "asking"
	Running  CallState = "running"
	Finished CallState = "done"
)

// Call is one use of a tool.
type Call struct {
	Seq   int64  `db:"seq"`
	ID    string `db:"id"`
	Agent string `db:"agent"`
	Step  int    `db:"step"`
	// Ref is the model's id for the call.
	Ref     string    `db:"ref"`
	Tool    string    `db:"tool"`
	Machine string    `db:"machine"`
	State   CallState `db:"state"`
	// Round counts the times that it was queued again.
	Round int `db:"round"`
	// Service is set while the server has its own part to do, before any machine's.
	Service  bool `db:"service"`
	Stopping bool `db:"stopping"`
	// Overtaken is set if a person paused the work after this was sent. It may go on, but not begin.
	Overtaken bool   `db:"overtaken"`
	Failed    bool   `db:"failed"`
	Outcome   string `db:"outcome"`
	At        Time   `db:"at"`
	// Approved is the action that the machine's owner agreed to.
	Approved string `db:"approved"`
	Args     string `db:"args"`
	// Told is the tool result in the transcript. If the call finishes after it is
	// set, the outcome comes as mail.
	Told string `db:"told"`
	// Guide is a repository's word on how to work in the folder GuideFor.
	Guide    string `db:"guide"`
	GuideFor string `db:"guide_for"`
	Output   string `db:"output"`
}

// ChoreRef is the Ref of a chore: a call about a task's folder that the server or a person makes.
const ChoreRef = "chore"

// IsChore reports whether a call is one.
func (c Call) IsChore() bool { return c.Step == 0 && c.Ref == ChoreRef }

// Result is what a transcript needs of a call.
type Result struct {
	Step int    `db:"step"`
	Ref  string `db:"ref"`
	Told string `db:"told"`
}

const callByID = `SELECT $columns FROM calls WHERE id = ?`

// Calls reads and writes calls.
type Calls struct{ tx *Tx }

// Add stores c, which has its id.
func (g Calls) Add(c Call) { g.tx.ownedBy(c.Agent).insert("calls", c) }

// Save stores changes to c.
func (g Calls) Save(c Call) { g.tx.ownedBy(c.Agent).update("calls", c.ID, c) }

// Get returns a call that must exist.
func (g Calls) Get(id string) Call { return must[Call](g.tx, callByID, id) }

// Find looks up an id from outside.
func (g Calls) Find(id string) (Call, bool) { return one[Call](g.tx, callByID, id) }

// OfStep returns a step's calls in order.
func (g Calls) OfStep(agent string, step int) []Call {
	return all[Call](g.tx, `SELECT $columns FROM calls WHERE agent = ? AND step = ? ORDER BY seq`, agent, step)
}

// Unfinished returns an agent's unfinished calls in order, without its chores.
func (g Calls) Unfinished(agent string) []Call {
	return slices.DeleteFunc(g.unfinished(agent), Call.IsChore)
}

// UnfinishedChores returns the others.
func (g Calls) UnfinishedChores(agent string) []Call {
	return slices.DeleteFunc(g.unfinished(agent), func(c Call) bool { return !c.IsChore() })
}

func (g Calls) unfinished(agent string) []Call {
	return keptAll[Call](g.tx, "calls",
		`SELECT $columns FROM calls WHERE agent = ? AND state <> 'done' ORDER BY seq`, agent)
}

// LastJobs returns a task's last calls to machines and services, newest first.
func (g Calls) LastJobs(task string, limit int) []Call {
	return all[Call](g.tx, `SELECT $columns FROM calls WHERE agent = ? AND outcome || machine <> '' ORDER BY seq `+
		`DESC LIMIT ?`, task, limit)
}

// ResultsAfter returns the tool results of an agent's steps after the nth, in order.
func (g Calls) ResultsAfter(agent string, n int) []Result {
	return all[Result](g.tx, `SELECT step, ref, told FROM calls WHERE agent = ? AND step > ? ORDER BY step, seq`,
		agent, n)
}

// On returns the unfinished calls to a machine, in order.
func (g Calls) On(name string) []Call {
	return all[Call](g.tx, `SELECT $columns FROM calls WHERE state <> 'done' AND machine = ? ORDER BY seq`, name)
}

// OnMachinesOf returns the unfinished calls to a person's machines, in order.
func (g Calls) OnMachinesOf(owner string) []Call {
	return all[Call](g.tx, `SELECT $columns FROM calls WHERE state <> 'done' `+
		`AND machine IN (SELECT id FROM machines WHERE owner = ?) ORDER BY seq`, owner)
}

// LastSteps returns the numbers of an agent's last steps that made a call, newest first.
func (g Calls) LastSteps(agent string, limit int) []int {
	return all[int](g.tx, `SELECT DISTINCT step FROM calls WHERE agent = ? AND step > 0 ORDER BY step DESC LIMIT ?`,
		agent, limit)
}

// LastSuccess returns an agent's last call of a tool that went well.
func (g Calls) LastSuccess(agent, tool string) (Call, bool) {
	return one[Call](g.tx, `SELECT $columns FROM calls WHERE agent = ? AND tool = ? AND outcome = 'ok' ORDER BY seq `+
		`DESC LIMIT 1`, agent, tool)
}

// CutResults returns the ids and results of an agent's uses of a tool that were shown only in part.
func (g Calls) CutResults(agent, tool string) []Call {
	return all[Call](g.tx, `SELECT id, told FROM calls WHERE agent = ? AND tool = ? AND told LIKE '%"more":%'`,
		agent, tool)
}

// WasShown reports whether any result of an agent's, or of its principal's, has some text, which holds no wildcard.
func (g Calls) WasShown(agent, principal, text string) bool {
	pattern := "%" + text + "%"
	_, found := one[Call](g.tx, `SELECT id FROM calls WHERE agent IN (?, ?) AND (output LIKE ? OR told LIKE ?) LIMIT 1`,
		agent, principal, pattern, pattern)
	return found
}

// DropExtras removes a call's picture and guide.
func (g Calls) DropExtras(call string) {
	g.tx.exec(`DELETE FROM pictures WHERE call_id = ?`, call)
	g.tx.exec(`UPDATE calls SET guide = '' WHERE id = ?`, call)
}
