package activities

import (
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

type recallArgs struct {
	ID     string `json:"id"`
	Offset int    `json:"offset,omitempty" jsonschema:"Where to read on from, as given in more."`
}

func recallTool() tool {
	return define("recall", "Open any id: a trigger, thread, task, report or job, with the ids of what is related to it.",
		func(u *use, args recallArgs) (result, error) {
			line, err := view.Recall(u.tx, u.scope(), args.ID, args.Offset)
			return result{text: line.String(), object: line.ID}, err
		})
}

// scope is what the people whom an agent is serving may see.
func (u *use) scope() view.Scope {
	if u.agent == store.Router {
		return view.ScopeOf(u.tx, work.ThreadsServed(u.tx)...)
	}
	scope := view.ScopeOf(u.tx, u.tx.Task(u.agent).Askers...)
	for _, thread := range u.tx.ThreadsOf(u.agent) {
		scope.Threads = append(scope.Threads, thread.ID)
	}
	return scope
}
