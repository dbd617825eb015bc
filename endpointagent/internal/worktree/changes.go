package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Snapshot commits the owner's checkout as it is, on no branch, leaving out the new
// files that hides names. The same files always give the same commit.
func (r Repo) Snapshot(ctx context.Context, hides func(path string) bool) (string, error) {
	skip := func(name string) bool { return isNested(name) || hides(filepath.Join(r.Checkout, name)) }
	return r.owners().withNewFiles(ctx, skip, func(g git) (string, error) {
		if err := g.do(ctx, "add", "--update"); err != nil {
			return "", err
		}
		tree, err := g.run(ctx, "write-tree")
		if err != nil {
			return "", err
		}
		out, err := g.run(ctx, "log", "-1", "--no-show-signature", "--format=%H %T %cI", "HEAD", "--")
		head := strings.Fields(out)
		if err != nil || len(head) != 3 {
			return "", errors.Join(errors.New("the checkout's last commit is unreadable"), err)
		}
		if head[1] == tree {
			return head[0], nil
		}
		return g.withEnv(Identity...).withEnv("GIT_AUTHOR_DATE="+head[2], "GIT_COMMITTER_DATE="+head[2]).
			run(ctx, "commit-tree", "--no-gpg-sign", "-p", head[0], "-m", snapshotSubject, tree)
	})
}

// Identity is the environment that makes commits the product's own.
var Identity = []string{
	"GIT_AUTHOR_NAME=superagent", "GIT_AUTHOR_EMAIL=superagent@localhost",
	"GIT_COMMITTER_NAME=superagent", "GIT_COMMITTER_EMAIL=superagent@localhost",
}

// withNewFiles runs fn on a copy of the index to which untracked files have been added.
func (g git) withNewFiles(
	ctx context.Context, skip func(name string) bool, fn func(git) (string, error),
) (string, error) {
	scratch, err := os.MkdirTemp("", "index")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	index, err := g.run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return "", err
	}
	copied := filepath.Join(scratch, "index")
	if err := copyIndex(index, copied); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	g = g.withEnv("GIT_INDEX_FILE=" + copied)
	names, err := g.files(ctx, "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	// "git add" would run git in each submodule, with that submodule's settings.
	adding := g
	adding.stdin = strings.Join(slices.DeleteFunc(names, skip), "\x00")
	if err := adding.do(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	return fn(g)
}

// copyIndex keeps the file's time, by which git knows which entries it cannot trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("git's index is not a plain file")
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// isNested says whether a name from ls-files is another repository.
func isNested(name string) bool { return strings.HasSuffix(name, "/") }
