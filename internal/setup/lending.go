package setup

import (
	"context"
	"errors"

	"superagent/internal/config"
	"superagent/internal/fleet"
	"superagent/internal/service/github"
	"superagent/internal/store"
)

// checkLending only warns, since a machine that is lent nothing may have git credentials of its own.
func checkLending(ctx context.Context, cfg config.Server) []Finding {
	const subject = "machines.lend_git"
	if len(cfg.Machines.LendGit) == 0 || !cfg.GitHub.Enabled() {
		return nil
	}
	if cfg.GitHub.AppID == 0 {
		return []Finding{{subject, Warning, github.ErrCannotLend.Error(), "See docs/guides/machines.md."}}
	}
	s, err := store.OpenExisting(ctx, cfg.Database.URL, cfg.DataDir)
	if err != nil {
		return nil // checkStore speaks for the store
	}
	defer s.Close()
	err = s.Read(ctx, func(tx *store.Tx) (err error) {
		for _, name := range cfg.Machines.LendGit {
			err = errors.Join(err, fleet.CheckBorrower(tx, name))
		}
		return err
	})
	if err != nil {
		return []Finding{
			{subject, Warning, err.Error(), "List only on-demand, and machines that were added with --shared."},
		}
	}
	return []Finding{outcome(subject, "those machines can borrow the App's tokens", nil, "")}
}
