package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Tree is a task's worktree.
type Tree struct {
	Repo Repo `json:"repo"`
	// Dir's last part must suit a ref, and be used by no other worktree of Repo.
	Dir    string `json:"dir"`
	Branch string `json:"branch"`
	// Base is the commit against which the task's change is shown.
	Base string `json:"base"`
	// Detached is set if Base holds the owner's uncommitted changes, which must stay off every branch.
	Detached bool `json:"detached,omitempty"`
	// Filters are the owner's, as they were when it was made. A task cannot change them.
	Filters []Filter `json:"filters,omitempty"`
}

// Theirs is the ref to which other people's commits are fetched.
func (t Tree) Theirs() string { return "refs/superagent/" + filepath.Base(t.Dir) }

// gitDir is worked out, since the .git file in the worktree could say anything.
func (t Tree) gitDir() string { return filepath.Join(t.Repo.GitDir, "worktrees", filepath.Base(t.Dir)) }

// Create makes the worktree at start or, unless it is Detached, where its branch is if that exists.
// It replaces whatever is in Dir, such as the remains of an earlier attempt.
func (t *Tree) Create(ctx context.Context, start string) error {
	exists, err := t.Repo.HasBranch(ctx, t.Branch)
	if err != nil {
		return err
	}
	if err := t.Erase(); err != nil {
		return err
	}
	args := []string{"--no-track", "-b", t.Branch, "--", t.Dir, start}
	if t.Detached {
		args = []string{"--detach", "--", t.Dir, start}
	} else if exists {
		args = []string{"--", t.Dir, t.Branch}
	}
	if err := t.Repo.git().do(ctx,
		append([]string{"worktree", "add", "--quiet", "--no-checkout"}, args...)...); err != nil {
		return err
	}
	g, err := t.git(ctx)
	if err != nil {
		return err
	}
	if err := g.do(ctx, "reset", "--quiet", "--hard"); err != nil {
		return err
	}
	if err := t.trustIndex(ctx, g); err != nil {
		return err
	}
	// A branch that is taken up again may have left Base's line some way back.
	shared, err := g.find(ctx, "merge-base", "HEAD", t.Base)
	if shared != "" && !t.Detached {
		t.Base = shared
	}
	return err
}

// Status returns the commit that the worktree is on, and whether it has changes besides.
func (t Tree) Status(ctx context.Context) (head string, dirty bool, err error) {
	g, err := t.git(ctx)
	if err != nil {
		return "", false, err
	}
	if head, err = g.run(ctx, "rev-parse", "--verify", "HEAD^{commit}"); err != nil {
		return "", false, err
	}
	changes, err := g.run(ctx, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=all")
	return head, changes != "", err
}

// HoldsWork says whether Remove would lose anything but ignored files. The commits in safe are kept elsewhere.
func (t Tree) HoldsWork(ctx context.Context, safe []string) (bool, error) {
	head, dirty, err := t.Status(ctx)
	if err != nil || dirty {
		return true, err
	}
	g, err := t.git(ctx)
	if err != nil {
		return true, err
	}
	// Submodules are never looked into, so one that is checked out may hold anything.
	entries, err := g.files(ctx, "--stage")
	if err != nil || slices.ContainsFunc(entries, func(entry string) bool {
		_, name, _ := strings.Cut(entry, "\t")
		return strings.HasPrefix(entry, "160000 ") && IsRepo(filepath.Join(t.Dir, name))
	}) {
		return true, err
	}
	unpushed, err := g.run(ctx, slices.Concat(
		[]string{"rev-list", "-1", "--ignore-missing", head, "refs/heads/" + t.Branch, "--not", "--remotes", t.Base},
		safe, []string{"--"})...)
	return err != nil || unpushed != "", err
}

// Remove deletes the worktree and its branch. Repeating it is harmless.
func (t Tree) Remove(ctx context.Context) error {
	if err := t.Erase(); err != nil {
		return err
	}
	if err := t.Repo.git().do(ctx, "update-ref", "--no-deref", "-d", t.Theirs()); err != nil {
		return err
	}
	if exists, err := t.Repo.HasBranch(ctx, t.Branch); err != nil || !exists {
		return err
	}
	// Unlike update-ref, this spares a branch that the owner has checked out.
	return t.Repo.git().do(ctx, "branch", "--quiet", "-D", "--", t.Branch)
}

// Erase deletes the worktree and leaves its branch.
func (t Tree) Erase() error { return errors.Join(os.RemoveAll(t.Dir), os.RemoveAll(t.gitDir())) }
