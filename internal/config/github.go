package config

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// GitHub holds a token or an App's credentials, and the repositories that the agent serves.
type GitHub struct {
	Token string `mapstructure:"token"`
	AppID int64  `mapstructure:"app_id"`
	// PrivateKey is the App's key, as PEM.
	PrivateKey    string `mapstructure:"private_key"`
	WebhookSecret string `mapstructure:"webhook_secret"`
	// APIURL is used as it is, such as https://ghe.example.com/api/v3.
	APIURL string   `mapstructure:"api_url"`
	Repos  []string `mapstructure:"repos"`
	// Mention is the name that people write after @. Default: the account's own.
	Mention string `mapstructure:"mention"`
	// Poll is how often to ask for events. Default: 30 s, or 5 min with a webhook secret.
	Poll time.Duration `mapstructure:"poll"`
}

// Enabled reports whether there are credentials.
func (g GitHub) Enabled() bool { return g.Token != "" || g.AppID != 0 }

// Serves returns a repository as the settings spell it, if they list it.
func (g GitHub) Serves(repo string) (string, bool) {
	i := slices.IndexFunc(g.Repos, func(served string) bool { return strings.EqualFold(served, repo) })
	if i < 0 || !g.Enabled() {
		return "", false
	}
	return g.Repos[i], true
}

var repoName = regexp.MustCompile(`^[\w.-]+/[\w.-]+$`)

func (g GitHub) check(p *problems) {
	p.url("github.api_url", g.APIURL)
	p.unless((g.AppID == 0) == (g.PrivateKey == ""), "github.app_id", "an App needs both app_id and private_key")
	p.unless(g.Enabled() || g.WebhookSecret == "", "github.token", "it, or an App, is needed to answer on GitHub")
	p.unless(!g.Enabled() || len(g.Repos) > 0, "github.repos", "list the repositories to serve, as owner/name")
	p.unless(g.Poll == 0 || g.Poll >= 100*time.Millisecond, "github.poll", "write it with a unit, such as 30s")
	for _, repo := range g.Repos {
		p.unless(repoName.MatchString(repo), "github.repos", "%q is not owner/name", repo)
	}
}
