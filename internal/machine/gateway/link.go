package gateway

import (
	"context"
	"errors"

	"superagent/internal/extract"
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
	err = l.Store.WriteFor(ctx, id, func(tx *store.Tx) error {
		call, err = work.Confirm(tx, l.People, l.Machine, id)
		return err
	})
	return call, err
}

// Update implements machine.Link.
func (l Link) Update(ctx context.Context, id string, u machine.Update) error {
	return l.Store.WriteFor(ctx, id, func(tx *store.Tx) error { return work.Update(tx, l.People, l.Machine, id, u) })
}

// Read implements machine.Link.
func (l Link) Read(ctx context.Context, id string, document machine.File) (machine.Reading, error) {
	err := l.Store.Read(ctx, func(tx *store.Tx) error {
		if call, _ := tx.Calls.Find(id); call.Machine != l.Machine || call.State == store.Finished {
			return work.ErrNoSuchCall
		}
		return nil
	})
	if err != nil {
		return machine.Reading{}, err
	}
	text, unread := extract.Text(ctx, document.Name, "", document.Data)
	reading := machine.Reading{Text: text, Slow: errors.Is(unread, extract.ErrSlow)}
	if text == "" {
		reading.Unread = unread.Error()
	}
	return reading, ctx.Err()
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
