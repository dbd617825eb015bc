package tools

import "superagent/internal/work"

type steerArgs struct {
	Task     string   `json:"task"`
	Triggers []string `json:"triggers" jsonschema:"Ids of the triggers that say so. The task gets them word for word."`
	Text     string   `json:"text" jsonschema:"What they mean for the task."`
	Rule     string   `json:"rule,omitempty"`
}

func steer(u *use, args steerArgs) (result, error) {
	if err := work.Steer(u.tx, u.agent, args.Task, args.Triggers, args.Rule, args.Text); err != nil {
		u.letDown(args.Triggers)
		return result{}, err
	}
	return done(args.Task)
}
