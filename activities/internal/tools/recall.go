package tools

import (
	"superagent/internal/view"
	"superagent/internal/work"
)

func recall(u *use, args view.RecallArgs) (result, error) {
	line, err := args.Show(u.tx, u.scope())
	return result{text: work.WithStanding(u.tx, u.scope(), line).String(), object: line.ID}, err
}
