package store

import (
	"slices"

	"superagent/internal/machine"
)

// Machine is a computer that runs commands for tasks.
type Machine struct {
	Seq   int64  `db:"seq"`
	Name  string `db:"id"`
	Owner string `db:"owner"`
	// Allowed is its profile's list, with each handle turned into the person's id.
	Allowed List[string]          `db:"allowed"`
	SeenAt  Time                  `db:"seen_at"`
	Profile JSON[machine.Profile] `db:"profile"`
}

// Allows reports whether the machine has said that a person may use it.
func (m Machine) Allows(person string) bool {
	return person == m.Owner || slices.Contains(m.Allowed, person) || slices.Contains(m.Allowed, machine.Everyone)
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
	return one[Machine](tx, `SELECT * FROM machines WHERE id = ?`, name)
}

// Machines returns every machine, oldest first.
func (tx *Tx) Machines() []Machine { return all[Machine](tx, `SELECT * FROM machines ORDER BY seq`) }
