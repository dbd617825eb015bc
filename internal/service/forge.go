package service

import (
	"context"
	"path"
	"strings"
)

// Forge is a service with repositories, issues and pull requests. A repo is "owner/name", and every error
// is an *Error. What takes an id is done once for that id, however often it is asked for.
type Forge interface {
	Sender
	// Source is that of its threads, and begins its people's handles.
	Source() string
	// Repos lists the repositories that the agent serves there.
	Repos() []string
	// CanWrite reports whether an account may push to a repository.
	CanWrite(ctx context.Context, repo, account string) (bool, error)

	GetPull(ctx context.Context, repo string, number int) (Pull, error)
	OpenPull(ctx context.Context, p NewPull) (Pull, error)
	Review(ctx context.Context, id, repo string, number int, body string, comments []Comment) (url string, err error)
	FileIssue(ctx context.Context, id, repo, title, body string) (number int, url string, err error)

	// These are for a model to read: a conversation, a diff, and failed checks with their logs.
	ReadIssue(ctx context.Context, repo string, number int) (string, error)
	ReadDiff(ctx context.Context, repo string, number int) (string, error)
	ReadFailures(ctx context.Context, repo string, number int) (string, error)

	// CloneURL holds no credentials.
	CloneURL(ctx context.Context, repo string) (string, error)
	// GitToken is the server's own password for a remote. It is empty unless that is one of Repos.
	GitToken(ctx context.Context, remote string) (string, error)
	// LendGitToken makes a short-lived password for another computer, good for that one repository.
	LendGitToken(ctx context.Context, repo, remote string, push bool) (string, error)
}

// NewPull asks for a pull request from a branch of Repo.
type NewPull struct {
	ID, Repo, Branch, Title, Body string
	Draft                         bool
}

// Pull is a pull request.
type Pull struct {
	Number      int
	URL, Author string
	// Head is the latest commit of Branch, in the repository HeadRepo, which git finds at HeadURL.
	// Those two are empty once a fork is deleted.
	Head, Branch, HeadRepo, HeadURL string
	Open, Merged                    bool
	// FromDefault is set if Branch is the default one of HeadRepo.
	FromDefault bool
}

// Comment is a remark on one line of a file, numbered as it is after the change.
type Comment struct {
	Path string
	Line int
	Body string
}

// ReviewThread returns the review thread that a comment is in, or nothing. A forge gives a comment on a line
// the Ref "inline/ID", and a reply to it "inline/ID/FIRST".
func ReviewThread(ref string) string {
	if !strings.HasPrefix(ref, "inline/") {
		return ""
	}
	return path.Base(ref)
}

// Forges are those that are set up.
type Forges []Forge

// Repos lists all that they serve.
func (all Forges) Repos() (repos []string) {
	for _, f := range all {
		repos = append(repos, f.Repos()...)
	}
	return repos
}

// Serving returns the forge that serves a repository, and how the settings spell its name. It is nil if none does.
func (all Forges) Serving(name string) (_ Forge, repo string) {
	for _, f := range all {
		for _, repo := range f.Repos() {
			if strings.EqualFold(repo, name) {
				return f, repo
			}
		}
	}
	return nil, ""
}

// GitToken returns the server's own password for a remote, if a forge serves it.
func (all Forges) GitToken(ctx context.Context, remote string) (token string, err error) {
	for _, f := range all {
		token, err = f.GitToken(ctx, remote)
		if token != "" || err != nil {
			break
		}
	}
	return token, err
}
