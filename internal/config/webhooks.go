package config

// Webhook is one name under /webhooks/generic.
type Webhook struct {
	Name  string `mapstructure:"name"`
	Token string `mapstructure:"token"`
	// Channel is the id of the Slack channel for answers. Without one they go to the operator.
	Channel string `mapstructure:"channel"`
	// Untrusted makes its events candidates, on which only a rule can act.
	Untrusted bool `mapstructure:"untrusted"`
}
