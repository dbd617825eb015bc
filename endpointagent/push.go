package endpointagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"superagent/endpointagent/internal/redact"
	"superagent/endpointagent/internal/worktree"
	"superagent/internal/config"
	"superagent/internal/machine"
)

// push is one commit on its way to one branch.
type push struct {
	machine.Pushed
	tree   worktree.Tree
	remote worktree.Remote
	// address is set if the remote is a fork.
	address string
	// has is what the remote is known to have already.
	has []string
	// own is set for the task's own branch, named for one that the call chose, and dirty if changes stay behind.
	own, named, dirty bool
}

func (a *Agent) planPush(ctx context.Context, t *task, git machine.Git, args machine.PushToArgs) (action, error) {
	p, err := readPush(ctx, t.home(), git, args, a.tokens(t))
	if err != nil {
		return action{}, err
	}
	if err := a.checkForSecrets(ctx, p); err != nil {
		return action{}, err
	}
	commits, err := p.tree.Repo.Describe(ctx, p.Commit, p.has...)
	if err != nil {
		return action{}, err
	}
	act := action{
		what: fmt.Sprintf("in %s\npush to %s\n%s", p.tree.Dir, p.destination(), commits),
		do:   func(ctx context.Context) machine.Update { return a.push(ctx, t.ID, p) },
	}
	if q := a.askToPush(t, git, args, p); q.Reason != "" {
		q.Action, act.question = act.what, &q
	}
	return act, nil
}

func (p push) destination() string {
	to := fmt.Sprintf("the branch %s of %s", p.Branch, p.Repo)
	if p.address != "" {
		to += " at " + p.address
	}
	return to
}

// checkForSecrets refuses to publish a value that the machine keeps out of output.
func (a *Agent) checkForSecrets(ctx context.Context, p push) error {
	found, err := p.tree.Repo.Search(ctx, a.redactor.Knows, redact.Margin, p.Commit, p.has...)
	if err != nil || found == "" {
		return err
	}
	return fmt.Errorf("nothing was pushed: %s holds one of this machine's secrets. Take it out of every commit "+
		"that has it, by amending or rebasing; a later commit that deletes it is not enough", found)
}

// thenPush adds to a merge the push of its result, so that one approval covers both.
func (a *Agent) thenPush(ctx context.Context, t *task, m worktree.Merge, merge action) (_ action, err error) {
	repo := t.home().Tree.Repo
	p := push{tree: *t.home().Tree, has: []string{"--remotes=" + repo.Remote}}
	if p.remote, err = repo.Connect(ctx, "", a.tokens(t)); err != nil {
		return action{}, err
	}
	p.Pushed = machine.Pushed{Repo: p.remote.Name(), Branch: m.Branch, Commit: m.Result}
	if err := p.checkAhead(ctx); err != nil {
		return action{}, err
	}
	if err := a.checkForSecrets(ctx, p); err != nil {
		return action{}, err
	}
	others, err := repo.Describe(ctx, m.Tip, p.has...)
	what := fmt.Sprintf("%s\nand push %s to %s, with what it has already and the remote lacks:\n%s",
		merge.what, m.Branch, p.Repo, others)
	return action{
		what: what,
		question: &machine.Question{
			Reason: fmt.Sprintf("May these commits go onto your branch %s, and that be pushed?", m.Branch),
			Action: what,
		},
		do: func(ctx context.Context) machine.Update {
			merged := merge.do(ctx)
			if merged.Failed {
				return merged
			}
			pushed := a.push(ctx, t.ID, p)
			pushed.Output = merged.Output + "\n" + pushed.Output
			return pushed
		},
	}, err
}

// askToPush returns a question with no reason if there is nothing to ask.
func (a *Agent) askToPush(t *task, git machine.Git, args machine.PushToArgs, p push) (q machine.Question) {
	// Work moves easily between a task's folders, so one private folder makes them all so.
	private := slices.ContainsFunc(t.Homes, func(h *home) bool {
		return h.Private && h.Tree.Repo.Name == p.tree.Repo.Name
	})
	q.Contained = p.own && !private && !args.WithUncommitted
	switch {
	case args.WithUncommitted:
		q.Reason = "May these commits be pushed, with the changes that you had not committed?"
	case t.home().Source.Stranger:
		q.Reason = "May a stranger's commits be pushed? CI may then run them with the repository's secrets."
	case p.named:
		q.Reason = fmt.Sprintf("May these commits be pushed to %s?", p.Branch)
	case private:
		q.Reason = "This task began from work that you have not pushed. May these commits be pushed?"
	case git.NoForge, t.mode == config.Ask:
		q.Reason = "May these commits be pushed?"
	case !p.own && !a.heedsServer(q) && !slices.Contains(t.Branches, p.destination()):
		// Only the server says that it is the branch of a pull request.
		q.Reason, q.Branch = fmt.Sprintf("May these commits be pushed to %s?", p.Branch), p.destination()
	}
	return q
}

// readPush works out what a push would send, and where.
func readPush(
	ctx context.Context, h *home, git machine.Git, args machine.PushToArgs, tokens worktree.Tokens,
) (p push, err error) {
	w, err := h.latestWork(ctx)
	if err != nil {
		return p, err
	}
	if err := checkOwnBranch(git.Branch); err != nil {
		return p, err
	}
	p.tree, p.Branch = *h.Tree, cmp.Or(git.PushBranch, args.Branch, git.Branch)
	if git.NoForge && args.Branch == "" && w.Head == h.Merged.Head {
		p.Branch = cmp.Or(h.Merged.Branch, p.Branch)
	}
	if git.PushBranch != "" {
		if h.Source.Pull != git.Pull || !strings.EqualFold(w.Repo.Name, git.Repo) {
			return p, fmt.Errorf("this task pushes to pull request %d of %s, which this folder did not start from; "+
				"check that out first", git.Pull, git.Repo)
		}
		p.address = git.PushURL
	} else {
		p.own, p.named = p.Branch == git.Branch, p.Branch != git.Branch
	}
	if p.remote, err = w.Repo.Connect(ctx, p.address, tokens); err != nil {
		return p, err
	}
	if !args.WithUncommitted {
		w, err = w.Own(ctx)
	}
	if errors.Is(err, worktree.ErrEntangled) {
		return p, fmt.Errorf("nothing was pushed: %w. Ask the owner to commit theirs, "+
			"or whether those may be pushed too, with with_uncommitted", err)
	}
	if err != nil {
		return p, err
	}
	p.Repo, p.Commit, p.has = p.remote.Name(), w.Head, append([]string{"--remotes=" + w.Repo.Remote}, h.Published...)
	if _, p.dirty, err = h.Tree.Status(ctx); err != nil {
		return p, err
	}
	if h.Source.Fetch {
		p.has = append(p.has, w.Base)
	}
	switch {
	case w.Head == w.Base && p.dirty:
		return p, errors.New("nothing was pushed: the changes are uncommitted, so commit them first")
	case p.named:
		return p, p.aim(ctx, w)
	case w.Head == w.Base && !h.Private:
		return p, errors.New("there is nothing to push: the branch has no new commits")
	}
	return p, nil
}

// aim settles a push to a branch that the call named.
// If the owner's branch of that name has the work, that is what goes.
func (p *push) aim(ctx context.Context, w worktree.Work) error {
	local, err := w.Repo.Tip(ctx, p.Branch)
	if err != nil {
		return err
	}
	if local != "" {
		if w, err = w.Beside(ctx, local); err != nil {
			return fmt.Errorf("nothing was pushed: the task began from another branch than %s, and %w", p.Branch, err)
		}
		merged, err := w.Repo.Contains(ctx, local, w.Head)
		if err != nil {
			return err
		}
		p.Commit = w.Head
		if merged {
			p.Commit = local
		}
	}
	return p.checkAhead(ctx)
}

// checkAhead finds what the remote's branch has, and what a push would be refused for, so that nobody is asked in vain.
func (p *push) checkAhead(ctx context.Context) error {
	repo := p.tree.Repo
	tracking := repo.Tracking(p.Branch)
	theirs, err := p.remote.FetchBranch(ctx, p.Branch, tracking)
	if err != nil || theirs == "" {
		return err
	}
	p.has = []string{theirs}
	there, err := repo.Contains(ctx, theirs, p.Commit)
	if err != nil || there {
		return cmp.Or(err, fmt.Errorf("there is nothing to push: %s of %s already has these commits", p.Branch, p.Repo))
	}
	ahead, err := repo.Contains(ctx, p.Commit, theirs)
	if err != nil || ahead {
		return err
	}
	return fmt.Errorf("nothing was pushed: %s of %s has commits that yours lacks. They have been fetched: "+
		"run `git merge %s`, test, and try again",
		p.Branch, p.Repo, tracking)
}

func (a *Agent) push(ctx context.Context, taskID string, p push) machine.Update {
	err := a.withTask(ctx, taskID, func(t *task) error {
		return a.locks.with(ctx, p.tree.Repo.GitDir, func() error {
			if err := p.remote.Push(ctx, p.Commit, p.Branch, p.tree.Theirs()); err != nil {
				return err
			}
			h := t.homeAt(p.tree.Dir)
			h.Published = append(h.Published, p.Commit)
			if p.own {
				h.Resume = p.Branch
			}
			if p.address == "" {
				_ = p.tree.Repo.Track(ctx, p.Branch, p.Commit) // the owner's next fetch does the same
			}
			return nil
		})
	})
	u := resultOf(fmt.Sprintf("Pushed %.12s to the branch %s of %s.", p.Commit, p.Branch, p.Repo), err)
	if err != nil {
		return u
	}
	u.Pushed = &p.Pushed
	if p.dirty {
		u.Output += " Some changes are uncommitted, and were not pushed."
	}
	return u
}
