package gateway

import (
	"time"

	"superagent/internal/store"
)

// Listing is a machine as the operator sees it.
type Listing struct {
	Name    string    `json:"name"`
	Owner   string    `json:"owner"`
	Shared  bool      `json:"shared"`
	State   string    `json:"state"`
	SeenAt  time.Time `json:"seen_at,omitzero"`
	System  string    `json:"system,omitempty"`
	Version string    `json:"version,omitempty"`
	Mode    string    `json:"mode,omitempty"`
	Allow   []string  `json:"allow,omitempty"`
	Labels  []string  `json:"labels,omitempty"`
	Repos   []string  `json:"repos,omitempty"`
	// Calls counts those that wait or run there.
	Calls int `json:"calls"`
	// Task is the one that it was made for, if any.
	Task string `json:"task,omitempty"`
}

// List returns the machines, oldest first.
func List(tx *store.Tx) []Listing {
	list := []Listing{}
	for _, m := range tx.Machines.All() {
		p := m.Profile.V
		l := Listing{
			Name: m.Name, Owner: m.Owner, Shared: m.Shared,
			State: string(m.State(tx.Now)), Task: m.Task, Calls: len(tx.Calls.On(m.Name)),
			System: p.System, Version: p.Version, Mode: p.Mode, Allow: m.Allowed, Labels: p.Labels, Repos: p.Repos,
		}
		if m.SeenAt != 0 {
			l.SeenAt = m.SeenAt.UTC()
		}
		list = append(list, l)
	}
	return list
}
