package tools

import "superagent/internal/work"

type forgetArgs struct {
	Trigger string `json:"trigger"`
	Note    string `json:"note"`
}

func forget(u *use, args forgetArgs) (result, error) {
	return u.made(args.Note, args.Trigger, work.Forget(u.tx, u.agent, args.Trigger, args.Note))
}
