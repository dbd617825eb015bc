package config

// GitLab holds the settings of that service.
type GitLab struct {
	URL           string   `mapstructure:"url"`
	Token         string   `mapstructure:"token"`
	WebhookSecret string   `mapstructure:"webhook_secret"`
	Repos         []string `mapstructure:"repos"`
}

func (g *GitLab) check(p *problems) {}

// Secrets are the values that no task may see.
func (g GitLab) Secrets() []string { return []string{g.Token, g.WebhookSecret} }
