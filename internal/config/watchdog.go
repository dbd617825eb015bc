package config

import (
	"regexp"
	"time"
)

// Watchdog holds the settings of the agent that finds faults and mends them.
type Watchdog struct {
	// Interval is the time between its looks.
	Interval time.Duration `mapstructure:"interval"`
	// Channel is the id of the Slack channel in which it alerts maintainers and answers them.
	Channel string `mapstructure:"channel"`
}

var slackChannel = regexp.MustCompile(`^[CG][A-Z0-9]+$`)

// IsSlackChannel tells a channel's id from its name, which has no capitals.
func IsSlackChannel(text string) bool { return slackChannel.MatchString(text) }

func (s *Server) checkWatchdog(p *problems) {
	w := s.Watchdog
	p.unless(w.Interval >= time.Second && w.Interval <= time.Hour,
		"watchdog.interval", "%s is not from 1s to 1h; write it with its unit", w.Interval)
	p.unless(w.Channel == "" || IsSlackChannel(w.Channel), "watchdog.channel",
		"use the channel's id, such as C0123456789, rather than its name")
	p.unless(w.Channel == "" || s.Slack.BotToken != "", "watchdog.channel", "it needs slack.bot_token")
	if len(*p) == 0 { // the roles usually share their mistakes
		s.Models.Watchdog.check(p, "watchdog")
	}
	if len(*p) == 0 && s.Models.Fallback != (Model{}) {
		s.Models.Fallback.check(p, "fallback")
	}
}
