package tools

import "superagent/internal/work"

type ignoreArgs struct {
	Triggers []string `json:"triggers"`
}

func ignore(u *use, args ignoreArgs) (result, error) {
	if err := work.Ignore(u.tx, u.agent, args.Triggers); err != nil {
		return result{}, err
	}
	return done("")
}
