package gateway

import (
	"context"
	"fmt"

	"superagent/internal/fleet"
	"superagent/internal/machine/uplink"
	"superagent/internal/store"
)

// withheldError says why no credential was lent. The task hears of it if the machine has none of its own.
type withheldError struct{ error }

// lend gives a machine's git a short-lived token for the repository of one of its calls.
func (g *Gateway) lend(ctx context.Context, l Link, r uplink.Request) (uplink.Response, error) {
	var (
		loan    fleet.Loan
		refusal error
	)
	err := l.Store.Read(ctx, func(tx *store.Tx) error {
		loan, refusal = fleet.LoanFor(tx, g.options.LendGit, l.Machine, r.Call)
		return nil
	})
	switch {
	case err != nil:
		return uplink.Response{}, err
	case refusal != nil:
		return uplink.Response{}, withheldError{refusal}
	}
	forge, _ := g.options.Forges.Serving(loan.Repo)
	if forge == nil {
		return uplink.Response{}, withheldError{
			fmt.Errorf("the gateway's settings do not list the repository %s", loan.Repo),
		}
	}
	token, err := forge.LendGitToken(ctx, loan.Repo, r.Remote, loan.Push)
	if err != nil {
		return uplink.Response{}, withheldError{err}
	}
	g.options.Log.Info("lent a git credential",
		"machine", l.Machine, "call", r.Call, "repo", loan.Repo, "push", loan.Push)
	return uplink.Response{GitToken: token}, nil
}
