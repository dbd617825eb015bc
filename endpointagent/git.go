package endpointagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/worktree"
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
	returning := slices.ContainsFunc(t.Homes, func(h *home) bool { return h.Ready && h.Source == s })
	if err := a.moveTo(ctx, t, s, git.Branch); err != nil {
		return "", err
	}
	h := t.home()
	said := "The task's folder is now " + h.Dir
	if h.Tree != nil {
		said += ", on the branch " + h.Tree.Branch
	}
	if said += "."; returning && s.Fetch {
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

// push is one commit on its way to one branch.
type push struct {
	machine.Pushed
	tree   worktree.Tree
	remote worktree.Remote
	// own is set for the task's own branch, and dirty if changes stay behind.
	own, dirty bool
}

func (a *Agent) planPush(ctx context.Context, t *task, git machine.Git) (action, error) {
	p, err := readPush(ctx, t.home(), git, a.tokens(t))
	if err != nil {
		return action{}, err
	}
	act := action{do: func(ctx context.Context) machine.Update { return a.push(ctx, t.ID, p) }}
	what := fmt.Sprintf("in %s\npush %s to the branch %s of %s", p.tree.Dir, p.Commit, p.Branch, p.Repo)
	if !p.own && git.PushURL != "" {
		what += " at " + git.PushURL
	}
	act.what = what
	// Work moves easily between a task's folders, so one private folder makes them all so.
	switch {
	case slices.ContainsFunc(t.Homes, func(h *home) bool { return h.Private && h.Tree.Repo.Name == p.tree.Repo.Name }):
		act.question = &machine.Question{Reason: "This task began from your uncommitted changes or unpushed commits. May it push, and so publish them?", Action: what}
	case t.home().Source.Stranger:
		act.question = &machine.Question{Reason: "May a stranger's commits be pushed? CI may then run them with the repository's secrets.", Action: what}
	case t.mode == config.Ask, !p.own && a.trustsOnlyItsDesk(): // only the server vouches for another branch
		act.question = &machine.Question{Reason: "May this be pushed?", Action: what}
	}
	return act, nil
}

// readPush works out what a push would send, and where.
func readPush(ctx context.Context, h *home, git machine.Git, tokens worktree.Tokens) (p push, err error) {
	if h.Tree == nil {
		return p, errNoWorktree
	}
	if err := checkOwnBranch(git.Branch); err != nil {
		return p, err
	}
	address := ""
	if p.tree, p.own, p.Branch = *h.Tree, git.PushBranch == "", cmp.Or(git.PushBranch, git.Branch); !p.own {
		if h.Source.Pull != git.Pull || !strings.EqualFold(h.Tree.Repo.Name, git.Repo) {
			return p, fmt.Errorf("this task pushes to pull request %d of %s, which this folder did not start from; check that out first", git.Pull, git.Repo)
		}
		address = git.PushURL
	}
	if p.remote, err = h.Tree.Repo.Connect(ctx, address, tokens); err != nil {
		return p, err
	}
	p.Repo = p.remote.Name()
	if p.Commit, p.dirty, err = h.Tree.Status(ctx); err != nil || p.Commit != h.Tree.Base || h.Private && !p.dirty {
		return p, err
	}
	if p.dirty {
		return p, errors.New("nothing was pushed: the changes are uncommitted, so commit them first")
	}
	return p, errors.New("there is nothing to push: the branch has no new commits")
}

func (a *Agent) push(ctx context.Context, taskID string, p push) machine.Update {
	err := a.withTask(ctx, taskID, func(t *task) error {
		err := a.locks.with(ctx, p.tree.Repo.GitDir, func() error { return p.remote.Push(ctx, p.Commit, p.Branch, p.tree.Theirs()) })
		if h := t.homeOf(p.tree.Dir); err == nil && h != nil {
			if h.Published = append(h.Published, p.Commit); p.own {
				h.Resume = p.Branch
			}
		}
		return err
	})
	u := resultOf(fmt.Sprintf("Pushed %.12s to the branch %s of %s.", p.Commit, p.Branch, p.Repo), err)
	if err != nil {
		return u
	}
	if u.Pushed = &p.Pushed; p.dirty {
		u.Output += " Some changes are uncommitted, and were not pushed."
	}
	return u
}
