package store

import (
	"slices"
	"strings"
)

// Role says which prompt, tools and budgets an agent has.
type Role string

// The roles.
const (
	RouterRole   Role = "router"
	TaskRole     Role = "task"
	WatchdogRole Role = "watchdog"
)

// RoleOf returns the role of the agent with an id.
func RoleOf(agent string) Role {
	if strings.HasPrefix(agent, TaskPrefix) {
		return TaskRole
	}
	role, _, _ := strings.Cut(agent, "/")
	return Role(role)
}

// Agent is where a Router or a task stands in its loop.
type Agent struct {
	Seq int64  `db:"seq"`
	ID  string `db:"id"`
	// Step is the number of the last committed step.
	Step int `db:"step"`
	// Seal names the frozen input of the next step. Only an attempt that holds it may commit.
	Seal string `db:"seal"`
	// Turn counts finished turns. TurnSteps is above zero while tool results await reading.
	Turn      int `db:"turn"`
	TurnSteps int `db:"turn_steps"`
	// Batch, when above zero, narrows the next batch after a provider refused a wider one.
	Batch int `db:"batch"`
	// Nudged is set when a task has been reminded for falling silent.
	Nudged bool `db:"nudged"`
	// Parks counts the times that it was parked since its last step.
	Parks       int    `db:"parks"`
	ParkedUntil Time   `db:"parked_until"`
	ParkCause   string `db:"park_cause"`
	// Wasted counts the model calls since its last step that failed and still cost something.
	Wasted int `db:"wasted"`
	// Compacted is the last step that a summary stands in for.
	Compacted int `db:"compacted"`
	// OverBudget is the account whose limit stops it, until that is raised or HeldUntil comes.
	OverBudget string `db:"over_budget"`
	HeldUntil  Time   `db:"held_until"`
	// LastCalls are digests of its last two answers' calls. Repeats counts the answers in a row that matched
	// the older, and are not known to have had another result.
	LastCalls List[string] `db:"last_calls"`
	Repeats   int          `db:"repeats"`
	// Answered is the Seq of the last report that it had made when it last read an instruction.
	Answered int64 `db:"answered"`
	// Behind is set from a pause until it has asked for a diff of what a person may have changed meanwhile.
	Behind bool `db:"behind"`
	// Judged is the step at which the Watchdog last judged its progress. Afresh has its next step begin from a summary.
	Judged int  `db:"judged"`
	Afresh bool `db:"afresh"`
}

// Parked says that the agent's last try at a step failed.
func (a Agent) Parked() bool { return a.Parks > 0 }

// Agents reads and writes agents.
type Agents struct{ tx *Tx }

// Get returns an agent that must exist.
func (g Agents) Get(id string) Agent {
	a, found := g.Find(id)
	g.tx.require(found, "agents", id)
	return a
}

// Find looks up one that may not exist.
func (g Agents) Find(id string) (Agent, bool) {
	a, found := keptByID[Agent](g.tx, "agents", id)
	a.LastCalls = slices.Clone(a.LastCalls)
	return a, found
}

// Save stores changes to a.
func (g Agents) Save(a Agent) { g.tx.ownedBy(a.ID).update("agents", a.ID, a) }

// Parked returns the agents that wait for their timer.
func (g Agents) Parked() []Agent {
	return all[Agent](g.tx, `SELECT $columns FROM agents WHERE parked_until > ?`, g.tx.Now)
}

// OverBudget returns the agents that a budget has stopped.
func (g Agents) OverBudget() []Agent {
	return all[Agent](g.tx, `SELECT $columns FROM agents WHERE over_budget <> ''`)
}

// Failing returns the agents whose last try at a step failed.
func (g Agents) Failing() []Agent {
	return all[Agent](g.tx, `SELECT $columns FROM agents WHERE parks > 0 ORDER BY seq`)
}

// InFlight returns the team's Router, the agents that are in a step, and those whose call has been taken and has no
// word yet. The condition on done picks the index.
func (g Agents) InFlight() []string {
	return all[string](g.tx, `SELECT id FROM agents WHERE id = 'router' OR seal <> ''
		UNION SELECT agent FROM calls WHERE state <> 'done' AND state = 'starting'`)
}
