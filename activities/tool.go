package activities

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/llm"
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

// maxCalls is the most tool calls of one answer that are carried out.
const maxCalls = 250

// tool is something that a model can do. It runs inside the step's transaction,
// so either it only touches the store, or it queues a call for a machine.
type tool struct {
	llm.Tool
	run func(*use, string) (result, error)
	// last tools speak for the others, so they run after them.
	last bool
	// serve is the server's slow part of the call, if it has one. It may run twice.
	serve func(context.Context, store.Call) (string, error)
}

// use is the setting in which a tool runs.
type use struct {
	tx    *store.Tx
	agent string
	// queued is set once an earlier tool of this step has gone to a machine.
	queued bool
	// unkept holds the threads whose requests a tool of this step failed to act on.
	unkept map[string]bool
}

// result is what a tool did. Its error, if any, is for the model to read.
type result struct {
	text string
	// quiet results are not worth a model call.
	quiet bool
	// machine is where the call must go, if it is not finished.
	machine string
	// object is what it made or acted on, for the history.
	object string
}

func done(object string) (result, error) {
	return result{text: `{"ok":true}`, quiet: true, object: object}, nil
}

// define derives a tool's schema from its arguments' type, and holds calls to it.
func define[Args any](name, description string, run func(*use, Args) (result, error)) tool {
	spec, read := llm.Define[Args](name, description)
	return tool{Tool: spec, run: func(u *use, text string) (result, error) {
		args, err := read(text)
		if err != nil {
			return result{}, err
		}
		return run(u, args)
	}}
}

// guarded has check refuse a tool before it runs.
func guarded(t tool, check func(*store.Tx, store.Task) error) tool {
	run := t.run
	t.run = func(u *use, args string) (result, error) {
		if err := check(u.tx, u.tx.Task(u.agent)); err != nil {
			return result{}, err
		}
		return run(u, args)
	}
	return t
}

func runLast(t tool) tool {
	t.last = true
	return t
}

// useTools carries out an answer's calls and stores one result for each. It says
// what they did, and whether the model has anything to read.
func useTools(tx *store.Tx, tools []tool, step store.Step, answer llm.Answer) (did []string, toRead bool) {
	u := &use{tx: tx, agent: step.Agent, unkept: map[string]bool{}}
	asked := answer.Message.Calls
	calls, did := make([]store.Call, len(asked)), make([]string, len(asked))
	for i, c := range asked {
		calls[i] = store.Call{
			ID: store.NewID(store.CallPrefix), Agent: step.Agent, Step: step.N, Ref: c.ID,
			Tool: c.Name, Args: c.Args, State: store.Finished, At: tx.Now,
		}
	}
	for _, last := range []bool{false, true} {
		for i := range calls {
			if t := toolNamed(tools, calls[i].Tool, i); t.last == last {
				outcome := u.carryOut(t, &calls[i], answer.Cut)
				did[i], toRead = strings.TrimSpace(t.Name+" "+outcome.object), toRead || !outcome.quiet
			}
		}
	}
	for _, call := range calls {
		tx.AddCall(call)
	}
	if u.queued {
		work.SkipDependents(tx, step.Agent, step.N)
	}
	return did, toRead
}

func (u *use) carryOut(t tool, call *store.Call, cut bool) result {
	call.Args = t.Mend(call.Args) // a machine or another server reads them too
	outcome, err := t.run(u, call.Args)
	switch {
	case errors.Is(err, work.ErrObserved):
		call.Told = view.Line{ID: call.ID, Kind: "observed", Text: err.Error()}.String()
		return result{object: "observed", quiet: true}
	case err != nil:
		if u.agent == store.Router && errors.Is(err, work.ErrUnknownID) {
			err = fmt.Errorf("%w. Open now: %s", err, work.OpenIDs(u.tx))
		}
		if cut {
			err = fmt.Errorf("%w (your answer ran out of tokens; do less at a time)", err)
		}
		call.Failed = true
		call.Told = view.Line{ID: call.ID, Kind: "error", Text: err.Error()}.String()
		return result{object: "refused"}
	case outcome.machine != "" || t.serve != nil:
		call.Service = t.serve != nil
		u.queued, call.State, call.Machine, outcome.object = true, store.Queued, outcome.machine, call.ID
	default:
		call.Told = outcome.text
	}
	return outcome
}

// toolNamed returns the tool for an answer's nth call, or one that says why there is none.
func toolNamed(tools []tool, name string, nth int) tool {
	i := slices.IndexFunc(tools, func(t tool) bool { return t.Name == name })
	why := fmt.Errorf("there is no tool named %q", name)
	if nth >= maxCalls {
		why = fmt.Errorf("only the first %d calls of an answer are carried out", maxCalls)
	} else if i >= 0 {
		return tools[i]
	}
	return tool{Tool: llm.Tool{Name: "unknown"}, run: func(*use, string) (result, error) { return result{}, why }}
}
