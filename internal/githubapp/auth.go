package githubapp

import (
	"context"
	"net/http"
	"net/url"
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
	owner, name, _ := strings.Cut(repo, "/")
	apps := c.account().Apps
	installation, _, err := apps.FindRepositoryInstallation(ctx, owner, name)
	if status(err) == http.StatusNotFound {
		return "", refuse("the GitHub App is not installed on %s", repo)
	} else if err != nil {
		return "", Failure("find the App's installation", err)
	}
	token, _, err := apps.CreateInstallationToken(ctx, installation.GetID(), &github.InstallationTokenOptions{Repositories: []string{name}})
	if err != nil {
		return "", Failure("get an installation token", err)
	}
	c.tokens.Add(repo, token)
	return token.GetToken(), nil
}

// GitToken returns the password for user x-access-token at a git remote. It is
// empty unless remote is the clone address of a configured repository on this GitHub.
func (c *Client) GitToken(ctx context.Context, remote string) (string, error) {
	site := url.URL{Scheme: c.base.Scheme, Host: c.base.Host}
	if c.base.Path == "/" { // only Enterprise Server has its API on the site's own host
		site.Host = strings.TrimPrefix(site.Host, "api.")
	}
	remote = strings.TrimSuffix(strings.TrimSuffix(remote, "/"), ".git")
	for _, repo := range c.settings.Repos {
		// Equal lengths rule out the letters beyond ASCII that fold into it.
		if want := site.String() + "/" + repo; len(remote) == len(want) && strings.EqualFold(remote, want) {
			if c.key != nil {
				// Git cannot renew a token that ended early, and any request to the API does.
				_, _ = c.CloneURL(ctx, repo)
			}
			return c.token(ctx, repo)
		}
	}
	return "", nil
}
