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

// AddCall stores c, which has its id.
func (tx *Tx) AddCall(c Call) { tx.insert("calls", c) }

// SaveCall stores changes to c.
func (tx *Tx) SaveCall(c Call) { tx.update("calls", c.ID, c) }

// Call returns a call that must exist.
func (tx *Tx) Call(id string) Call { return must[Call](tx, callByID, id) }

// FindCall looks up an id from outside.
func (tx *Tx) FindCall(id string) (Call, bool) { return one[Call](tx, callByID, id) }

// CallsOfStep returns a step's calls in order.
func (tx *Tx) CallsOfStep(agent string, step int) []Call {
	return all[Call](tx, `SELECT $columns FROM calls WHERE agent = ? AND step = ? ORDER BY seq`, agent, step)
}

// UnfinishedCalls returns an agent's unfinished calls in order, without its chores.
func (tx *Tx) UnfinishedCalls(agent string) []Call {
	return slices.DeleteFunc(tx.unfinished(agent), Call.IsChore)
}

// UnfinishedChores returns the others.
func (tx *Tx) UnfinishedChores(agent string) []Call {
	return slices.DeleteFunc(tx.unfinished(agent), func(c Call) bool { return !c.IsChore() })
}

func (tx *Tx) unfinished(agent string) []Call {
	return all[Call](tx, `SELECT $columns FROM calls WHERE agent = ? AND state <> 'done' ORDER BY seq`, agent)
}

// LastJobs returns a task's last calls to machines and services, newest first.
func (tx *Tx) LastJobs(task string, limit int) []Call {
	return all[Call](tx, `SELECT $columns FROM calls WHERE agent = ? AND outcome || machine <> '' ORDER BY seq DESC LIMIT ?`, task, limit)
}

// ResultsAfter returns the tool results of an agent's steps after the nth, in order.
func (tx *Tx) ResultsAfter(agent string, n int) []Result {
	return all[Result](tx, `SELECT step, ref, told FROM calls WHERE agent = ? AND step > ? ORDER BY step, seq`, agent, n)
}
