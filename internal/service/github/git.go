package github

import (
	"context"
	"net/url"
	"strings"

	"github.com/google/go-github/v62/github"
)

// ErrCannotLend means that the server signs in with a token, of which GitHub makes no short-lived copy.
var ErrCannotLend = refuse("github.token is long-lived, so it is never lent; the operator must set up a GitHub App " +
	"(github.app_id and github.private_key), or give the machine git credentials of its own")

// GitToken returns the password for user x-access-token at a git remote, for the server's own use. It is
// empty unless remote is the clone address of a configured repository on this GitHub.
func (c *Client) GitToken(ctx context.Context, remote string) (string, error) {
	repo := c.repoAt(remote)
	if repo == "" {
		return "", nil
	}
	if c.key != nil {
		// Git cannot renew a token that ended early, and any request to the API does.
		_, _ = c.CloneURL(ctx, repo)
	}
	return c.token(ctx, repo)
}

// LendGitToken is GitToken for another computer, and only if remote is the address of repo. The token
// is a new one, which lasts an hour, and can fetch that repository or, with push, also change it.
func (c *Client) LendGitToken(ctx context.Context, repo, remote string, push bool) (string, error) {
	if c.key == nil {
		return "", ErrCannotLend
	}
	served := c.repoAt(remote)
	if served == "" || !strings.EqualFold(served, repo) {
		return "", refuse("the task has a credential only for %s, and only while github.repos lists it", repo)
	}
	installation, err := c.installation(ctx, served)
	if err != nil {
		return "", err
	}
	permissions := &github.InstallationPermissions{Contents: new("read")}
	if push {
		permissions.Contents = new("write")
	}
	// A push that changes .github/workflows needs this, but asking for more than the App has is refused.
	if push && installation.GetPermissions().GetWorkflows() == "write" {
		permissions.Workflows = new("write")
	}
	token, err := c.newToken(ctx, installation, served, permissions)
	return token.GetToken(), err
}

// repoAt returns the configured repository whose clone address is remote, or nothing.
func (c *Client) repoAt(remote string) string {
	site := url.URL{Scheme: c.base.Scheme, Host: c.base.Host}
	if c.base.Path == "/" { // only Enterprise Server has its API on the site's own host
		site.Host = strings.TrimPrefix(site.Host, "api.")
	}
	remote = strings.TrimSuffix(strings.TrimSuffix(remote, "/"), ".git")
	for _, repo := range c.settings.Repos {
		// Equal lengths rule out the letters beyond ASCII that fold into it.
		if want := site.String() + "/" + repo; len(remote) == len(want) && strings.EqualFold(remote, want) {
			return repo
		}
	}
	return ""
}
