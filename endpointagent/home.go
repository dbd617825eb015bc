package endpointagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"superagent/endpointagent/internal/worktree"
	"superagent/internal/machine"
)

// settle makes sure that a task has a folder to work in.
func (a *Agent) settle(ctx context.Context, t *task, git machine.Git) error {
	if len(t.Homes) > 0 {
		return a.prepare(ctx, t, t.home())
	}
	s, err := a.firstSource(ctx, git)
	if err != nil {
		return err
	}
	return a.moveTo(ctx, t, s, git.Branch)
}

// moveTo switches a task to its folder for a source, which is made if need be.
func (a *Agent) moveTo(ctx context.Context, t *task, s source, branch string) error {
	i := slices.IndexFunc(t.Homes, func(h *home) bool { return h.Source == s })
	if i < 0 {
		h, err := a.newHome(ctx, t, s, branch)
		if err != nil {
			return err
		}
		i, t.Homes = len(t.Homes), append(t.Homes, h)
	}
	if err := a.prepare(ctx, t, t.Homes[i]); err != nil {
		return err
	}
	t.enter(t.Homes[i])
	return nil
}

// newHome picks a folder and a local branch that hold nobody's work.
func (a *Agent) newHome(ctx context.Context, t *task, s source, branch string) (*home, error) {
	if s.Repo.GitDir == "" {
		return &home{Source: s, Dir: cmp.Or(s.Plain, filepath.Join(a.folders.workspace, t.ID))}, nil
	}
	if err := checkOwnBranch(branch); err != nil {
		return nil, err
	}
	dir := firstFree(filepath.Join(a.folders.workspace, t.ID), func(dir string) bool {
		return exists(dir) || slices.ContainsFunc(t.Homes, func(h *home) bool { return h.Dir == dir })
	})
	local := firstFree(branch, func(name string) bool {
		return slices.ContainsFunc(t.Homes, func(h *home) bool {
			return h.Tree != nil && h.Tree.Repo.GitDir == s.Repo.GitDir && h.Tree.Branch == name
		})
	})
	h := &home{Source: s, Dir: dir, Tree: &worktree.Tree{Repo: s.Repo, Dir: dir, Branch: local}}
	if s.Fetch && s.Pull == 0 && local == branch {
		h.Resume = branch // the task may have pushed from another machine
	}
	_, err := s.Repo.HasBranch(ctx, local) // which checks the name
	return h, err
}

func checkOwnBranch(branch string) error {
	if !strings.HasPrefix(branch, machine.BranchPrefix) {
		return fmt.Errorf("the branch %q is not the task's own: it does not start with %s",
			branch, machine.BranchPrefix)
	}
	return nil
}

// firstFree returns name, or name-2, name-3 and so on.
func firstFree(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	return free
}

// prepare makes a folder, unless it is there.
func (a *Agent) prepare(ctx context.Context, t *task, h *home) (err error) {
	if h.stands() && h.Left != "" {
		return a.locks.with(ctx, h.Tree.Repo.GitDir, func() error { return h.regain(ctx) })
	} else if h.stands() {
		return nil
	}
	h.Ready, h.Told = false, nil
	if h.Tree == nil {
		err = os.MkdirAll(h.Dir, 0o700)
		if h.Source.Plain != "" {
			h.Guarded = a.folders.guarded(h.Dir)
		}
	} else if err = a.saveTask(t); err == nil { // so that after a crash the half-made folder is known as ours
		err = a.locks.with(ctx, h.Tree.Repo.GitDir, func() error { return a.makeTree(ctx, h, a.tokens(t)) })
	}
	if err != nil {
		return fmt.Errorf("the task's folder could not be made: %w", err)
	}
	h.Anonymous = lacksIdentity(ctx, h.Dir)
	h.Ready, h.Since = ctx.Err() == nil, time.Now()
	return ctx.Err()
}

func (a *Agent) makeTree(ctx context.Context, h *home, tokens worktree.Tokens) (err error) {
	was := *h
	was.Tree = new(*h.Tree)
	defer func() {
		if err != nil { // the next attempt must find the earlier work as this one did
			*h = was
		}
	}()
	if err := findBase(ctx, h, tokens); err != nil {
		return err
	}
	start := h.Tree.Base
	if h.Resume != "" {
		remote, err := h.Tree.Repo.Connect(ctx, "", tokens)
		if err != nil {
			return err
		}
		pushed, err := remote.FetchBranch(ctx, h.Resume, h.Tree.Theirs())
		if err != nil {
			return err
		}
		if pushed != "" {
			start, h.Published = pushed, append(h.Published, pushed)
		}
	}
	if was.Tree.Base != "" {
		if start, err = h.resumeAt(ctx, was, start); err != nil {
			return err
		}
	}
	if !h.Source.Stranger { // the owner's filters would run on files of a stranger's choosing
		if h.Tree.Filters, err = h.Tree.Repo.Filters(ctx); err != nil {
			return err
		}
	}
	if err := h.Tree.Create(ctx, start); err != nil {
		return err
	}
	h.Onto, h.Left = cmp.Or(was.Onto, h.Onto), ""
	if err := os.RemoveAll(a.setupMarker(h)); err != nil || h.Source.Stranger {
		return err
	}
	return a.copyIgnored(ctx, *h.Tree)
}

// findBase works out the commit that a worktree begins from.
func findBase(ctx context.Context, h *home, tokens worktree.Tokens) error {
	s := h.Source
	if !s.Fetch {
		head, err := s.Repo.Head(ctx)
		if err != nil {
			return err
		}
		h.Tree.Base, h.From = head, "the owner's last commit"
		if s.Snapshot != "" && s.Repo.Has(ctx, s.Snapshot) {
			h.Tree.Base, h.From = s.Snapshot, "the owner's checkout with its uncommitted changes"
		}
		if h.Tree.Detached, err = (worktree.Work{Repo: s.Repo, Base: h.Tree.Base}).Carries(ctx); err != nil {
			return err
		}
		if h.Onto, err = s.Repo.Branch(ctx); err != nil {
			return err
		}
		h.Private, err = s.Repo.Unpublished(ctx, h.Tree.Base)
		return err
	}
	remote, err := s.Repo.Connect(ctx, "", tokens)
	if err != nil {
		return err
	}
	if h.From, h.Tree.Base, err = remote.FetchDefault(ctx); err != nil || s.Pull == 0 {
		h.Onto = strings.TrimPrefix(h.From, s.Repo.Remote+"/")
		return err
	}
	h.From = fmt.Sprintf("the head of pull request %d; the default branch is %s", s.Pull, h.From)
	h.Tree.Base, err = remote.FetchPull(ctx, s.Pull, h.Tree.Theirs())
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
