package gateway

import (
	"context"

	"superagent/internal/identity"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

// Link is the machine.Link of one machine, straight to the store.
type Link struct {
	Machine string
	Store   *store.Store
	People  identity.People
}

// Confirm implements machine.Link.
func (l Link) Confirm(ctx context.Context, id string) (call machine.Call, err error) {
	err = l.Store.Write(ctx, func(tx *store.Tx) error {
		call, err = work.Confirm(tx, l.People, l.Machine, id)
		return err
	})
	return call, err
}

// Update implements machine.Link.
func (l Link) Update(ctx context.Context, id string, u machine.Update) error {
	return l.Store.Write(ctx, func(tx *store.Tx) error { return work.Update(tx, l.People, l.Machine, id, u) })
}

// Hello implements machine.Link.
func (l Link) Hello(ctx context.Context, p machine.Profile) error {
	return l.Store.Do(ctx, func(tx *store.Tx) { work.Hello(tx, l.People, l.Machine, p) })
}

// Decide implements machine.Link.
func (l Link) Decide(ctx context.Context, id string, answer machine.Scope) error {
	return l.Store.Write(ctx, func(tx *store.Tx) error { return work.DecideAtMachine(tx, l.Machine, id, answer) })
}

// Cancel implements machine.Link.
func (l Link) Cancel(ctx context.Context, id string) error {
	return l.Store.Write(ctx, func(tx *store.Tx) error { return work.CancelAtMachine(tx, l.Machine, id) })
}
