package endpointagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"superagent/endpointagent/internal/worktree"
	"superagent/internal/machine"
)

// source is what a task's folder is made from.
type source struct {
	// Repo is zero for a plain folder. That is Plain, or else a new one.
	Repo  worktree.Repo `json:"repo,omitzero"`
	Plain string        `json:"plain,omitempty"`
	// Fetch starts from the remote instead of the owner's HEAD: from Pull, or its default branch.
	Fetch bool `json:"fetch,omitempty"`
	Pull  int  `json:"pull,omitempty"`
	// Stranger is set if Pull is a stranger's.
	Stranger bool `json:"stranger,omitempty"`
	// Snapshot is a commit of the owner's uncommitted changes.
	Snapshot string `json:"snapshot,omitempty"`
}

// firstSource is where a task works until it checks out something else.
func (a *Agent) firstSource(ctx context.Context, git machine.Git) (source, error) {
	switch {
	case git.Repo != "":
		repo, err := a.findRepo(ctx, git.Repo, git.URL)
		return source{Repo: repo, Fetch: true, Pull: git.Pull, Stranger: git.Stranger}, err
	case len(a.folders.roots) == 0:
		return source{}, nil
	case a.doubt(a.folders.roots[0]) == nil:
		return folderSource(ctx, a.folders.roots[0], "")
	}
	return source{Plain: a.folders.roots[0]}, nil
}

// folderSource reads one of the owner's folders, whose remote may be the repository name.
func folderSource(ctx context.Context, dir, name string) (source, error) {
	if !worktree.IsRepo(dir) {
		return source{Plain: dir}, nil
	}
	repo, err := worktree.Open(ctx, dir, name)
	if err != nil {
		return source{}, err
	}
	if head, err := repo.Head(ctx); err != nil || head == "" {
		return source{Plain: dir}, err
	}
	return source{Repo: repo, Fetch: name != "" && strings.EqualFold(repo.Name, name)}, nil
}

// findRepo returns the owner's checkout of a repository, or else a clone of url.
func (a *Agent) findRepo(ctx context.Context, name, url string) (repo worktree.Repo, err error) {
	var doubt error
	for _, dir := range a.folders.projects() {
		if !worktree.IsRepo(dir) {
			continue
		}
		if repo, err := worktree.Open(ctx, dir, name); err == nil && strings.EqualFold(repo.Name, name) {
			doubt = a.doubt(dir)
			if doubt == nil {
				return repo, nil
			}
		}
	}
	if url == "" {
		return repo, cmp.Or(doubt, fmt.Errorf("this machine has no folder or repository named %q; it has: %s",
			name, cmp.Or(strings.Join(a.folders.projects(), ", "), "none")))
	}
	if err := a.checkFetch(name, url); err != nil {
		return repo, err
	}
	clones := filepath.Join(a.folders.workspace, "clones")
	err = a.locks.with(ctx, clones, func() (err error) {
		repo, err = worktree.Clone(ctx, clones, name, url)
		return err
	})
	return repo, err
}

// projects lists the roots, and then the repositories directly under them.
func (f folders) projects() []string {
	dirs := append([]string(nil), f.roots...)
	for _, root := range f.roots {
		entries, _ := os.ReadDir(root)
		for _, e := range entries {
			dir := filepath.Join(root, e.Name())
			if e.IsDir() && worktree.IsRepo(dir) && !f.hides(dir) && !within(f.workspace, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// namedSource finds the folder or repository that a checkout names.
func (a *Agent) namedSource(ctx context.Context, t *task, git machine.Git, name string) (source, error) {
	if name == "" {
		if git.Repo == "" && len(t.Homes) > 0 {
			return t.home().Source, nil
		}
		return a.firstSource(ctx, git)
	}
	for _, dir := range a.folders.projects() {
		if filepath.Base(dir) == name || filepath.IsAbs(name) && realPath(name) == dir {
			if err := a.doubt(dir); err != nil {
				return source{}, err
			}
			return folderSource(ctx, dir, git.Repo)
		}
	}
	if !strings.EqualFold(name, git.Repo) && !strings.EqualFold(name, filepath.Base(git.Repo)) {
		git = machine.Git{Repo: name} // only the server says what may be cloned
	}
	return a.firstSource(ctx, git)
}

// askedSource is what a checkout asks for.
func (a *Agent) askedSource(ctx context.Context, t *task, git machine.Git, args machine.CheckoutArgs) (source, error) {
	s, err := a.namedSource(ctx, t, git, args.Repo)
	s.Pull, s.Stranger, s.Snapshot = args.PullRequest, git.Stranger && args.PullRequest > 0, ""
	switch {
	case err != nil:
	case args.PullRequest < 0:
		err = fmt.Errorf("%d is not a pull request's number", args.PullRequest)
	case args.Uncommitted && args.PullRequest > 0:
		err = errors.New("start from either a pull request or uncommitted changes, not both")
	case args.Uncommitted && s.Repo.Checkout == "":
		err = errors.New(
			"the owner has no git checkout of this here, so there are no uncommitted changes to start from")
	case args.Uncommitted:
		s.Fetch = false
		s.Snapshot, err = s.Repo.Snapshot(ctx, a.folders.withholds)
	case args.PullRequest > 0 && s.Repo.Remote == "":
		err = errors.New("a pull request needs a repository with a remote; name one as owner/name")
	case args.PullRequest > 0:
		s.Fetch = true
	}
	return s, err
}
