package tools

import "superagent/internal/work"

type rememberArgs struct {
	Trigger string `json:"trigger" jsonschema:"Where they said it."`
	Text    string `json:"text"`
}

func remember(u *use, args rememberArgs) (result, error) {
	note, err := work.Remember(u.tx, u.agent, args.Trigger, args.Text)
	return u.made(note.ID, args.Trigger, err)
}
