package tools

import "superagent/internal/work"

type tellTaskArgs struct {
	Task string `json:"task"`
	Text string `json:"text"`
	Wait bool   `json:"wait,omitempty" jsonschema:"It is a question, and you wait for the answer."`
}

func tellTask(u *use, args tellTaskArgs) (result, error) {
	if err := work.TellTask(u.tx, u.tx.Tasks.Get(u.agent), args.Task, args.Text, args.Wait); err != nil {
		return result{}, err
	}
	if args.Wait {
		return done(args.Task)
	}
	return carryOn(args.Task)
}
