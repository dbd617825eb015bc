package tools

import (
	"superagent/internal/view"
	"superagent/internal/work"
)

type delegateArgs struct {
	Title string `json:"title"`
	Brief string `json:"brief" jsonschema:"All that it needs to know: it sees nothing else."`
}

// delegate is quiet, since the subagent's report follows.
func delegate(u *use, args delegateArgs) (result, error) {
	child, err := work.Delegate(u.tx, u.tx.Tasks.Get(u.agent), args.Title, args.Brief)
	u.queued = u.queued || err == nil
	return result{text: view.TaskStub(child).String(), quiet: true, object: child.ID}, err
}
