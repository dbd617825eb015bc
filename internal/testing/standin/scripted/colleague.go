package scripted

import (
	"slices"
	"strings"

	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/view"
)

// Colleague plays work that takes several tools. Its Router dispatches whatever is
// addressed to it, and passes reports on: on GitHub, under the inline comments that asked.
type Colleague struct {
	// Plan gives a task's calls for a trigger or a failure of CI, or none.
	Plan func(t Turn, trigger view.Line) []fakemodel.Call
	// Tell words the report once the calls have ended. By default it is the last one's output.
	Tell func(t Turn, last view.Line) string
}

// Answer is the model's answer to a turn.
func (c Colleague) Answer(t Turn) fakemodel.Response {
	var calls []fakemodel.Call
	switch {
	case t.IsRouter():
		calls = route(t)
	case t.IsTask():
		calls = c.work(t)
	}
	if len(calls) == 0 {
		return fakemodel.Response{Text: "Waiting."}
	}
	return Do(calls...)
}

func route(t Turn) (calls []fakemodel.Call) {
	for _, line := range t.New {
		switch {
		case line.Kind == "trigger" && line.Addressed:
			calls = append(calls, Dispatch(line))
		case line.Kind == "trigger":
			calls = append(calls, Use("ignore", Args{"triggers": []string{line.ID}}))
		case line.Kind == "report":
			inline := slices.DeleteFunc(slices.Clone(line.Nearby), func(asked view.Line) bool {
				return !strings.Contains(asked.Text, "\n```diff\n")
			})
			for _, asked := range inline {
				calls = append(calls, Use("reply", Args{"thread": line.Thread, "to": asked.ID, "text": line.Text}))
			}
			if len(inline) == 0 {
				calls = append(calls, Reply(line, line.Text))
			}
		}
	}
	return calls
}

func (c Colleague) work(t Turn) (calls []fakemodel.Call) {
	for _, line := range t.New {
		if line.Kind == "trigger" && (!line.Untrusted || line.Event == "ci failed") {
			calls = append(calls, c.Plan(t, line)...)
		}
	}
	last, finished := t.Finished()
	switch {
	case len(calls) > 0 || !finished:
		return calls
	case c.Tell != nil:
		return []fakemodel.Call{Report("done", c.Tell(t, last))}
	}
	return []fakemodel.Call{Report("done", last.Status+": "+view.Clip(last.Text, 300))}
}

// Finished returns the newest result, if one has just come and no call is still under way.
func (t Turn) Finished() (last view.Line, finished bool) {
	unfinished := map[string]bool{}
	for _, line := range t.All {
		if line.Kind == "job" && Ended(line) {
			delete(unfinished, line.ID)
		} else if line.Kind == "job" {
			unfinished[line.ID] = true
		}
	}
	for _, line := range t.New {
		if line.Kind == "job" || line.Kind == "error" {
			last = line
		}
	}
	return last, last.ID != "" && len(unfinished) == 0
}
