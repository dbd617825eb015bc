package worktree

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"superagent/internal/machine"
)

// Detach lets go of the worktree's branch, so that the owner can check it out. No file changes.
func (t Tree) Detach(ctx context.Context, head string) error {
	g, err := t.git(ctx)
	if err != nil {
		return err
	}
	return g.do(ctx, "update-ref", "--no-deref", "HEAD", head)
}

// Attach puts the worktree on its branch, which is made at head. No file changes.
func (t Tree) Attach(ctx context.Context, head string) error {
	g, err := t.git(ctx)
	if err != nil {
		return err
	}
	if err := t.SetBranch(ctx, head); err != nil {
		return err
	}
	return g.do(ctx, "symbolic-ref", "HEAD", "refs/heads/"+t.Branch)
}

// Attached says whether the worktree is on a branch.
func (t Tree) Attached(ctx context.Context) (bool, error) {
	g, err := t.git(ctx)
	if err != nil {
		return false, err
	}
	ref, err := g.find(ctx, "symbolic-ref", "--quiet", "HEAD")
	return ref != "", err
}

// SetBranch puts the task's branch on a commit. It fails if anyone has the branch checked out.
func (t Tree) SetBranch(ctx context.Context, commit string) error {
	// Git would move the branch that it leads to, which could be the owner's.
	if to, err := t.Repo.git().find(ctx, "symbolic-ref", "--quiet", "refs/heads/"+t.Branch); err != nil || to != "" {
		return cmp.Or(err, fmt.Errorf("the branch %s is only another name for %s", t.Branch, to))
	}
	return t.Repo.git().do(ctx, "branch", "--quiet", "--force", "--no-track", "--", t.Branch, commit)
}

// Rebasing says whether a rebase has stopped midway in the worktree.
func (t Tree) Rebasing() bool {
	return slices.ContainsFunc([]string{"rebase-merge", "rebase-apply"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(t.gitDir(), name))
		return err == nil
	})
}

// Uncommitted lists the files that are changed or new, and then those among some names that git ignores.
func (t Tree) Uncommitted(ctx context.Context, names ...string) ([]string, error) {
	g, err := t.git(ctx)
	if err != nil {
		return nil, err
	}
	changed, err := g.uncommitted(ctx, "normal")
	if err != nil || len(names) == 0 {
		return changed, err
	}
	ignored, err := g.withEnv("GIT_LITERAL_PATHSPECS=1").
		files(ctx, append([]string{"--others", "--ignored", "--exclude-standard", "--"}, names...)...)
	return append(changed, ignored...), err
}

// Undelivered counts the commits up to tip that are on none of the owner's branches, no remote, and not in safe.
func (t Tree) Undelivered(ctx context.Context, tip string, safe []string) (int, error) {
	args := []string{"rev-list", "--count", "--ignore-missing", tip, "--not", t.Base,
		"--exclude=" + machine.BranchPrefix + "*", "--branches", "--remotes"}
	count, err := t.Repo.git().run(ctx, slices.Concat(args, safe, []string{"--"})...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}

// Tracking is the ref at which git remembers where a branch of the repository's own remote is.
func (r Repo) Tracking(branch string) string { return "refs/remotes/" + r.Remote + "/" + branch }

// Track records a push to the repository's own remote, as git does for one that names it.
func (r Repo) Track(ctx context.Context, branch, commit string) error {
	return r.git().do(ctx, "update-ref", r.Tracking(branch), commit)
}
