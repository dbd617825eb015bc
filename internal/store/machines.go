package store

import (
	"slices"
	"time"

	"superagent/internal/machine"
)

// Presence is how long a machine counts as online after a gateway last saw it poll.
const Presence = 30 * time.Second

// Stage is how far a machine that is made for one task has come.
type Stage string

// The stages. Any other machine has none.
const (
	Creating Stage = "creating"
	Created  Stage = "created"
	Removing Stage = "removing"
	Removed  Stage = "removed"
)

// Machine is a computer that runs commands for tasks. Its row outlives its
// revocation, so that nobody inherits its name and the tasks that know it.
type Machine struct {
	Seq   int64  `db:"seq"`
	Name  string `db:"id"`
	Owner string `db:"owner"`
	// Shared lets other people's work come to it unasked. Only the operator sets it.
	Shared bool `db:"shared"`
	// Allowed is its profile's list, with each handle turned into the person's id.
	Allowed List[string] `db:"allowed"`
	// CodeHash is of its last join code. CodeExpires is zero once that is used.
	CodeHash    string `db:"code_hash"`
	CodeExpires Time   `db:"code_expires"`
	TokenHash   string `db:"token_hash"`
	JoinedAt    Time   `db:"joined_at"`
	Revoked     bool   `db:"revoked"`
	// RevokedBy is the person who revoked it, if one is known to have.
	RevokedBy string `db:"revoked_by"`
	// SelfAdded is set if its owner asked for its code, and not the operator.
	SelfAdded bool `db:"self_added"`
	// Polling is set while a gateway keeps SeenAt fresh.
	Polling bool `db:"polling"`
	SeenAt  Time `db:"seen_at"`
	// Task is the one that it was made for, if any. Round counts its changes of Stage.
	Task    string                `db:"task"`
	Stage   Stage                 `db:"stage"`
	Round   int                   `db:"round"`
	Profile JSON[machine.Profile] `db:"profile"`
}

// Allows reports whether the machine has said that a person may use it.
func (m Machine) Allows(person string) bool {
	return person == m.Owner || slices.Contains(m.Allowed, person) || slices.Contains(m.Allowed, machine.Everyone)
}

// MachineState is whether a machine takes calls, or why not.
type MachineState string

// The states of a machine.
const (
	Online    MachineState = "online"
	Offline   MachineState = "offline"
	Paused    MachineState = "paused"
	NotJoined MachineState = "not joined"
	Revoked   MachineState = "revoked"
)

// State says how the machine stands at a moment.
func (m Machine) State(now Time) MachineState {
	remote := m.Name != machine.Local
	switch {
	case m.Revoked:
		return Revoked
	case remote && m.TokenHash == "":
		return NotJoined
	case remote && (!m.Polling || now.Sub(m.SeenAt) > Presence):
		return Offline
	case m.Profile.V.Paused:
		return Paused
	}
	return Online
}

// Machines reads and writes machines.
type Machines struct{ tx *Tx }

// Put stores m under its name.
func (g Machines) Put(m Machine) {
	if _, found := g.Find(m.Name); found {
		g.tx.update("machines", m.Name, m)
	} else {
		g.tx.insert("machines", m)
	}
}

// Find looks a machine up by name.
func (g Machines) Find(name string) (Machine, bool) {
	return one[Machine](g.tx, `SELECT $columns FROM machines WHERE id = ?`, name)
}

// ByCode looks a machine up by the hash of its last join code.
func (g Machines) ByCode(hash string) (Machine, bool) {
	return one[Machine](g.tx, `SELECT $columns FROM machines WHERE code_hash = ?`, hash)
}

// ByToken names the machine whose token has a hash, or none.
func (g Machines) ByToken(hash string) string {
	name, _ := one[string](g.tx, `SELECT id FROM machines WHERE token_hash = ?`, hash)
	return name
}

// MadeFor returns the machine that was made for a task.
func (g Machines) MadeFor(task string) (Machine, bool) {
	return one[Machine](g.tx, `SELECT $columns FROM machines WHERE task = ?`, task)
}

// All returns every machine but those that were made for a task and removed, oldest first.
func (g Machines) All() []Machine {
	return all[Machine](g.tx, `SELECT $columns FROM machines WHERE stage <> 'removed' ORDER BY seq`)
}

// For returns the machines that a task may choose from: the one it is on, its
// requester's own, and the shared ones that allow the requester, oldest first.
func (g Machines) For(t Task) []Machine {
	t = g.tx.Tasks.Principal(t)
	return slices.DeleteFunc(g.All(), func(m Machine) bool {
		switch {
		case m.Revoked:
			return true
		case m.Name == t.Machine:
			return false
		case m.Task != "":
			return m.Task != t.ID
		case m.Shared:
			return !m.Allows(t.Requester())
		}
		return m.Owner != t.Requester() || !g.privyTo(m.Owner, t)
	})
}

// privyTo reports whether a person has spoken in every private thread that asked for a task.
func (g Machines) privyTo(person string, t Task) bool {
	return !slices.ContainsFunc(t.Askers, func(thread string) bool {
		if g.tx.Threads.Get(thread).Audience == "" {
			return false
		}
		_, spoke := one[string](g.tx, `SELECT id FROM triggers WHERE thread = ? AND person = ? LIMIT 1`, thread, person)
		return !spoke
	})
}

// See records that a machine is polling.
func (g Machines) See(name string) {
	g.tx.exec(`UPDATE machines SET polling = TRUE, seen_at = ? WHERE id = ?`, g.tx.Now, name)
}

// Lapsed returns those that no gateway has seen lately, though none saw them
// leave, and those made for a task that have let their join code expire.
func (g Machines) Lapsed() []Machine {
	return all[Machine](g.tx, `SELECT $columns FROM machines WHERE (polling AND seen_at < ?)
		OR (stage = 'created' AND NOT revoked AND token_hash = '' AND code_expires < ?)`,
		g.tx.Now.Add(-Presence), g.tx.Now)
}
