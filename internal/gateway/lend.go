package gateway

import (
	"context"
	"errors"

	"superagent/internal/store"
	"superagent/internal/uplink"
	"superagent/internal/work"
)

// withheldError says why no credential was lent. The task hears of it if the machine has none of its own.
type withheldError struct{ error }

// lend gives a machine's git a short-lived token for the repository of one of its calls.
func (g *Gateway) lend(ctx context.Context, l Link, r uplink.Request) (uplink.Response, error) {
	var (
		loan    work.Loan
		refusal error
	)
	err := l.Store.Read(ctx, func(tx *store.Tx) error {
		loan, refusal = work.LoanFor(tx, g.options.LendGit, l.Machine, r.Call)
		return nil
	})
	switch {
	case err != nil:
		return uplink.Response{}, err
	case refusal != nil:
		return uplink.Response{}, withheldError{refusal}
	case g.options.GitHub == nil:
		return uplink.Response{}, withheldError{errors.New("the gateway has no GitHub settings")}
	}
	token, err := g.options.GitHub.LendGitToken(ctx, loan.Repo, r.Remote, loan.Push)
	if err != nil {
		return uplink.Response{}, withheldError{err}
	}
	g.options.Log.Info("lent a git credential", "machine", l.Machine, "call", r.Call, "repo", loan.Repo, "push", loan.Push)
	return uplink.Response{GitToken: token}, nil
}
