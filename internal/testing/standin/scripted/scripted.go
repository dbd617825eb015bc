// Package scripted plays the Router's and the tasks' model by fixed rules. It
// sees only what a real model would, so it also checks that this is enough.
package scripted

import (
	"encoding/json"
	"slices"
	"strings"

	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/view"
)

// Args are a tool's arguments.
type Args = map[string]any

// Turn is a request, read as a model would read it.
type Turn struct {
	fakemodel.Request
	// New holds the mail and tool results since the model last spoke, and All those from the start.
	New, All []view.Line
}

// Read parses a request.
func Read(r fakemodel.Request) Turn {
	t := Turn{Request: r}
	for _, m := range r.Messages {
		if m.Role == "assistant" {
			t.New = nil
			continue
		}
		for text := range strings.Lines(m.Text) {
			var line view.Line
			if json.Unmarshal([]byte(text), &line) == nil && line.Kind != "" {
				t.New, t.All = append(t.New, line), append(t.All, line)
			}
		}
	}
	return t
}

// IsRouter reports whether the Router is asking.
func (t Turn) IsRouter() bool { return slices.Contains(t.Tools, "dispatch") }

// IsTask reports whether a task is asking.
func (t Turn) IsTask() bool { return slices.Contains(t.Tools, "report") }

// Heard returns the first new line of a kind whose text holds some words.
func (t Turn) Heard(kind, words string) (view.Line, bool) {
	for _, line := range t.New {
		if line.Kind == kind && strings.Contains(line.Text, words) {
			return line, true
		}
	}
	return view.Line{}, false
}

// Has is Heard for when the line itself is not needed.
func (t Turn) Has(kind, words string) bool {
	_, heard := t.Heard(kind, words)
	return heard
}

// Do answers with calls.
func Do(calls ...fakemodel.Call) fakemodel.Response { return fakemodel.Response{Calls: calls} }

// Use is a call of any tool.
func Use(tool string, args Args) fakemodel.Call { return fakemodel.Use(tool, args) }

// Dispatch hands a trigger to a new task.
func Dispatch(trigger view.Line) fakemodel.Call {
	return Use("dispatch", Args{
		"triggers": []string{trigger.ID}, "title": "Work for " + trigger.ID, "brief": "Do as asked.",
	})
}

// Reply speaks in the thread of a line.
func Reply(to view.Line, text string, attach ...string) fakemodel.Call {
	return Use("reply", Args{"thread": to.Thread, "text": text, "attach": attach})
}

// Run starts a command.
func Run(command string) fakemodel.Call { return Use("run", Args{"command": command}) }

// Report tells the Router.
func Report(status, text string) fakemodel.Call {
	return Use("report", Args{"status": status, "text": text})
}

// Plain is the simplest colleague. The Router dispatches what says "run: COMMAND",
// echoes whatever else is said to it, and passes reports on. A task runs the
// command and reports how it ended.
func Plain(t Turn) (r fakemodel.Response) {
	if !t.IsRouter() && !t.IsTask() {
		return fakemodel.Response{Text: "A summary."}
	}
	for _, line := range t.New {
		_, command, asked := strings.Cut(line.Text, "run: ")
		asked = asked && line.Kind == "trigger" && !line.Untrusted
		switch {
		case t.IsTask() && asked:
			r.Calls = append(r.Calls, Run(command))
		case t.IsTask() && line.Kind == "job" && Ended(line):
			return Do(Report("done", strings.TrimSpace(line.Status+": "+view.Clip(line.Text, 300))))
		case t.IsTask():
		case asked:
			r.Calls = append(r.Calls, Dispatch(line))
		case line.Kind == "trigger" && line.Addressed:
			r.Calls = append(r.Calls, Reply(line, "You said: "+view.Clip(line.Text, 80)))
		case line.Kind == "trigger":
			r.Calls = append(r.Calls, Use("ignore", Args{"triggers": []string{line.ID}}))
		case line.Kind == "report":
			r.Calls = append(r.Calls, Reply(line, line.Text))
		}
	}
	if len(r.Calls) == 0 {
		r.Text = "Waiting."
	}
	return r
}

// Ended reports whether a job's line gives its result.
func Ended(job view.Line) bool {
	return job.Status != "started" && !strings.HasPrefix(job.Status, "pending")
}
