package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
)

// The arms of the ablation.
const (
	full       = "full"
	noPass     = "no-pass-through"
	alone      = "single"
	delegating = "delegating"
)

// subagentsAtOnce is the server's limit for one task.
const subagentsAtOnce = 8

const (
	openSession = "Open the session."
	ready       = "I am ready."
	// A question is the one report that neither ends a task nor costs it another model call.
	sessionBrief = "You are the team's only session, and every request will come to you. Give each result, " +
		"and your first word " +
		"that you are ready, with report and the status question. Never report done or failed. "
)

// sessionBriefs holds the arms in which one task is the session, and the Router only a free relay for its words.
var sessionBriefs = map[string]string{
	alone:      sessionBrief + "Do the work yourself, one request at a time.",
	delegating: sessionBrief + "Delegate each request to a subagent of its own.",
}

// script plays every agent of an arm, from its transcript and the workload.
func (w workload) script(o Options, arm string) fakemodel.Script {
	brief, single := sessionBriefs[arm]
	return func(ctx context.Context, r fakemodel.Request) fakemodel.Response {
		t := transcript{scripted.Read(r), w}
		var calls []fakemodel.Call
		switch {
		case t.IsRouter() && single:
			calls = t.relay(brief)
		case t.IsRouter():
			_ = pause(ctx, o.scaled(routerCall))
			calls = t.route()
		case t.IsTask():
			_ = pause(ctx, o.scaled(taskCall))
			calls = t.act(arm)
		}
		if len(calls) == 0 {
			return fakemodel.Response{Text: "Waiting."}
		}
		return scripted.Do(calls...)
	}
}

type transcript struct {
	scripted.Turn
	workload
}

func (t transcript) relay(brief string) (calls []fakemodel.Call) {
	for _, line := range t.New {
		if line.Kind == "report" {
			calls = append(calls, scripted.Reply(line, line.Text))
		} else if line.Kind == "trigger" && strings.Contains(line.Text, openSession) {
			calls = append(calls, scripted.Use("dispatch", scripted.Args{
				"triggers": []string{line.ID}, "title": "The session", "brief": brief,
			}))
		}
	}
	return calls
}

func (t transcript) route() (calls []fakemodel.Call) {
	for _, line := range t.New {
		task, dispatched := t.find(func(l view.Line) bool { return l.Kind == "task" && l.Thread == line.Thread })
		_, ended := t.find(func(l view.Line) bool { return l.Kind == "report" && l.Thread == line.Thread })
		switch cited := []string{line.ID}; {
		case line.Kind == "report":
			calls = append(calls, scripted.Reply(line, line.Text))
		case line.Kind != "trigger":
		case line.Addressed:
			calls = append(calls, scripted.Dispatch(line))
		case !dispatched || ended:
			calls = append(calls, scripted.Use("ignore", scripted.Args{"triggers": cited}))
		case strings.HasPrefix(line.Text, "Never mind"):
			calls = append(calls, scripted.Use("cancel", scripted.Args{"task": task.ID}),
				scripted.Reply(line, "I have dropped it."))
		default:
			calls = append(calls,
				scripted.Use("steer", scripted.Args{"task": task.ID, "triggers": cited, "text": "Bear this in mind."}))
		}
	}
	return calls
}

func (t transcript) act(arm string) []fakemodel.Call {
	_, session := t.holds("task", sessionBrief)
	switch asked := t.asked(); {
	case session && (t.Has("task", sessionBrief) || t.Has("nudge", "")):
		return []fakemodel.Call{scripted.Report("question", ready)}
	case session && arm == alone:
		return t.workInTurn(asked)
	case session:
		return t.delegate(asked)
	case len(asked) == 0:
		return nil
	case t.dropped(asked[0]):
		return []fakemodel.Call{scripted.Report("discard", outcome(asked[0], true))}
	default:
		calls, finished := t.next(asked[0])
		if finished {
			return []fakemodel.Call{scripted.Report("done", outcome(asked[0], false))}
		}
		return calls
	}
}

func (t transcript) workInTurn(asked []request) (calls []fakemodel.Call) {
	busy := false
	for _, q := range asked {
		if t.dropped(q) {
			if job, running := t.runningJob(); running && t.called("run", q.marker(0)) {
				calls = append(calls, scripted.Use("stop", scripted.Args{"job": job.ID}))
			}
			calls = append(calls, scripted.Report("question", outcome(q, true)))
		} else if !busy {
			next, finished := t.next(q)
			calls, busy = append(calls, next...), !finished
			if finished {
				calls = append(calls, scripted.Report("question", outcome(q, false)))
			}
		}
	}
	return calls
}

func (t transcript) delegate(asked []request) (calls []fakemodel.Call) {
	free := subagentsAtOnce
	var unassigned []request
	for _, q := range asked {
		subagent, assigned := t.holds("task", titleOf(q))
		_, finished := t.holds("report", q.receipt())
		switch {
		case finished:
			calls = append(calls, scripted.Report("question", outcome(q, false)))
		case t.dropped(q):
			calls = append(calls, scripted.Report("question", outcome(q, true)))
			if assigned {
				calls = append(calls, scripted.Use("stop", scripted.Args{"job": subagent.ID}))
			}
		case assigned:
			free--
		default:
			unassigned = append(unassigned, q)
		}
	}
	for _, q := range unassigned[:min(free, len(unassigned))] {
		calls = append(calls, scripted.Use("delegate", scripted.Args{"title": titleOf(q), "brief": q.text}))
	}
	return calls
}

func titleOf(q request) string { return fmt.Sprintf("Work on request %d.", q.n) }

func outcome(q request, dropped bool) string {
	if dropped {
		return fmt.Sprintf("As to request %d: I have dropped it.", q.n)
	}
	return fmt.Sprintf("As to request %d: it is done, with %s.", q.n, q.receipt())
}

// asked returns the requests that an agent was given and has not reported on.
func (t transcript) asked() []request {
	return slices.DeleteFunc(slices.Clone(t.requests), func(q request) bool {
		heading := fmt.Sprintf("Request %d:", q.n)
		_, given := t.find(func(l view.Line) bool { return strings.Contains(l.Text, heading) })
		return !given || t.called("report", fmt.Sprintf("As to request %d:", q.n))
	})
}

func (t transcript) dropped(q request) bool {
	_, told := t.holds("trigger", fmt.Sprintf("Never mind request %d,", q.n))
	return told
}

// next starts a request's next command, once the one before has ended.
func (t transcript) next(q request) (calls []fakemodel.Call, finished bool) {
	for k := range commandsEach {
		if !t.called("run", q.marker(k)) {
			return []fakemodel.Call{scripted.Run(q.command(k))}, false
		}
		if _, ended := t.holds("job", q.marker(k)); !ended {
			return nil, false
		}
	}
	return nil, true
}

func (t transcript) runningJob() (view.Line, bool) {
	for _, line := range slices.Backward(t.All) {
		if line.Kind == "job" {
			return line, !scripted.Ended(line)
		}
	}
	return view.Line{}, false
}

func (t transcript) called(tool, words string) bool {
	return slices.ContainsFunc(t.Messages, func(m fakemodel.Message) bool {
		return slices.ContainsFunc(m.Calls, func(c fakemodel.Call) bool {
			return c.Name == tool && strings.Contains(c.Args, words)
		})
	})
}

func (t transcript) holds(kind, words string) (view.Line, bool) {
	return t.find(func(l view.Line) bool { return l.Kind == kind && strings.Contains(l.Text, words) })
}

func (t transcript) find(wanted func(view.Line) bool) (view.Line, bool) {
	if i := slices.IndexFunc(t.All, wanted); i >= 0 {
		return t.All[i], true
	}
	return view.Line{}, false
}
