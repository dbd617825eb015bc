package worktree

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Repo is a repository that worktrees are made from.
type Repo struct {
	// GitDir holds the objects, refs and settings.
	GitDir string `json:"git_dir"`
	// Checkout is the owner's folder. A clone that the machine made has none.
	Checkout string `json:"checkout,omitempty"`
	// Remote is where it fetches from and pushes to, and Name is that remote's owner/name.
	Remote string `json:"remote,omitempty"`
	Name   string `json:"name,omitempty"`
}

var validName = regexp.MustCompile(`^\w[\w.-]*/[\w.-]+$`)

// IsRepo says whether dir is the top of a checkout.
func IsRepo(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// Open reads the owner's checkout in dir. Its Remote is the one whose address
// ends in name if there is one, and otherwise origin.
func Open(ctx context.Context, dir, name string) (r Repo, err error) {
	r.Checkout = dir
	if r.GitDir, err = r.owners().run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir"); err != nil {
		return r, err
	}
	out, err := r.git().find(ctx, "config", "-z", "--get-regexp", `^remote\..*\.url$`)
	best := 0
	for _, record := range records(out) {
		key, address, _ := strings.Cut(record, "\n")
		remote, rank := strings.TrimSuffix(strings.TrimPrefix(key, "remote."), ".url"), 0
		if strings.EqualFold(NameOf(address), name) {
			rank += 2
		}
		if remote == "origin" {
			rank++
		}
		if rank > best {
			best, r.Remote, r.Name = rank, remote, NameOf(address)
		}
	}
	return r, err
}

// Clone returns the machine's own copy of a repository, which is kept under dir
// and fills as worktrees need it to.
func Clone(ctx context.Context, dir, name, address string) (Repo, error) {
	if !validName.MatchString(name) {
		return Repo{}, fmt.Errorf("%q is not a repository's owner/name", name)
	}
	r := Repo{GitDir: filepath.Join(dir, strings.ToLower(name)+".git"), Remote: "origin", Name: name}
	if err := os.MkdirAll(r.GitDir, 0o700); err != nil {
		return r, err
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--bare", "--template="},
		{"config", "--", "remote.origin.url", address},
		{"config", "--", "http.followRedirects", "false"}, // or an address could lead to any other
		{"config", "--", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"},
	} {
		if err := r.git().do(ctx, args...); err != nil {
			return r, err
		}
	}
	return r, nil
}

// NameOf returns the owner/name with which a repository's address ends.
func NameOf(address string) string {
	address = strings.TrimSuffix(strings.TrimRight(address, "/"), ".git")
	parts := strings.FieldsFunc(address, func(r rune) bool { return r == '/' || r == ':' })
	name := strings.Join(parts[max(0, len(parts)-2):], "/")
	return name[strings.LastIndex(name, "@")+1:] // a short address would show its password
}

// Head returns the commit that the owner's checkout is on, or nothing if it has none yet.
func (r Repo) Head(ctx context.Context) (string, error) { return r.owners().commit(ctx, "HEAD") }

// HasBranch says whether a local branch exists.
func (r Repo) HasBranch(ctx context.Context, branch string) (bool, error) {
	if err := r.checkBranch(ctx, branch); err != nil {
		return false, err
	}
	commit, err := r.git().commit(ctx, "refs/heads/"+branch)
	return commit != "", err
}

// Unpublished says whether a commit is on none of the remote's branches, as last fetched.
func (r Repo) Unpublished(ctx context.Context, commit string) (bool, error) {
	out, err := r.git().run(ctx, "rev-list", "-1", commit, "--not", "--remotes="+cmp.Or(r.Remote, "origin"), "--")
	return out != "", err
}

func (r Repo) checkBranch(ctx context.Context, branch string) error {
	if err := r.git().do(ctx, "check-ref-format", "refs/heads/"+branch); err != nil || strings.HasPrefix(branch, "-") {
		return cmp.Or(ctx.Err(), fmt.Errorf("%q is not a branch's name", branch))
	}
	return nil
}

// git runs in the checkout, to which a remote's address may be relative.
func (r Repo) git() git { return git{dir: r.Checkout, gitDir: r.GitDir} }

func (r Repo) owners() git {
	return git{gitDir: filepath.Join(r.Checkout, ".git"), workTree: r.Checkout}
}
