package workers

import (
	"context"

	"superagent/internal/machine/gateway"
	"superagent/internal/store"
	"superagent/internal/work"
)

func (s *Server) startGateway(ctx context.Context) error {
	if s.plays(roleAgents) { // which creates machines, whichever process chooses them
		var onDemand string
		if s.cfg.Machines.Create != "" {
			onDemand = "yes"
		}
		if err := s.store.Do(ctx, func(tx *store.Tx) { tx.Marks.Set(work.OnDemandMark, onDemand) }); err != nil {
			return err
		}
	}
	if !s.plays(roleGateway) {
		return nil
	}
	g, err := gateway.Start(ctx, gateway.Options{
		Settings: s.cfg.Gateway, Store: s.store, People: s.cfg.People, Log: s.log,
		LendGit: s.cfg.Machines.LendGit, Forges: s.intake.Forges(),
		Temporal:  claimedService{s.temporal.WorkflowService(), s.claimed},
		Namespace: s.cfg.Temporal.Namespace, Codec: s.codec,
	})
	if err != nil {
		return err
	}
	s.Gateway = g.Addr
	s.onStop(g.Stop)
	return nil
}
