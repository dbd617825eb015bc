// Package activities acts: it takes model steps, runs the tools that touch only
// the store, and delivers posts. Every activity is safe to run twice, even at once.
package activities

import (
	"context"
	"log/slog"

	"superagent/internal/channel"
	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/wire"
	"superagent/internal/work"
)

// Activities holds what the server's activities need. Each exported method is one.
type Activities struct {
	store        *store.Store
	log          *slog.Logger
	senders      map[string]channel.Sender
	router, task *role
	maxEvents    int
}

// New returns the activities. Senders are keyed by the source whose threads they post to.
func New(cfg config.Server, s *store.Store, senders map[string]channel.Sender, log *slog.Logger) *Activities {
	return &Activities{
		store: s, log: log, senders: senders, maxEvents: cfg.Temporal.HistoryEvents,
		router: routerRole(cfg.Models.Router), task: taskRole(cfg.Models.Task),
	}
}

func (a *Activities) roleOf(agent string) *role {
	if agent == store.Router {
		return a.router
	}
	return a.task
}

// Look returns what the store says that an agent should be doing.
func (a *Activities) Look(ctx context.Context, agent string) (wire.Agenda, error) {
	return store.Get(ctx, a.store, func(tx *store.Tx) wire.Agenda {
		agenda := work.Agenda(tx, agent, a.roleOf(agent).queue)
		agenda.MaxEvents = a.maxEvents
		return agenda
	})
}

// Park puts off a step that could not be taken.
func (a *Activities) Park(ctx context.Context, p wire.Parking) error {
	a.log.Warn("parked", "agent", p.Agent, "cause", p.Cause)
	return a.store.Do(ctx, func(tx *store.Tx) { work.Park(tx, p) })
}

// MarkStarted records that tasks have workflows.
func (a *Activities) MarkStarted(ctx context.Context, starts []wire.Start) error {
	return a.store.Do(ctx, func(tx *store.Tx) {
		for _, start := range starts {
			tx.MarkStarted(start.Task, start.Wanted)
		}
	})
}

// FailCall ends a call whose activity failed for good, unless the call has moved on.
func (a *Activities) FailCall(ctx context.Context, f wire.CallFailure) error {
	return a.store.Do(ctx, func(tx *store.Tx) {
		call := tx.Call(f.Call.ID)
		started := call.State == store.Running || call.State == store.Asking || call.Round != f.Call.Round
		if call.State != store.Finished && (f.Call.Activity != machine.StartActivity || !started) {
			work.Abandon(tx, call, f.Expired)
		}
	})
}

// CancelTask ends a task whose workflow an operator cancelled.
func (a *Activities) CancelTask(ctx context.Context, id string) error {
	return a.store.Do(ctx, func(tx *store.Tx) {
		if task := tx.Task(id); task.Status == store.Active {
			work.Cancel(tx, task, "An operator cancelled it in Temporal.")
		}
	})
}
