package config

import "fmt"

// Policy says what the agent listens to.
type Policy struct {
	Filters []Filter `mapstructure:"filters"`
	// Manners replace the built-in advice on how to write in a source.
	Manners map[string]string `mapstructure:"manners"`
}

// Filter gives a mode to the events that match all of its other fields.
type Filter struct {
	Source  string `mapstructure:"source"`
	Channel string `mapstructure:"channel"`
	Sender  string `mapstructure:"sender"`
	Bot     *bool  `mapstructure:"bot"`
	// Mode is ignore, explicit or candidate.
	Mode string `mapstructure:"mode"`
}

func (policy *Policy) check(p *problems) {
	for i := range policy.Filters {
		f, key := &policy.Filters[i], fmt.Sprintf("policy.filters[%d].", i)
		p.oneOf(key+"mode", &f.Mode, "ignore", "explicit", "candidate")
		p.oneOf(key+"source", &f.Source, "", "slack", "github", "api")
	}
	for source := range policy.Manners {
		p.oneOf("policy.manners", &source, "chat", "github")
	}
}
