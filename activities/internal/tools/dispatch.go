package tools

import (
	"errors"

	"superagent/internal/view"
	"superagent/internal/work"
)

type dispatchArgs struct {
	Triggers    []string `json:"triggers" jsonschema:"Ids of the triggers that ask for this work."`
	Title       string   `json:"title" jsonschema:"A few words that people would know it by."`
	Brief       string   `json:"brief" jsonschema:"The goal, and what the triggers leave out."`
	Machine     string   `json:"machine,omitempty" jsonschema:"A name or label, only if the person gave one."`
	Rule        string   `json:"rule,omitempty"`
	Speculative bool     `json:"speculative,omitempty" jsonschema:"Work ahead in silence, on something not asked for."`
}

func dispatch(u *use, args dispatchArgs) (result, error) {
	task, err := work.Dispatch(u.tx, u.agent, work.Order{
		Triggers: args.Triggers, Title: args.Title, Brief: args.Brief,
		Machine: args.Machine, Rule: args.Rule, Speculative: args.Speculative,
	})
	if err != nil {
		if !errors.Is(err, work.ErrObserved) {
			u.letDown(args.Triggers)
		}
		return result{}, err
	}
	return result{text: view.TaskStub(task).String(), quiet: true, object: task.ID}, nil
}
