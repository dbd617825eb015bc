// Package forgekit holds what forges have in common. All of them write and read text with it: markers, comments,
// conversations, diffs and logs. A forge that signs in with one token also gets its intake here, by being a Site.
package forgekit

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"superagent/internal/config"
	"superagent/internal/service"
	"superagent/internal/store"
)

const (
	accountLife  = time.Minute
	cacheEntries = 512
)

// Site is what only a forge's own package can find out. Its errors are as Failure makes them.
type Site interface {
	// WhoAmI returns the login of the token's account.
	WhoAmI(ctx context.Context) (string, error)
	LookUp(ctx context.Context, repo, login string) (Account, error)
	// Changed returns the issues and pull requests that have changed since a moment, each with when it last did.
	Changed(ctx context.Context, repo string, since time.Time) (map[int]time.Time, error)
	Item(ctx context.Context, repo string, number int) (Item, error)
	// Checks returns a pull request, and the latest result of each check on its head.
	Checks(ctx context.Context, repo string, number int) (service.Pull, []Check, error)
	// Uploads returns the paths, for Base.Open, of the files that came with a post and may be pictures.
	Uploads(ctx context.Context, repo string, number int, p Post) ([]string, error)
}

// Account is someone's standing in a repository.
type Account struct{ Writes, Bot bool }

// Item is an issue or pull request as it is now, without what only some of its readers may see.
type Item struct {
	// Posts begin with the opening one.
	Posts []Post
	// Handovers are the times that it was given to someone.
	Handovers []Handover
	// Fate is store.Merged, store.Closed or store.Reopened, if a pull request is so, and FateAt is since when.
	Fate   string
	FateAt time.Time
}

// Handover is an assignment, or a request for a review.
type Handover struct {
	ID     int64
	By, To string
	At     time.Time
	Review bool
}

// Base is the part of a service.Forge that is the same for every Site. It is safe for concurrent use.
type Base struct {
	// HTTP signs its requests to the forge, and fails for any status of 400 or more.
	HTTP *http.Client
	// URL has no slash at its end.
	URL string

	site     Site
	service  store.Service
	settings config.Forge
	self     atomic.Pointer[string]
	accounts *lru.Cache[string, askedAccount]
}

type askedAccount struct {
	Account
	at time.Time
}

// NewBase makes no request.
func NewBase(s store.Service, settings config.Forge, site Site) (*Base, error) {
	address, err := url.Parse(strings.TrimRight(settings.URL, "/"))
	if err != nil || address.Host == "" {
		return nil, Refuse("%s.url must be an http(s) address", s.Source)
	}
	accounts, _ := lru.New[string, askedAccount](cacheEntries) // only a size below one fails
	return &Base{
		HTTP: &http.Client{
			Transport: &transport{site: address, token: settings.Token},
			Timeout:   requestTimeout, CheckRedirect: checkRedirect,
		},
		URL: address.String(), site: site, service: s, settings: settings, accounts: accounts,
	}, nil
}

// Source is that of the forge's threads.
func (b *Base) Source() string { return b.service.Source }

// Repos lists the repositories that the agent serves, as the core knows them.
func (b *Base) Repos() (repos []string) {
	for _, path := range b.settings.Repos {
		repos = append(repos, config.ShortRepo(path))
	}
	return repos
}

// Path returns the whole path of one of Repos.
func (b *Base) Path(repo string) string {
	for _, path := range b.settings.Repos {
		if strings.EqualFold(config.ShortRepo(path), repo) {
			return path
		}
	}
	return repo
}

// served returns the one of Repos that has a whole path, or nothing.
func (b *Base) served(path string) string {
	for _, listed := range b.settings.Repos {
		// Equal lengths rule out the letters beyond ASCII that fold into it.
		if len(listed) == len(path) && strings.EqualFold(listed, path) {
			return config.ShortRepo(listed)
		}
	}
	return ""
}

// Self returns the login that the agent's posts appear under.
func (b *Base) Self(ctx context.Context) (string, error) {
	if login := b.self.Load(); login != nil {
		return *login, nil
	}
	login, err := b.site.WhoAmI(ctx)
	if err == nil {
		b.self.Store(&login)
	}
	return login, err
}

// account's answer can be a minute old.
func (b *Base) account(ctx context.Context, repo, login string) (Account, error) {
	key := strings.ToLower(repo + " " + login)
	if known, ok := b.accounts.Get(key); ok && time.Since(known.at) < accountLife {
		return known.Account, nil
	}
	account, err := b.site.LookUp(ctx, repo, login)
	if err == nil {
		b.accounts.Add(key, askedAccount{account, time.Now()})
	}
	return account, err
}

// CanWrite reports whether login is a person who may push to repo.
func (b *Base) CanWrite(ctx context.Context, repo, login string) (bool, error) {
	account, err := b.account(ctx, repo, login)
	return account.Writes && !account.Bot, err
}

// ReadIssue returns an issue or pull request and all that was said on it, as one JSON object a line.
func (b *Base) ReadIssue(ctx context.Context, repo string, number int) (string, error) {
	self, err := b.Self(ctx)
	if err != nil {
		return "", err
	}
	it, err := b.site.Item(ctx, repo, number)
	if err != nil {
		return "", err
	}
	return Conversation(it.Posts, self, func(login string) (bool, error) { return b.CanWrite(ctx, repo, login) })
}

// ReadFailures describes the failed checks of a pull request's head, with the end of each log.
func (b *Base) ReadFailures(ctx context.Context, repo string, number int) (string, error) {
	pull, checks, err := b.site.Checks(ctx, repo, number)
	caveats := ""
	if err != nil {
		if pull.Head == "" || !service.IsFinal(err) {
			return "", err
		}
		caveats = fmt.Sprintf("Others may be missing: %v\n", err)
	}
	return Failures(pull.Head, checks, caveats), nil
}

// CloneURL returns the address that git fetches repo from. It holds no credentials.
func (b *Base) CloneURL(_ context.Context, repo string) (string, error) {
	return b.GitURL(b.Path(repo)), nil
}

// GitURL is CloneURL for a whole path, such as a fork's.
func (b *Base) GitURL(path string) string { return b.URL + "/" + path + ".git" }

// GitToken returns the password for a git remote. It is empty unless that is the address of one of Repos.
func (b *Base) GitToken(_ context.Context, remote string) (string, error) {
	path, here := strings.CutPrefix(strings.TrimSuffix(strings.TrimSuffix(remote, "/"), ".git"), b.URL+"/")
	if !here || b.served(path) == "" {
		return "", nil
	}
	return b.settings.Token, nil
}

// LendGitToken always refuses: the forge makes no short-lived copy of a token.
func (b *Base) LendGitToken(context.Context, string, string, bool) (string, error) {
	return "", Refuse("%s.token is long-lived, so it is never lent; give the machine git credentials of its own",
		b.Source())
}

// Open reads what is at a path of the forge's, for what its library lacks or would hold whole in memory.
func (b *Base) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, b.URL+path, nil)
	if err != nil {
		return nil, Refuse("%q is not a path", path)
	}
	resp, err := b.HTTP.Do(req)
	if err != nil {
		return nil, Failure("ask "+b.service.Title, err)
	}
	return resp.Body, nil
}

// Log returns the end of the log at a path.
func (b *Base) Log(ctx context.Context, path string) (string, error) {
	log, err := b.Open(ctx, path)
	if err != nil {
		return "", err
	}
	defer log.Close()
	var end LogTail
	_, err = io.Copy(&end, log)
	return end.String(), err
}

// Posted returns the refs of what the agent has posted on an item, by marker.
func (b *Base) Posted(ctx context.Context, repo string, number int) (map[string]string, error) {
	self, err := b.Self(ctx)
	if err != nil {
		return nil, err
	}
	it, err := b.site.Item(ctx, repo, number)
	return Own(it.Posts, self), Failure("look for an earlier attempt", err)
}
