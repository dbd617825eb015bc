package tools

import "superagent/internal/letters"

type freeBusyArgs struct {
	Person string `json:"person"`
	From   string `json:"from" jsonschema:"YYYY-MM-DD"`
	To     string `json:"to,omitempty"`
}

func (k Kit) freeBusy(u *use, args freeBusyArgs) (result, error) {
	line, err := letters.SettingsOf(k.Config).FreeBusy(u.tx, u.agent, args.Person, args.From, args.To)
	return result{text: line.String()}, err
}
