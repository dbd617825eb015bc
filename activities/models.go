package activities

import (
	"context"

	"superagent/internal/chosen"
	"superagent/internal/llm/meter"
	"superagent/internal/store"
	"superagent/internal/work"
)

// roleNow returns an agent's role, with the fallback model while the Watchdog has that stand in for its own.
func (a *Activities) roleNow(ctx context.Context, agent string) (*role, error) {
	r, err := a.withModel(ctx, agent)
	if err != nil || !a.cfg.Models.Fallback.Ready() {
		return r, err
	}
	fallen, err := store.Get(ctx, a.store, func(tx *store.Tx) bool { return work.FallenBack(tx, r.model) })
	if !fallen {
		return r, err
	}
	standIn := *r
	standIn.model, standIn.client = a.cfg.Models.Fallback, a.fallback
	return &standIn, nil
}

// withModel returns an agent's role. Unless the settings fix its model, it has the one picked in the console.
func (a *Activities) withModel(ctx context.Context, agent string) (*role, error) {
	r := a.roleOf(agent)
	if r.model.Fixed() {
		return r, nil
	}
	choice, err := chosen.Read(ctx, a.store, a.cfg.DataDir)
	if err != nil {
		return nil, err
	}
	model := r.model.Or(choice, store.RoleOf(agent) == store.TaskRole)
	if known := r.chosen.Load(); known != nil && known.model == model {
		return known, nil // its client remembers what the provider has objected to
	}
	picked := *r
	picked.model, picked.client = model, meter.New(model)
	r.chosen.Store(&picked)
	return &picked, nil
}
