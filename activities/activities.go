// Package activities acts: it takes model steps, runs the tools that touch only
// the store, and delivers posts. Every activity is safe to run twice, even at once.
package activities

import (
	"context"
	"log/slog"

	"go.temporal.io/sdk/client"

	"superagent/activities/internal/tools"
	"superagent/internal/config"
	"superagent/internal/llm"
	"superagent/internal/llm/meter"
	"superagent/internal/machine"
	"superagent/internal/memory"
	"superagent/internal/policy/prompts"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/temporal/wire"
	"superagent/internal/work"
)

// Services are the outside services that are set up.
type Services struct {
	// Senders are keyed by the source whose threads they post to.
	Senders map[string]service.Sender
	Forges  service.Forges
	// Peers are those that can be asked, by name.
	Peers    map[string]service.Peer
	Temporal client.Client
}

// Activities holds what the server's activities need. Package workers gives them their names.
type Activities struct {
	cfg          config.Server
	store        *store.Store
	log          *slog.Logger
	services     Services
	router, task *role
	fallback     llm.Model
	memory       *memory.Memory
}

// New returns the activities.
func New(cfg config.Server, s *store.Store, services Services, log *slog.Logger) *Activities {
	a := &Activities{cfg: cfg, store: s, log: log, services: services, fallback: meter.New(cfg.Models.Fallback)}
	a.memory = memory.New(cfg, s, log)
	kit := tools.Kit{Config: cfg, Store: s, Forges: services.Forges}
	a.router = a.newRole(cfg.Models.Router, wire.RouterQueue(cfg.Models.Router.Queue), prompts.ForRouter,
		kit.ForRouter())
	offered := kit.ForTask()
	a.task = a.newRole(cfg.Models.Task, cfg.Models.Task.Queue, prompts.ForTask(namesOf(offered)), offered)
	a.task.peerTools = tools.ForPeers(cfg.A2A.Asked())
	return a
}

func namesOf(offered []tools.Tool) (names []string) {
	for _, t := range offered {
		names = append(names, t.Name)
	}
	return names
}

func (a *Activities) roleOf(agent string) *role {
	if store.RoleOf(agent) == store.RouterRole {
		return a.router
	}
	return a.task
}

// KeepMemory embeds what is stored until ctx ends. It is no activity, and needs an embedding model.
func (a *Activities) KeepMemory(ctx context.Context) { a.memory.Keep(ctx) }

// Park puts off a step that could not be taken.
func (a *Activities) Park(ctx context.Context, p wire.Parking) error {
	a.log.Warn("parked", "agent", p.Agent, "cause", p.Cause)
	return a.store.Do(ctx, func(tx *store.Tx) { work.Park(tx, p) })
}

// MarkStarted records that tasks have workflows.
func (a *Activities) MarkStarted(ctx context.Context, starts []wire.Start) error {
	return a.store.DoFor(ctx, starts[0].Task, func(tx *store.Tx) {
		for _, start := range starts {
			tx.Tasks.MarkStarted(start.Task, start.Wanted)
		}
	})
}

// FailCall ends a call whose activity failed for good, unless the call has moved on.
func (a *Activities) FailCall(ctx context.Context, f wire.CallFailure) error {
	return a.store.Do(ctx, func(tx *store.Tx) {
		if f.Call.Activity == wire.FollowPeerActivity {
			work.RenewHandoff(tx, f.Call.ID, f.Call.Round)
			return
		}
		call := tx.Calls.Get(f.Call.ID)
		started := call.State == store.Running || call.State == store.Asking || call.Round != f.Call.Round
		if call.State != store.Finished && (f.Call.Activity != machine.StartActivity || !started) {
			work.Abandon(tx, call, f.Expired)
		}
	})
}

// CancelTask ends a task whose workflow an operator cancelled.
func (a *Activities) CancelTask(ctx context.Context, id string) error {
	return a.store.Do(ctx, func(tx *store.Tx) {
		if task := tx.Tasks.Get(id); task.Status == store.Active {
			work.Cancel(tx, task, "An operator cancelled it in Temporal.")
		}
	})
}
