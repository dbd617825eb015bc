package worktree

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"

	"superagent/internal/machine"
)

// signInFailed matches what git says when it has no credentials, or ones that the remote turns away.
var signInFailed = regexp.MustCompile(
	`could not read (Username|Password)|Authentication failed|returned error: 40[13]|repository '.*' not found`)

// Tokens gives a token for a repository's address. Nothing, or machine.ErrNotLent, leaves git to its own credentials.
type Tokens func(ctx context.Context, address string) (string, error)

// Remote is a repository's connection to another.
type Remote struct {
	repo    Repo
	git     git
	address string
	// notLent is why git has no token, if one was asked for.
	notLent error
}

// Connect prepares to reach address or, if that is empty, the repository's own remote.
func (r Repo) Connect(ctx context.Context, address string, tokens Tokens) (_ Remote, err error) {
	if address == "" {
		if r.Remote == "" {
			return Remote{}, errors.New("this repository has no remote, so its work stays on a local branch")
		}
		if address, err = r.git().run(ctx, "config", "--get", "remote."+r.Remote+".url"); err != nil {
			return Remote{}, err
		}
	}
	remote := Remote{repo: r, git: r.git(), address: address}
	if tokens == nil || !keepsSecrets(address) {
		return remote, nil
	}
	token, err := tokens(ctx, address)
	if errors.Is(err, machine.ErrNotLent) {
		remote.notLent = err
		return remote, nil
	}
	if err != nil {
		return remote, fmt.Errorf("a token for %s: %w", remote.Name(), err)
	}
	if token != "" {
		key := "http." + address + ".extraHeader"
		login := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
		remote.git.settings = []setting{{key, ""}, {key, "Authorization: Basic " + login}}
	}
	return remote, nil
}

// keepsSecrets says whether a header sent to address is safe on its way.
func keepsSecrets(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http" && net.ParseIP(u.Hostname()).IsLoopback())
}

// reach runs a command that talks to the remote. If it cannot sign in, the error says why it had no token.
func (r Remote) reach(ctx context.Context, args ...string) (string, error) {
	out, err := r.git.run(ctx, args...)
	if err != nil && r.notLent != nil && signInFailed.MatchString(err.Error()) {
		return "", fmt.Errorf("%w; %w", err, r.notLent)
	}
	return out, err
}

// Name is the remote's owner/name.
func (r Remote) Name() string { return NameOf(r.address) }

// FetchDefault fetches the default branch, and returns its local name and its commit.
func (r Remote) FetchDefault(ctx context.Context) (name, commit string, err error) {
	out, err := r.reach(ctx, "ls-remote", "--symref", "--", r.address, "HEAD")
	if err != nil {
		return "", "", err
	}
	first, _, _ := strings.Cut(out, "\t")
	branch, found := strings.CutPrefix(first, "ref: refs/heads/")
	if !found {
		return "", "", fmt.Errorf("%s has no default branch with a commit", r.Name())
	}
	if err := r.repo.checkBranch(ctx, branch); err != nil {
		return "", "", err
	}
	name = r.repo.Remote + "/" + branch
	commit, err = r.fetch(ctx, "refs/heads/"+branch, "refs/remotes/"+name)
	return name, commit, err
}

// FetchPull fetches a pull request's head to the ref into.
func (r Remote) FetchPull(ctx context.Context, number int, into string) (commit string, err error) {
	commit, err = r.fetch(ctx, fmt.Sprintf("refs/pull/%d/head", number), into)
	if err != nil && strings.Contains(err.Error(), "refs/pull/") { // GitLab keeps it under another name
		if commit, other := r.fetch(ctx, fmt.Sprintf("refs/merge-requests/%d/head", number), into); other == nil {
			return commit, nil
		}
	}
	return commit, err
}

// FetchBranch fetches a branch to the ref into. It returns nothing if there is no such branch.
func (r Remote) FetchBranch(ctx context.Context, branch, into string) (commit string, err error) {
	if err := r.repo.checkBranch(ctx, branch); err != nil {
		return "", err
	}
	ref := "refs/heads/" + branch
	if out, err := r.reach(ctx, "ls-remote", "--", r.address, ref); err != nil ||
		!strings.Contains(out+"\n", "\t"+ref+"\n") {
		return "", err
	}
	return r.fetch(ctx, ref, into)
}

func (r Remote) fetch(ctx context.Context, ref, into string) (string, error) {
	_, err := r.reach(ctx, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head",
		"--no-recurse-submodules",
		"--", r.address, "+"+ref+":"+into)
	if err != nil {
		return "", err
	}
	return r.git.commit(ctx, into)
}

// Push moves a branch forward to commit, never by force. If the branch has
// commits that this one lacks, they are left at the ref theirs.
func (r Remote) Push(ctx context.Context, commit, branch, theirs string) error {
	if err := r.repo.checkBranch(ctx, branch); err != nil {
		return err
	}
	_, refused := r.reach(ctx, "push", "--quiet", "--no-verify",
		"--no-follow-tags", "--no-signed", "--recurse-submodules=no",
		"--", r.address, commit+":refs/heads/"+branch)
	if refused == nil {
		return nil
	}
	if tip, err := r.FetchBranch(ctx, branch, theirs); err != nil || tip == "" {
		return refused
	}
	if missing, err := r.git.run(ctx, "rev-list", "-1", theirs, "--not", commit, "--"); err != nil || missing == "" {
		return refused
	}
	return fmt.Errorf("nothing was pushed: the remote branch has commits that yours lacks. They have been fetched: "+
		"run `git merge %s`, then push again", theirs)
}
