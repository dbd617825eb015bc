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

// PutMachine stores m under its name.
func (tx *Tx) PutMachine(m Machine) {
	if _, found := tx.FindMachine(m.Name); found {
		tx.update("machines", m.Name, m)
	} else {
		tx.insert("machines", m)
	}
}

// FindMachine looks a machine up by name.
func (tx *Tx) FindMachine(name string) (Machine, bool) {
	return one[Machine](tx, `SELECT $columns FROM machines WHERE id = ?`, name)
}

// MachineByCode looks a machine up by the hash of its last join code.
func (tx *Tx) MachineByCode(hash string) (Machine, bool) {
	return one[Machine](tx, `SELECT $columns FROM machines WHERE code_hash = ?`, hash)
}

// MachineByToken names the machine whose token has a hash, or none.
func (tx *Tx) MachineByToken(hash string) string {
	name, _ := one[string](tx, `SELECT id FROM machines WHERE token_hash = ?`, hash)
	return name
}

// MachineOf returns the machine that was made for a task.
func (tx *Tx) MachineOf(task string) (Machine, bool) {
	return one[Machine](tx, `SELECT $columns FROM machines WHERE task = ?`, task)
}

// Machines returns every machine but those that were made for a task and removed, oldest first.
func (tx *Tx) Machines() []Machine {
	return all[Machine](tx, `SELECT $columns FROM machines WHERE stage <> 'removed' ORDER BY seq`)
}

// MachinesFor returns the machines that a task may choose from: the one it is on, its
// requester's own, and the shared ones that allow the requester, oldest first.
func (tx *Tx) MachinesFor(t Task) []Machine {
	t = tx.Principal(t)
	return slices.DeleteFunc(tx.Machines(), func(m Machine) bool {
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
		return m.Owner != t.Requester() || !tx.privyTo(m.Owner, t)
	})
}

// privyTo reports whether a person has spoken in every private thread that asked for a task.
func (tx *Tx) privyTo(person string, t Task) bool {
	return !slices.ContainsFunc(t.Askers, func(thread string) bool {
		if tx.Thread(thread).Audience == "" {
			return false
		}
		_, spoke := one[string](tx, `SELECT id FROM triggers WHERE thread = ? AND person = ? LIMIT 1`, thread, person)
		return !spoke
	})
}

// SeeMachine records that a machine is polling.
func (tx *Tx) SeeMachine(name string) {
	tx.exec(`UPDATE machines SET polling = TRUE, seen_at = ? WHERE id = ?`, tx.Now, name)
}

// LapsedMachines returns those that no gateway has seen lately, though none saw them
// leave, and those made for a task that have let their join code expire.
func (tx *Tx) LapsedMachines() []Machine {
	return all[Machine](tx, `SELECT $columns FROM machines WHERE (polling AND seen_at < ?)
		OR (stage = 'created' AND NOT revoked AND token_hash = '' AND code_expires < ?)`, tx.Now.Add(-Presence), tx.Now)
}

// CallsOn returns the unfinished calls to a machine, in order.
func (tx *Tx) CallsOn(name string) []Call {
	return all[Call](tx, `SELECT $columns FROM calls WHERE state <> 'done' AND machine = ? ORDER BY seq`, name)
}

// PostByKey returns the post of an occasion.
func (tx *Tx) PostByKey(key string) (Post, bool) {
	return one[Post](tx, `SELECT $columns FROM posts WHERE key = ?`, key)
}
