package config

// Gitea holds the settings of that service.
type Gitea struct {
	URL           string   `mapstructure:"url"`
	Token         string   `mapstructure:"token"`
	WebhookSecret string   `mapstructure:"webhook_secret"`
	Repos         []string `mapstructure:"repos"`
}

func (g *Gitea) check(p *problems) {}

// Secrets are the values that no task may see.
func (g Gitea) Secrets() []string { return []string{g.Token, g.WebhookSecret} }
