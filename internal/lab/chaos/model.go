package chaos

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"time"

	"superagent/internal/lab"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
)

// An answer is "Answer to ID: OUTCOME".
var answerTo = regexp.MustCompile(`Answer to (req-\d+): (\w+)`)

const (
	done = "done"
	// unknown is the honest outcome of a command whose machine died just as it began.
	unknown = "unknown"
	failed  = "failed"
	// maxFailures is how often a task tries again a step that does no harm twice.
	maxFailures = 6
)

func answer(r request, outcome string) string { return "Answer to " + r.id + ": " + outcome }

// colleague plays the model. It keeps no memory of what it has answered, so it hides no repeat.
type colleague struct {
	requests map[string]request
	mishap   func() mishap

	mu sync.Mutex
	// heard holds the ids of the triggers that brought each request.
	heard map[string][]string
}

func (m *colleague) play(_ context.Context, r fakemodel.Request) fakemodel.Response {
	response := fakemodel.Response{Text: "Waiting."}
	switch t := scripted.Read(r); {
	case t.IsRouter():
		response.Calls = m.route(t)
	case t.IsTask():
		response.Calls = m.work(t)
	}
	switch m.mishap() {
	case tooMany:
		return fakemodel.RateLimited(time.Second)
	case broken:
		response.Fail = &fakemodel.Failure{Status: http.StatusInternalServerError, Body: "Internal Server Error"}
	case lost:
		response.Fail = &fakemodel.Failure{CutStream: true}
	}
	return response
}

// hear returns the request that a line brings, if it brings one.
func (m *colleague) hear(line view.Line) (request, bool) {
	r, found := m.requests[requestID.FindString(line.Text)]
	if !found || line.Kind != "trigger" || !line.Addressed {
		return r, false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Contains(m.heard[r.id], line.ID) {
		m.heard[r.id] = append(m.heard[r.id], line.ID)
	}
	return r, true
}

func (m *colleague) route(t scripted.Turn) (calls []fakemodel.Call) {
	for _, line := range t.New {
		switch r, asked := m.hear(line); {
		case asked && r.isWork():
			calls = append(calls, scripted.Dispatch(line))
		case asked:
			calls = append(calls, scripted.Reply(line, answer(r, done)))
		case line.Kind == "report":
			calls = append(calls, scripted.Reply(line, line.Text))
		}
	}
	return calls
}

func (m *colleague) work(t scripted.Turn) (calls []fakemodel.Call) {
	for _, line := range t.New {
		if r, asked := m.hear(line); asked && !r.isWork() {
			calls = append(calls, scripted.Use("hand_back", scripted.Args{"triggers": []string{line.ID}}))
		}
	}
	for _, line := range t.All {
		if r, asked := m.hear(line); asked && r.isWork() {
			return append(calls, nextStep(t, r)...)
		}
	}
	return calls
}

// nextStep reads off the transcript how far the work has come.
func nextStep(t scripted.Turn, r request) []fakemodel.Call {
	steps, failures, pending := stepsOf(r), 0, map[string]bool{}
	var outcome string
	for _, line := range t.All {
		if line.Kind != "job" {
			continue
		}
		pending[line.ID] = true
		if !scripted.Ended(line) {
			continue
		}
		delete(pending, line.ID)
		switch {
		case line.Status == "ok" || line.Status == "exit 0":
			steps = steps[min(1, len(steps)):]
			if len(steps) == 0 {
				outcome = done
			}
		case line.Status == unknown && steps[0].Name == "run":
			outcome = unknown
		default:
			failures++
			if failures > maxFailures || steps[0].Name == "run" && line.Status != "refused" {
				outcome = failed + " " + view.Clip(line.Text, 200)
			}
		}
	}
	reported := slices.ContainsFunc(t.Messages, func(m fakemodel.Message) bool {
		return slices.ContainsFunc(m.Calls, func(c fakemodel.Call) bool { return c.Name == "report" })
	})
	switch {
	case len(pending) > 0 || reported:
		return nil
	case outcome != "":
		return []fakemodel.Call{scripted.Report("done", answer(r, outcome))}
	}
	return steps[:1]
}

func stepsOf(r request) []fakemodel.Call {
	mark := `echo ` + r.id + ` >> "$RAN"`
	switch r.job {
	case longCommand:
		return []fakemodel.Call{scripted.Run(mark + " && sleep 5")}
	case pullRequest:
		return []fakemodel.Call{
			scripted.Use("checkout", scripted.Args{"repo": lab.RepoName}),
			scripted.Run(mark + " && touch " + r.id + " && git add . && git commit -qm 'Add a file'"),
			scripted.Use("push", scripted.Args{}),
			scripted.Use("open_pull_request", scripted.Args{
				"title": "Add " + r.id, "background": "Asked for.", "change": "A file.", "verification": "None.",
			}),
		}
	}
	return []fakemodel.Call{scripted.Run(mark + " && sleep 0.5")}
}
