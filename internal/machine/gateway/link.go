package gateway

import (
	"cmp"
	"context"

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
	call, err := store.Get(ctx, l.Store, func(tx *store.Tx) store.Call {
		call, _ := tx.Calls.Find(id)
		return call
	})
	if err != nil || call.Machine != l.Machine || call.State == store.Finished {
		return machine.Reading{}, cmp.Or(err, work.ErrNoSuchCall)
	}
	limit := extract.MaxText
	if call.Tool == machine.SendFileTool {
		limit = machine.MaxSent // all of it is searched for secrets, as a text file is
	}
	text, unread := extract.Text(ctx, document.Name, "", document.Data, limit)
	reading := machine.Reading{Text: text}
	if extract.Partial(unread) {
		reading.Partial = unread.Error()
	}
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
