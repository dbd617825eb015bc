// Package watchdog finds the faults that Temporal's timers and retries do not cover, mends
// them, and explains them to maintainers. It needs no other role to be alive.
//
// Each look runs checks that are only code. What they find becomes an incident, which is repaired
// with backoff until they no longer find it. A model is asked only about tasks that have been busy.
package watchdog

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"go.temporal.io/sdk/client"

	"superagent/internal/chosen"
	"superagent/internal/config"
	"superagent/internal/llm"
	"superagent/internal/llm/meter"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/temporal/wire"
	"superagent/internal/work"
)

// Watchdog holds what its two activities, Patrol and Answer, need.
type Watchdog struct {
	Settings config.Server
	Store    *store.Store
	Temporal client.Client
	Chat     service.Chat
	// SendPost sends the first pending post of a thread, once.
	SendPost func(ctx context.Context, thread string) (wire.Delivered, error)
	Log      *slog.Logger

	mu      sync.Mutex
	clients map[config.Model]llm.Model
}

func (w *Watchdog) interval() time.Duration { return w.Settings.Watchdog.Interval }

// client is kept, since it remembers what the provider has objected to.
func (w *Watchdog) client(m config.Model) llm.Model {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.clients == nil {
		w.clients = map[config.Model]llm.Model{}
	}
	if w.clients[m] == nil {
		w.clients[m] = meter.New(m)
	}
	return w.clients[m]
}

var (
	errOverBudget = &llm.Error{
		Fault: llm.Blocked,
		Cause: "the team's model budget for today is used up (say “continue” to give it as much again)",
	}
	errNoModel = &llm.Error{Fault: llm.Blocked, Cause: "no model is set"}
	errPaused  = &llm.Error{Fault: llm.Blocked, Cause: "all work was paused meanwhile"}
)

// call makes one model call, within the day's budget. Pausing all work ends it,
// but one can begin during a pause, since a maintainer may have questions then.
func (w *Watchdog) call(
	ctx context.Context, m config.Model, req llm.Request, within time.Duration,
) (llm.Message, error) {
	var paused bool
	affords, err := store.Get(ctx, w.Store, func(tx *store.Tx) bool {
		paused = work.Paused(tx)
		return work.WatchdogAffords(tx, w.Settings.Budgets)
	})
	switch {
	case err != nil:
		return llm.Message{}, err
	case !affords:
		return llm.Message{}, errOverBudget
	case !m.Ready():
		return llm.Message{}, errNoModel
	}
	limited, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	answer, err := meter.Call{
		Store: w.Store, Budgets: w.Settings.Budgets, Agent: work.Watchdog, Price: m.Price,
		Wanted: func(tx *store.Tx) bool { return paused || !work.Paused(tx) },
	}.Complete(limited, w.client(m), req)
	switch {
	case errors.Is(err, meter.ErrUnwanted):
		err = errPaused
	case err != nil && limited.Err() != nil && ctx.Err() == nil:
		err = &llm.Error{Fault: llm.Transient, Cause: "the model did not answer in time"}
	}
	if answer.Usage == (llm.Usage{}) {
		return answer.Message, err
	}
	bill := func(tx *store.Tx) { meter.Bill(tx, work.Watchdog, answer.Usage, m.Price) }
	return answer.Message, cmp.Or(w.Store.Do(context.WithoutCancel(ctx), bill), err)
}

// think asks the Watchdog's own model or, if that fails, the fallback.
func (w *Watchdog) think(ctx context.Context, req llm.Request, within time.Duration) (llm.Message, error) {
	choice, err := chosen.Read(ctx, w.Store, w.Settings.DataDir)
	if err != nil {
		return llm.Message{}, err
	}
	message, err := w.call(ctx, w.Settings.Models.Watchdog.Or(choice, false), req, within)
	if fallback := w.Settings.Models.Fallback; err != nil && !errors.Is(err, errPaused) && fallback.Ready() {
		return w.call(ctx, fallback, req, within)
	}
	return message, err
}

// room is how many bytes of a request fit its model, with some left for the answer.
func (w *Watchdog) room() int { return w.Settings.Models.Watchdog.ContextTokens * 2 }

func stamp(t store.Time) string { return t.UTC().Format(time.RFC3339) }

// channel is where maintainers talk to it. It has no Place if there is none.
func (w *Watchdog) channel() store.Thread { return work.SettingsOf(w.Settings).WatchdogChannel }
