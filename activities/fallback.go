package activities

import (
	"context"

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
