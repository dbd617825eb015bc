package endpointagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"superagent/endpointagent/internal/worktree"
	"superagent/internal/machine"
)

var errNoWorktree = errors.New("the task's folder is not a git worktree; use checkout to start from a repository")

// tokens gives git its credentials for the task's call in hand.
func (a *Agent) tokens(t *task) worktree.Tokens {
	if a.options.GitToken == nil {
		return nil
	}
	return func(ctx context.Context, address string) (string, error) {
		return a.options.GitToken(ctx, t.LastCall, address)
	}
}

func (a *Agent) planCheckout(call machine.Call, args machine.CheckoutArgs) action {
	return action{do: func(ctx context.Context) machine.Update {
		var said string
		err := a.withTask(ctx, call.Task, func(t *task) (err error) {
			t.LastCall = call.ID // another may have been planned since
			said, err = a.checkout(ctx, t, call.Git, args)
			return err
		})
		return resultOf(said, err)
	}}
}

func (a *Agent) checkout(ctx context.Context, t *task, git machine.Git, args machine.CheckoutArgs) (string, error) {
	s, err := a.askedSource(ctx, t, git, args)
	if err != nil {
		return "", err
	}
	if err := a.dropUnused(ctx, t); err != nil {
		return "", err
	}
	returning := slices.ContainsFunc(t.Homes, func(h *home) bool { return h.Ready && h.Source == s })
	if err := a.moveTo(ctx, t, s, git.Branch); err != nil {
		return "", err
	}
	h := t.home()
	said := "The task's folder is now " + h.Dir
	if h.Tree != nil && !h.Tree.Detached {
		said += ", on the branch " + h.Tree.Branch
	}
	said += "."
	if returning && s.Fetch {
		said += " It is as you left it. " + a.refresh(ctx, h, a.tokens(t))
	}
	for _, earlier := range t.Homes[1:] {
		if earlier.Ready {
			said += "\nAn earlier folder is kept: " + earlier.Dir
		}
	}
	return said, nil
}

// refresh fetches what a worktree began from, which commands may have no credentials for, and says how that went.
func (a *Agent) refresh(ctx context.Context, h *home, tokens worktree.Tokens) string {
	var refs string
	err := a.locks.with(ctx, h.Tree.Repo.GitDir, func() error {
		remote, err := h.Tree.Repo.Connect(ctx, "", tokens)
		if err != nil {
			return err
		}
		if refs, _, err = remote.FetchDefault(ctx); err != nil || h.Source.Pull == 0 {
			return err
		}
		head, err := remote.FetchPull(ctx, h.Source.Pull, h.Tree.Theirs())
		if err == nil {
			refs, h.Published = refs+", and the pull request's head as "+h.Tree.Theirs(), append(h.Published, head)
		}
		return err
	})
	if err != nil {
		return "Nothing newer could be fetched: " + err.Error()
	}
	return "Freshly fetched, and not merged: " + refs
}

func planDiff(h *home) (action, error) {
	if h.Tree == nil {
		return action{}, errNoWorktree
	}
	return action{do: func(ctx context.Context) machine.Update {
		diff, err := h.Tree.Diff(ctx)
		text := fmt.Sprintf("Branch %s, since %.12s:\n%s", h.Tree.Branch, h.Tree.Base, cmp.Or(diff, "No changes."))
		return resultOf(text, err)
	}}, nil
}
