package tools

import (
	"cmp"

	"superagent/internal/work"
)

type handBackArgs struct {
	Triggers []string `json:"triggers"`
	Reason   string   `json:"reason,omitempty"`
}

func handBack(u *use, args handBackArgs) (result, error) {
	if err := work.HandBack(u.tx, u.agent, args.Triggers, cmp.Or(args.Reason, "it is separate work")); err != nil {
		return result{}, err
	}
	return carryOn("")
}
