package view

import (
	"superagent/internal/machine"
	"superagent/internal/store"
)

const maxMachines = 20

// Machine is a machine as a task sees it.
type Machine struct {
	Name    string           `json:"name"`
	Owner   string           `json:"owner"`
	State   string           `json:"state"`
	System  string           `json:"system,omitempty"`
	Mode    string           `json:"mode,omitempty"`
	Labels  []string         `json:"labels,omitempty"`
	Repos   []string         `json:"repos,omitempty"`
	Secrets []machine.Secret `json:"secrets,omitempty"`
}

func machines(tx *store.Tx, t store.Task) (list []Machine) {
	for _, m := range tx.Machines.For(t) {
		p, guests := m.Profile.V, store.HasGuests(t.Audience)
		if guests { // the team's other machines, and what this one holds, are not theirs to know
			p = machine.Profile{System: p.System, Mode: p.Mode}
		}
		if m.Name == t.Machine || (len(list) < maxMachines && !guests) {
			list = append(list, Machine{
				Name: m.Name, Owner: m.Owner, State: string(m.State(tx.Now)),
				System: p.System, Mode: p.Mode, Labels: p.Labels, Repos: p.Repos, Secrets: p.Secrets,
			})
		}
	}
	return list
}
