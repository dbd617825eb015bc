// Package webhooks takes events in: it verifies them, puts them in common terms,
// and stores them. It acknowledges only what is on disk, and does not need Temporal.
package webhooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"superagent/internal/store"
	"superagent/internal/work"
)

const (
	// lookupTime is how long an acknowledgement waits for the source to answer
	// questions about an event. Slack allows three seconds in all.
	lookupTime = 1500 * time.Millisecond
	// heldLookupTime is the same for an event that is already acknowledged.
	heldLookupTime = 20 * time.Second
	longestHold    = 30 * time.Second
)

// source turns a verified payload into events, asking its service what it must.
// It fails only for what may pass, and the payload is then held and tried again.
type source func(ctx context.Context, payload []byte) ([]work.Event, error)

// Intake stores events from every source.
type Intake struct {
	store   *store.Store
	rules   work.Rules
	log     *slog.Logger
	sources map[string]source
}

// NewIntake returns an intake with no sources yet.
func NewIntake(s *store.Store, rules work.Rules, log *slog.Logger) *Intake {
	return &Intake{store: s, rules: rules, log: log, sources: map[string]source{}}
}

// accept returns nil once a payload is safe in the store, as triggers or held.
func (in *Intake) accept(ctx context.Context, from string, payload []byte) error {
	events, err := in.resolve(ctx, from, payload, lookupTime)
	if err == nil {
		return in.admit(ctx, events, "")
	}
	in.log.Warn("holding an event until its source answers", "source", from, "error", err)
	return in.store.Do(ctx, func(tx *store.Tx) { tx.Hold(store.Held{Source: from, Payload: string(payload)}) })
}

func (in *Intake) resolve(ctx context.Context, from string, payload []byte, within time.Duration) ([]work.Event, error) {
	events, found := in.sources[from]
	if !found {
		return nil, fmt.Errorf("%s is not set up on this server", from)
	}
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	return events(ctx, payload)
}

// admit stores events, and in the same transaction releases the payload that held them.
func (in *Intake) admit(ctx context.Context, events []work.Event, held string) error {
	if len(events) == 0 && held == "" {
		return nil
	}
	return in.store.Share(ctx, func(tx *store.Tx) {
		for _, e := range events {
			in.rules.Admit(tx, e)
		}
		if held != "" {
			tx.Release(held)
		}
	})
}

// wanted reports whether an agent would hear e, which is when its context is worth fetching.
func (in *Intake) wanted(ctx context.Context, e work.Event) (bool, error) {
	return store.Get(ctx, in.store, func(tx *store.Tx) bool { return in.rules.Judge(tx, e).Verdict != store.Ignore })
}

// RetryHeld keeps trying held events until ctx ends.
func (in *Intake) RetryHeld(ctx context.Context) {
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		due, err := store.Get(ctx, in.store, func(tx *store.Tx) []store.Held { return tx.DueHeld(200) })
		for _, held := range due {
			err = errors.Join(err, in.retry(ctx, held))
		}
		if err != nil && ctx.Err() == nil {
			in.log.Error("retry held events", "error", err)
		}
	}
}

func (in *Intake) retry(ctx context.Context, held store.Held) error {
	events, err := in.resolve(ctx, held.Source, []byte(held.Payload), heldLookupTime)
	if err == nil {
		return in.admit(ctx, events, held.ID)
	}
	return in.store.Do(ctx, func(tx *store.Tx) {
		held.Attempts++
		held.RetryAt = tx.Now.Add(min(time.Duration(held.Attempts)*time.Second, longestHold))
		tx.SaveHeld(held)
	})
}

// readBody answers for itself if it cannot read a body of at most limit bytes.
func readBody(w http.ResponseWriter, r *http.Request, limit int64) (body []byte, ok bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, fmt.Sprintf("the body is over the limit of %d MB", limit>>20), http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, "the body was cut short", http.StatusBadRequest)
	}
	return body, err == nil
}

// acknowledge answers 200 only if the payload was stored.
func (in *Intake) acknowledge(w http.ResponseWriter, r *http.Request, from string, payload []byte) {
	if err := in.accept(r.Context(), from, payload); err != nil {
		in.log.Error("could not store an event", "source", from, "error", err)
		http.Error(w, "the event could not be stored; send it again", http.StatusServiceUnavailable)
	}
}
