// Package letters holds the rules for e-mail and calendars: whose a mail is, what waits as a draft, and how
// invitations and reminders are kept. As in work, an error is a refusal.
package letters

import (
	"superagent/internal/config"
	"superagent/internal/work"
)

// Settings are those of work, with people's calendars.
type Settings struct {
	work.Settings
	Calendars []config.Calendar
}

// SettingsOf picks them out of the server's.
func SettingsOf(cfg config.Server) Settings { return Settings{work.SettingsOf(cfg), cfg.Calendars} }
