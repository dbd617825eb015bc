// Package webhooks takes events in: it verifies them, puts them in common terms,
// and stores them. It acknowledges only what is on disk, and does not need Temporal.
package webhooks

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"superagent/internal/config"
	"superagent/internal/letters"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
)

const (
	// LookupTime is how long an acknowledgement waits for the source to answer
	// questions about an event. A chat may allow only three seconds in all.
	LookupTime = 1500 * time.Millisecond
	// HeldLookupTime is the same for an event that is already acknowledged.
	HeldLookupTime = 20 * time.Second
	LongestHold    = 30 * time.Second
)

// Intake stores events from every source. It is what a connector is made from.
type Intake struct {
	Config     config.Server
	Team       letters.Settings
	Store      *store.Store
	Log        *slog.Logger
	Connectors []Connector

	failures failures
}

// lookupKey finds in a context the time that its payload was given: LookupTime or HeldLookupTime.
type lookupKey struct{}

// NewIntake returns an intake with no connectors yet.
func NewIntake(cfg config.Server, s *store.Store, log *slog.Logger) *Intake {
	return &Intake{Config: cfg, Team: letters.SettingsOf(cfg), Store: s, Log: log}
}

// Accept returns nil once a payload is safe in the store, as triggers or held. It is for a source that sends
// one event after another: unless a lookup fails, the next finds this one stored.
func (in *Intake) Accept(ctx context.Context, from string, payload []byte) error {
	return in.accept(ctx, store.Held{Source: from, Payload: string(payload)}, in.Store.Share)
}

// commit makes a change in an audience's turn.
type commit func(ctx context.Context, audience string, change func(*store.Tx)) error

func (in *Intake) accept(ctx context.Context, held store.Held, commit commit) error {
	from := held.Source
	events, err := in.resolve(ctx, from, []byte(held.Payload), LookupTime)
	if later, ok := errors.AsType[laterError](err); ok {
		return in.Store.Do(ctx, func(tx *store.Tx) { tx.Held.Queue(held, later.place) })
	}
	if err != nil {
		in.Log.Warn("holding an event until its source answers", "source", from, "error", err)
		return in.Store.Do(ctx, func(tx *store.Tx) { tx.Held.Add(held) })
	}
	if len(events) == 0 {
		return nil
	}
	audience, err := in.audienceOf(ctx, events)
	if err != nil {
		return err
	}
	return commit(ctx, audience, func(tx *store.Tx) {
		// "Sum that up" must not overtake the document that it is about.
		if place := events[0].Thread.Place; tx.Held.HasQueue(from, place) {
			tx.Held.Queue(held, place)
			return
		}
		for _, e := range events {
			in.Team.Admit(tx, e)
		}
	})
}

func (in *Intake) resolve(
	ctx context.Context, from string, payload []byte, within time.Duration,
) ([]work.Event, error) {
	i := slices.IndexFunc(in.Connectors, func(c Connector) bool { return c.Service.Source == from && c.Read != nil })
	if i < 0 {
		return nil, fmt.Errorf("%s is not set up on this server", from)
	}
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, lookupKey{}, within), within)
	defer cancel()
	return in.Connectors[i].Read(ctx, payload)
}

// Admit stores events. One that is stored already changes nothing.
func (in *Intake) Admit(ctx context.Context, events []work.Event) error {
	return in.admit(ctx, events, "")
}

// Answer passes on what the person with a handle chose on a card. One that does not count is only logged.
func (in *Intake) Answer(ctx context.Context, handle string, a service.Answer) error {
	person := in.Team.People.Identify(handle)
	return in.Store.Do(ctx, func(tx *store.Tx) {
		if err := in.Team.Answer(tx, person, a); err != nil {
			in.Log.Info("a click changed nothing", "by", person, "on", a.Asks, "why", err)
		}
	})
}

// admit stores events, and in the same transaction releases the payload that held them.
func (in *Intake) admit(ctx context.Context, events []work.Event, held string) error {
	if len(events) == 0 && held == "" {
		return nil
	}
	audience, err := in.audienceOf(ctx, events)
	if err != nil {
		return err
	}
	return in.Store.Share(ctx, audience, func(tx *store.Tx) {
		for _, e := range events {
			in.Team.Admit(tx, e)
		}
		if held != "" {
			tx.Held.Drop(held)
		}
	})
}

// audienceOf returns the audience that some events are likely to have, in whose turn they are stored.
func (in *Intake) audienceOf(ctx context.Context, events []work.Event) (string, error) {
	switch {
	case len(events) == 0:
		return store.Team, nil
	case !events[0].AudienceOpen():
		return events[0].Thread.Audience, nil
	}
	thread := events[0].Thread
	return store.Get(ctx, in.Store, func(tx *store.Tx) string { return work.WithAudience(tx, thread).Audience })
}

// Names reports whether the settings list an account under people. Where a chat has no workspace, that is membership.
func (in *Intake) Names(handle string) bool { return in.Team.People.Identify(handle) != handle }

// Wanted reports whether an agent would hear e, which is when its context is worth fetching.
func (in *Intake) Wanted(ctx context.Context, e work.Event) (bool, error) {
	return store.Get(ctx, in.Store, func(tx *store.Tx) bool { return in.Team.Judge(tx, e).Verdict != store.Ignore })
}
