package work

import (
	"fmt"

	"superagent/internal/machine"
	"superagent/internal/policy"
	"superagent/internal/store"
)

// Hello records what a machine says of itself.
func Hello(tx *store.Tx, people policy.People, name string, p machine.Profile) {
	m, found := tx.FindMachine(name)
	if !found {
		m = store.Machine{Name: name, Owner: machine.Operator}
	}
	m.Profile.V, m.SeenAt, m.Allowed = p, tx.Now, nil
	for _, allowed := range p.Allow {
		m.Allowed = append(m.Allowed, people.Resolve(allowed))
	}
	tx.PutMachine(m)
}

// PickMachine checks the machine that a model named for a task, or chooses one.
func PickMachine(_ *store.Tx, _ store.Task, name string) (string, error) {
	if name != "" && name != machine.Local {
		return "", fmt.Errorf("no machine is named %q; there is %s", name, machine.Local)
	}
	return machine.Local, nil
}
