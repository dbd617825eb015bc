package activities

import (
	"context"
	"strings"

	"superagent/internal/meter"
	"superagent/internal/store"
	"superagent/internal/work"
)

// withModel returns an agent's role. Unless the settings fix its model, it has the one picked in the console.
func (a *Activities) withModel(ctx context.Context, agent string) (*role, error) {
	r := a.roleOf(agent)
	if r.model.Fixed() {
		return r, nil
	}
	choice, err := store.Get(ctx, a.store, work.ChosenModel)
	if err != nil {
		return nil, err
	}
	model := r.model.Or(choice, strings.HasPrefix(agent, store.TaskPrefix))
	if known := r.chosen.Load(); known != nil && known.model == model {
		return known, nil // its client remembers what the provider has objected to
	}
	chosen := *r
	chosen.model, chosen.client = model, meter.New(model)
	r.chosen.Store(&chosen)
	return &chosen, nil
}

type signInArgs struct {
	Trigger string `json:"trigger"`
}

func (a *Activities) signInTool() tool {
	return define("sign_in", "DM someone a link to the web console.", func(u *use, args signInArgs) (result, error) {
		return u.made(args.Trigger, args.Trigger, work.SendSignInLink(u.tx, a.cfg.People, args.Trigger))
	})
}
