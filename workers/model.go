package workers

import (
	"context"
	"time"

	"superagent/internal/chosen"
	"superagent/internal/config"
)

const tendEvery = 2 * time.Second

// Choice returns the model that was picked in the console, if one was.
func (s *Server) Choice(ctx context.Context) (config.Choice, error) {
	return chosen.Read(ctx, s.store, s.cfg.DataDir)
}

// holdModelKey gets the key that was saved in the console, and from then on passes it to replicas that are new.
func (s *Server) holdModelKey(ctx context.Context) error {
	if err := chosen.Enrol(ctx, s.store, s.cfg.DataDir); err != nil {
		return err
	}
	if err := chosen.Tend(ctx, s.store, s.cfg.DataDir); err != nil {
		return err
	}
	if err := chosen.Scrub(ctx, s.store); err != nil {
		s.log.Warn("the store's files may still hold an old model key; the next start tries again", "error", err)
	}
	if s.cfg.Database.URL == "" { // SQLite has only one folder
		return nil
	}
	s.run(func(ctx context.Context) {
		for wait(ctx, tendEvery) {
			if err := chosen.Tend(ctx, s.store, s.cfg.DataDir); err != nil {
				s.log.Debug("cannot pass the model's key on", "error", err) // /readyz speaks for the store
			}
		}
	})
	// Work that began before another replica had answered would tell people that there is no model.
	brief, cancel := context.WithTimeout(ctx, 3*tendEvery)
	defer cancel()
	for {
		choice, err := s.Choice(ctx)
		if err != nil || s.cfg.Models.Lost(choice) == "" || !wait(brief, tendEvery/10) {
			return err
		}
	}
}
