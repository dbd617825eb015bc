// Package github is the Forge behind GitHub, where the agent's account is a token or an App.
// It hears events, posts, opens pull requests and reads, in ways that are safe to repeat.
//
// A repo is always "owner/name", and every error is a *service.Error.
package github

import (
	"cmp"
	"context"
	"crypto/rsa"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v62/github"
	lru "github.com/hashicorp/golang-lru/v2"

	"superagent/internal/config"
)

const (
	requestTimeout = time.Minute
	permissionLife = time.Minute
	cacheEntries   = 512
	pageSize       = 100
	maxPages       = 30
)

var loginPattern = regexp.MustCompile(`^[\w-]+(\[bot\])?$`)

// Client is safe for concurrent use.
type Client struct {
	settings config.GitHub
	base     *url.URL
	// key is nil unless this is an App.
	key *rsa.PrivateKey

	self        atomic.Pointer[string]
	tokens      *lru.Cache[string, *github.InstallationToken]
	permissions *lru.Cache[string, permission]
	answers     *lru.Cache[string, answer]
	// checksRefused holds when each repository last refused to list check runs.
	checksRefused *lru.Cache[string, time.Time]
}

type permission struct {
	write bool
	asked time.Time
}

// New checks the settings. It makes no request.
func New(settings config.GitHub) (*Client, error) {
	base, err := url.Parse(strings.TrimSuffix(cmp.Or(settings.APIURL, "https://api.github.com"), "/") + "/")
	if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, refuse("github.api_url must be an http(s) address, such as https://ghe.example.com/api/v3")
	}
	c := &Client{
		settings: settings, base: base,
		tokens: newCache[*github.InstallationToken](), permissions: newCache[permission](), answers: newCache[answer](),
		checksRefused: newCache[time.Time](),
	}
	if (settings.Token == "") == (settings.AppID == 0) {
		return nil, refuse("set exactly one of github.token and github.app_id")
	}
	if settings.AppID != 0 {
		if c.key, err = jwt.ParseRSAPrivateKeyFromPEM([]byte(settings.PrivateKey)); err != nil {
			return nil, refuse("github.private_key must be the App's RSA key, as PEM: %w", err)
		}
	}
	for _, repo := range settings.Repos {
		if err := checkRepo(repo); err != nil {
			return nil, Failure("github.repos", err)
		}
	}
	return c, nil
}

func newCache[V any]() *lru.Cache[string, V] {
	cache, _ := lru.New[string, V](cacheEntries) // only a size below one fails
	return cache
}

// API returns a client with the right credentials for repo. Pass its errors to Failure.
func (c *Client) API(repo string) (api *github.Client, owner, name string) {
	owner, name, _ = strings.Cut(repo, "/")
	return c.api(repo, func(ctx context.Context) (string, error) { return c.token(ctx, repo) }), owner, name
}

func (c *Client) api(repo string, credential func(context.Context) (string, error)) *github.Client {
	api := github.NewClient(&http.Client{Transport: transport{c, repo, credential}, Timeout: requestTimeout})
	api.BaseURL = c.base
	return api
}

// All gathers a list, up to 30 pages of 100.
func All[T any](list func(github.ListOptions) ([]T, *github.Response, error)) ([]T, error) {
	var all []T
	for page := 1; page <= maxPages; page++ {
		items, resp, err := list(github.ListOptions{Page: page, PerPage: pageSize})
		if err != nil {
			return nil, Failure("list", err)
		}
		all = append(all, items...)
		// A full page keeps its ETag when another follows it, so its cached links prove nothing.
		if resp.NextPage == 0 && len(items) < pageSize {
			break
		}
	}
	return all, nil
}

// Self returns the login that the agent's posts appear under.
func (c *Client) Self(ctx context.Context) (string, error) {
	if login := c.self.Load(); login != nil {
		return *login, nil
	}
	var login string
	if c.key == nil {
		user, _, err := c.account().Users.Get(ctx, "")
		if err != nil {
			return "", Failure("identify the token's account", err)
		}
		login = user.GetLogin()
	} else {
		app, _, err := c.account().Apps.Get(ctx, "")
		if err != nil {
			return "", Failure("identify the App", err)
		}
		login = app.GetSlug() + "[bot]"
	}
	c.self.Store(&login)
	return login, nil
}

// CanWrite reports whether login may push to repo. The answer can be a minute old.
func (c *Client) CanWrite(ctx context.Context, repo, login string) (bool, error) {
	if !loginPattern.MatchString(login) {
		return false, nil
	}
	key := strings.ToLower(repo + " " + login)
	if known, ok := c.permissions.Get(key); ok && time.Since(known.asked) < permissionLife {
		return known.write, nil
	}
	api, owner, name := c.API(repo)
	level, _, err := api.Repositories.GetPermissionLevel(ctx, owner, name, login)
	if err != nil && status(err) != http.StatusNotFound {
		return false, Failure("read the permission of "+login, err)
	}
	write := level.GetPermission() == "write" || level.GetPermission() == "admin"
	c.permissions.Add(key, permission{write, time.Now()})
	return write, nil
}

// CloneURL returns the address that git fetches repo from. It holds no credentials.
func (c *Client) CloneURL(ctx context.Context, repo string) (string, error) {
	api, owner, name := c.API(repo)
	found, _, err := api.Repositories.Get(ctx, owner, name)
	return found.GetCloneURL(), Failure("read "+repo, err)
}

// Source is that of GitHub's threads.
func (c *Client) Source() string { return Source }

// Repos lists the repositories that the agent serves.
func (c *Client) Repos() []string { return c.settings.Repos }
