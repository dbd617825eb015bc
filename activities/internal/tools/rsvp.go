package tools

import (
	"strings"

	"superagent/internal/letters"
	"superagent/internal/service/calendar"
)

type rsvpArgs struct {
	Trigger string `json:"trigger"`
	Answer  string `json:"answer" jsonschema:"accepted, declined or tentative"`
	Text    string `json:"text" jsonschema:"The mail to the organizer."`
}

func (k Kit) rsvp(u *use, args rsvpArgs) (result, error) {
	answer := calendar.Answer(strings.ToUpper(args.Answer))
	return u.made(args.Trigger, args.Trigger,
		letters.SettingsOf(k.Config).RSVP(u.tx, u.agent, args.Trigger, answer, args.Text))
}
