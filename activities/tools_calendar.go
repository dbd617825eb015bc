package activities

import (
	"strings"

	"superagent/internal/calendar"
	"superagent/internal/work"
)

type freeBusyArgs struct {
	Person string `json:"person"`
	From   string `json:"from" jsonschema:"YYYY-MM-DD"`
	To     string `json:"to,omitempty"`
}

type rsvpArgs struct {
	Trigger string `json:"trigger"`
	Answer  string `json:"answer" jsonschema:"accepted, declined or tentative"`
	Text    string `json:"text" jsonschema:"The mail to the organizer."`
}

// calendarTools are offered only where they can work, to keep requests small.
func (a *Activities) calendarTools(router bool) (tools []tool) {
	rules := work.RulesOf(a.cfg)
	if a.cfg.HasCalendars() {
		tools = append(tools, define("free_busy", "List when a person is busy.", func(u *use, args freeBusyArgs) (result, error) {
			line, err := rules.FreeBusy(u.tx, u.scope(), args.Person, args.From, args.To)
			return result{text: line.String()}, err
		}))
	}
	if router && a.cfg.Mail.Enabled() {
		tools = append(tools, define("rsvp", "Draft an answer to a mailed invitation, for the invited person to send.", func(u *use, args rsvpArgs) (result, error) {
			return u.made(args.Trigger, args.Trigger, rules.RSVP(u.tx, args.Trigger, calendar.Answer(strings.ToUpper(args.Answer)), args.Text))
		}))
	}
	return tools
}
