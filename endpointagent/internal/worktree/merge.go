package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Merge is a way forward for one of the owner's branches. All of it is worked out before anything is changed.
type Merge struct {
	repo   Repo
	Branch string
	// The branch goes from Tip to Result, which is Commit or else a merge of the two.
	Tip, Commit, Result string
}

// Branch returns the branch that the owner's checkout is on, or nothing.
func (r Repo) Branch(ctx context.Context) (string, error) {
	ref, err := r.owners().find(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// CheckedOut returns the folder that has a branch checked out, or nothing.
func (r Repo) CheckedOut(ctx context.Context, branch string) (string, error) {
	return r.git().run(ctx, "for-each-ref", "--format=%(worktreepath)", "refs/heads/"+branch)
}

// Beside returns the work as it is, if tip has its base. Otherwise it moves the commits to tip,
// so that they do not bring along those of the branch that they began on.
func (w Work) Beside(ctx context.Context, tip string) (Work, error) {
	based, err := w.Repo.Contains(ctx, tip, w.Base)
	if err != nil || based {
		return w, err
	}
	onTop, err := w.Repo.Contains(ctx, w.Head, w.Base)
	if err != nil || !onTop {
		return w, err
	}
	head, err := w.Repo.replay(ctx, w.Base, w.Head, tip)
	return Work{w.Repo, tip, head}, err
}

// PlanMerge works out how a branch, which is at tip, gets a commit. It fails with a Conflict, or
// if the owner's checkout is in the way.
func (r Repo) PlanMerge(ctx context.Context, branch, tip, commit, message string) (Merge, error) {
	m := Merge{repo: r, Branch: branch, Tip: tip, Commit: commit, Result: tip}
	merged, err := r.Contains(ctx, tip, commit)
	if err != nil || merged {
		return m, err
	}
	ahead, err := r.Contains(ctx, commit, tip)
	if err != nil {
		return m, err
	}
	m.Result = commit
	if !ahead {
		tree, err := r.join(ctx, tip, commit)
		if err != nil {
			return m, err
		}
		if m.Result, err = r.commitLike(ctx, commit, message, tree, []string{tip, commit}); err != nil {
			return m, err
		}
	}
	return m, m.checkWay(ctx)
}

// checkWay finds what Do would refuse, so that nobody is asked in vain.
func (m Merge) checkWay(ctx context.Context) error {
	current, err := m.repo.Branch(ctx)
	if err != nil {
		return err
	}
	if current != m.Branch {
		dir, err := m.repo.CheckedOut(ctx, m.Branch)
		if dir != "" {
			return fmt.Errorf("%s is checked out in %s, which is not the task's to change; the owner can merge there",
				m.Branch, dir)
		}
		return err
	}
	edited, err := m.repo.owners().uncommitted(ctx, "no")
	if err != nil {
		return err
	}
	out, err := m.repo.git().run(ctx, "diff-tree", "-r", "-z", "--name-status", m.Tip, m.Result, "--")
	var inTheWay InTheWay
	for change := range slices.Chunk(records(out), 2) {
		name := change[len(change)-1]
		info, _ := os.Lstat(filepath.Join(m.repo.Checkout, name))
		_, isEdited := slices.BinarySearch(edited, name)
		if isEdited || change[0] == "A" && info != nil && !info.IsDir() {
			inTheWay = append(inTheWay, name)
		}
	}
	if len(inTheWay) > 0 {
		return inTheWay
	}
	return err
}

// InTheWay names the owner's files that a merge would overwrite.
type InTheWay []string

func (w InTheWay) Error() string {
	return "it would overwrite what the owner has not committed, in " + Names(w)
}

// Do moves the branch, and the owner's files if they have it checked out. Git refuses, and changes
// nothing, if the branch has gained a commit since the plan or a file would be lost.
func (m Merge) Do(ctx context.Context) error {
	current, err := m.repo.Branch(ctx)
	if err != nil {
		return err
	}
	const action = "GIT_REFLOG_ACTION=superagent merge"
	if current == m.Branch {
		return m.repo.owners().withEnv(action).
			do(ctx, "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", m.Result)
	}
	// Unlike update-ref, this spares a branch that is being rebased, or is checked out elsewhere.
	return m.repo.git().withEnv(action).do(ctx, "fetch", "--no-tags", "--no-prune", "--no-write-fetch-head",
		"--no-recurse-submodules", "--", m.repo.GitDir, m.Result+":refs/heads/"+m.Branch)
}

// uncommitted lists, in order, the files that differ from the last commit. untracked is a mode of git status.
func (g git) uncommitted(ctx context.Context, untracked string) (names []string, err error) {
	out, err := g.run(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files="+untracked,
		"--ignore-submodules=all")
	for _, record := range records(out) {
		names = append(names, record[min(len(record), len("XY ")):])
	}
	slices.Sort(names)
	return names, err
}
