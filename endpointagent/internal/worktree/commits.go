package worktree

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

const (
	// maxListed is how many commits, and how many files, a person is shown.
	maxListed = 100
	// maxReplayed is how many commits are moved to another base.
	maxReplayed = 500
)

// Conflict names the files that two lines of work changed in ways that git cannot join.
type Conflict []string

func (c Conflict) Error() string { return "there are conflicts in " + Names(c) }

// Names lists some files for a person.
func Names(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// Tip returns the commit that a local branch is on, or nothing if there is no such branch.
func (r Repo) Tip(ctx context.Context, branch string) (string, error) {
	if err := r.checkBranch(ctx, branch); err != nil {
		return "", err
	}
	return r.git().commit(ctx, "refs/heads/"+branch)
}

// Has says whether a commit is still there. Git prunes one that has been on no branch for some weeks.
func (r Repo) Has(ctx context.Context, commit string) bool {
	found, _ := r.git().commit(ctx, commit)
	return found != ""
}

// Contains says whether commit is in the history of tip.
func (r Repo) Contains(ctx context.Context, tip, commit string) (bool, error) {
	beyond, err := r.git().run(ctx, "rev-list", "-1", commit, "--not", tip, "--")
	return err == nil && beyond == "", err
}

// Describe lists the commits up to tip that none of others has, and the files that they change.
// The same commits always give the same text, and others never do.
func (r Repo) Describe(ctx context.Context, tip string, others ...string) (string, error) {
	span := slices.Concat([]string{"--ignore-missing", tip, "--not"}, others, []string{"--"})
	count, err := r.git().run(ctx, append([]string{"rev-list", "--count"}, span...)...)
	if err != nil || count == "0" {
		return "No new commits, at " + tip, err
	}
	log := func(flags ...string) (string, error) {
		return r.git().run(ctx, slices.Concat([]string{"log", "--no-show-signature", "--no-color"}, flags, span)...)
	}
	commits, err := log(fmt.Sprint("-", maxListed), "--abbrev=12", "--format=  %h %s (by %an)")
	if err != nil {
		return "", err
	}
	changed, err := log("--format=", "--name-only", "--no-renames", "--diff-merges=combined", "-z")
	files := slices.Compact(slices.Sorted(slices.Values(records(changed))))
	heading := count + " commits"
	if count == "1" {
		heading = "1 commit"
	} else if strings.Count(commits, "\n")+1 == maxListed {
		heading += fmt.Sprintf(", of which the last %d are listed", maxListed)
	}
	return fmt.Sprintf("%s, up to %s:\n%s\nFiles: %s", heading, tip, commits, Names(files)), err
}

func (r Repo) treeOf(ctx context.Context, commit string) (string, error) {
	return r.git().run(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

// join returns the tree that merging two commits would give, or a Conflict. It touches no file and no branch.
func (r Repo) join(ctx context.Context, ours, theirs string) (string, error) {
	out, err := r.git().run(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	exit, _ := errors.AsType[*exec.ExitError](err)
	switch fields := records(out); {
	case err == nil && len(fields) > 0:
		return fields[0], nil
	case exit != nil && exit.ExitCode() == 1 && len(fields) > 0:
		return "", Conflict(fields[1:])
	case exit != nil && exit.ExitCode() == 129:
		return "", errors.New("this takes git 2.38 or later, and the machine has an older one")
	}
	return "", errors.Join(errors.New("the commits could not be merged"), err)
}

// apply returns the tree of onto with the change between two commits made to it, or a Conflict.
func (r Repo) apply(ctx context.Context, from, to, onto string) (string, error) {
	var sides []string
	for _, commit := range []string{onto, to} { // as children of from, they have it for their merge base
		side, err := r.git().withEnv(Identity...).
			run(ctx, "commit-tree", "--no-gpg-sign", "-p", from, "-m", "A side of a merge", commit+"^{tree}")
		if err != nil {
			return "", err
		}
		sides = append(sides, side)
	}
	return r.join(ctx, sides[0], sides[1])
}

// gives says whether making the change between two commits to onto gives the files of want.
func (r Repo) gives(ctx context.Context, from, to, onto, want string) (bool, error) {
	got, err := r.apply(ctx, from, to, onto)
	if _, conflicts := errors.AsType[Conflict](err); conflicts {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	tree, err := r.treeOf(ctx, want)
	return got == tree, err
}

// replay makes the commits from base to head again on onto, less those whose changes are there already.
// They keep their authors and times, so doing it twice gives the same commits.
func (r Repo) replay(ctx context.Context, base, head, onto string) (string, error) {
	out, err := r.git().run(ctx, "rev-list", "--first-parent", "--parents", head, "--not", base, "--")
	if err != nil {
		return "", err
	}
	if strings.Count(out, "\n") >= maxReplayed {
		return "", fmt.Errorf("more than %d commits would have to be moved to another base", maxReplayed)
	}
	var pending [][]string
	for line := range strings.Lines(out) {
		commit := strings.Fields(line)
		there, err := r.gives(ctx, base, commit[0], onto, onto)
		if err != nil {
			return "", err
		}
		if there {
			break
		}
		pending = append(pending, commit)
	}
	for _, commit := range slices.Backward(pending) {
		if len(commit) < 2 {
			return "", fmt.Errorf("the commit %.12s has no parent", commit[0])
		}
		tree, err := r.apply(ctx, commit[1], commit[0], onto)
		if err != nil {
			return "", err
		}
		if onto, err = r.commitLike(ctx, commit[0], "", tree, append([]string{onto}, commit[2:]...)); err != nil {
			return "", err
		}
	}
	return onto, nil
}

// commitLike commits a tree under another commit's names. With no message, it takes that one's, and its times.
func (r Repo) commitLike(ctx context.Context, model, message, tree string, parents []string) (string, error) {
	out, err := r.git().run(ctx, "log", "-1", "--no-show-signature", "--encoding=UTF-8",
		"--format=format:%an%n%ae%n%cn%n%ce%n%aI%n%cI%n%B", model, "--")
	f := strings.SplitN(out+"\n", "\n", 7)
	if err != nil || len(f) != 7 {
		return "", errors.Join(fmt.Errorf("the commit %.12s is unreadable", model), err)
	}
	g := r.git().withEnv(
		"GIT_AUTHOR_NAME="+f[0], "GIT_AUTHOR_EMAIL="+f[1], "GIT_COMMITTER_NAME="+f[2], "GIT_COMMITTER_EMAIL="+f[3])
	g.stdin = message + "\n"
	if message == "" {
		g = g.withEnv("GIT_AUTHOR_DATE="+f[4], "GIT_COMMITTER_DATE="+f[5])
		g.stdin = f[6]
	}
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return g.run(ctx, args...)
}
