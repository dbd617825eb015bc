package github

import (
	"context"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v62/github"
)

// tokenMargin is the least life left in a token that is handed out: enough for a long clone.
const tokenMargin = 10 * time.Minute

var repoPattern = regexp.MustCompile(`^[\w-]+/\.*[\w-][\w.-]*$`)

func checkRepo(repo string) error {
	if !repoPattern.MatchString(repo) {
		return refuse("%q is not a repository: use owner/name", repo)
	}
	return nil
}

// account returns a client for requests that concern no one repository.
func (c *Client) account() *github.Client {
	return c.api("", func(context.Context) (string, error) {
		if c.key == nil {
			return c.settings.Token, nil
		}
		now := time.Now()
		return jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
			Issuer:    strconv.FormatInt(c.settings.AppID, 10),
			IssuedAt:  jwt.NewNumericDate(now.Add(-time.Minute)), // the clocks may differ
			ExpiresAt: jwt.NewNumericDate(now.Add(8 * time.Minute)),
		}).SignedString(c.key)
	})
}

// token returns the credential for repo. An App's is good for that repository alone.
func (c *Client) token(ctx context.Context, repo string) (string, error) {
	if err := checkRepo(repo); err != nil {
		return "", err
	}
	if c.key == nil {
		return c.settings.Token, nil
	}
	if token, ok := c.tokens.Get(repo); ok && time.Until(token.GetExpiresAt().Time) > tokenMargin {
		return token.GetToken(), nil
	}
	installation, err := c.installation(ctx, repo)
	if err != nil {
		return "", err
	}
	token, err := c.newToken(ctx, installation, repo, nil)
	if err != nil {
		return "", err
	}
	c.tokens.Add(repo, token)
	return token.GetToken(), nil
}

func (c *Client) installation(ctx context.Context, repo string) (*github.Installation, error) {
	owner, name, _ := strings.Cut(repo, "/")
	installation, _, err := c.account().Apps.FindRepositoryInstallation(ctx, owner, name)
	if status(err) == http.StatusNotFound {
		return nil, refuse("the GitHub App is not installed on %s", repo)
	}
	return installation, Failure("find the App's installation", err)
}

// newToken makes a token for one repository. With no permissions named, it has all of the App's.
func (c *Client) newToken(
	ctx context.Context, in *github.Installation, repo string, permissions *github.InstallationPermissions,
) (*github.InstallationToken, error) {
	options := &github.InstallationTokenOptions{Repositories: []string{path.Base(repo)}, Permissions: permissions}
	token, _, err := c.account().Apps.CreateInstallationToken(ctx, in.GetID(), options)
	return token, Failure("get an installation token", err)
}
