package config

import (
	"net/url"
	"regexp"
	"time"
)

// Forge holds the settings of a forge at which the agent signs in with one token.
type Forge struct {
	// URL is where people open it, such as https://git.example.com.
	URL           string   `mapstructure:"url"`
	Token         string   `mapstructure:"token"`
	WebhookSecret string   `mapstructure:"webhook_secret"`
	Repos         []string `mapstructure:"repos"`
	// Mention is the name that people write after @. Default: the account's own.
	Mention string `mapstructure:"mention"`
	// Poll is how often to ask for events. Default: 30 s, or 5 min with a webhook secret.
	Poll time.Duration `mapstructure:"poll"`
}

var apiPath = regexp.MustCompile(`/api/v\d+/?$`)

// check takes the pattern of a repository's path, and that in words.
func (f Forge) check(p *problems, name string, path *regexp.Regexp, form string) {
	p.url(name+".url", f.URL)
	if u, err := url.Parse(f.URL); err == nil {
		p.unless(u.User == nil && u.RawQuery+u.Fragment == "" && !apiPath.MatchString(u.Path), name+".url",
			"give the site's own address, with no password, query or path of the API")
	}
	p.unless(f.Token != "" || (f.WebhookSecret == "" && len(f.Repos) == 0), name+".token",
		"it is needed to answer there")
	p.unless(f.Token == "" || len(f.Repos) > 0, name+".repos", "list the repositories to serve, as %s", form)
	p.unless(f.Poll == 0 || f.Poll >= 100*time.Millisecond, name+".poll", "write it with a unit, such as 30s")
	for _, repo := range f.Repos {
		p.unless(path.MatchString(repo), name+".repos", "%q is not %s", repo, form)
	}
}

// Gitea holds the settings of a Gitea or a Forgejo.
type Gitea Forge

func (g Gitea) check(p *problems) {
	p.unless(g.Token == "" || g.URL != "", "gitea.url", "it is needed with token")
	Forge(g).check(p, "gitea", repoName, "owner/name")
}

// Secrets are the values that no task may see.
func (g Gitea) Secrets() []string { return []string{g.Token, g.WebhookSecret} }
