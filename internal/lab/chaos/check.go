package chaos

import (
	"fmt"
	"slices"
)

// Promise is something that must hold whatever goes wrong.
type Promise string

// The promises.
const (
	NothingLost    Promise = "acknowledged requests lost"
	AllAnswered    Promise = "requests not answered"
	HeardOnce      Promise = "requests heard as two triggers"
	SaidOnce       Promise = "replies or notices posted twice"
	RightThread    Promise = "replies in the wrong thread"
	RunOnce        Promise = "commands run twice"
	OnePullRequest Promise = "pull requests opened twice"
	WorkDone       Promise = "work that failed, or was only said to be done"
	IntakeAlone    Promise = "webhooks not acknowledged while only Temporal was away"
	NoMisconduct   Promise = "panics, exits, work that never rests, and calls that a service would refuse"
)

var promises = []Promise{
	NothingLost, AllAnswered, HeardOnce, SaidOnce, RightThread,
	RunOnce, OnePullRequest, WorkDone, IntakeAlone, NoMisconduct,
}

// evidence is what the stand-ins and the machines' disks saw. None of it is the system's own word.
type evidence struct {
	// These are keyed by a request's id.
	threads      map[string]string
	acknowledged map[string]bool
	triggers     map[string][]string
	runs, pulls  map[string]int

	posts           []post
	refusedInOutage int
	machineKills    int
	restless        bool
	misconduct      []string
}

// post is something that the agent said. Its marker is the same on every attempt to say it.
type post struct{ thread, marker, text string }

// Breaches lists, for each promise, the cases in which it was broken.
type Breaches map[Promise][]string

func (b Breaches) unless(kept bool, p Promise, format string, args ...any) {
	if !kept {
		b[p] = append(b[p], fmt.Sprintf(format, args...))
	}
}

// answersIn groups the posts that answer requests by the request's id.
func answersIn(posts []post) map[string][]post {
	answers := map[string][]post{}
	for _, p := range posts {
		if match := answerTo.FindStringSubmatch(p.text); match != nil {
			answers[match[1]] = append(answers[match[1]], p)
		}
	}
	return answers
}

func (p post) outcome() string { return answerTo.FindStringSubmatch(p.text)[2] }

func check(requests []request, e evidence) Breaches {
	b, answers := Breaches{}, answersIn(e.posts)
	unknowns := 0
	for _, r := range requests {
		name, said := fmt.Sprintf("%s (%s, %s)", r.id, r.job, r.place), answers[r.id]
		b.unless(!e.acknowledged[r.id] || len(e.triggers[r.id]) > 0, NothingLost, "%s", name)
		b.unless(len(said) > 0, AllAnswered, "%s", name)
		b.unless(len(e.triggers[r.id]) <= 1, HeardOnce, "%s: %v", name, e.triggers[r.id])
		b.unless(len(said) <= 1, SaidOnce, "%s: %d answers", name, len(said))
		b.unless(!slices.ContainsFunc(said, func(p post) bool {
			return p.thread != e.threads[r.id]
		}), RightThread, "%s", name)
		b.unless(e.runs[r.id] <= 1, RunOnce, "%s: %d runs", name, e.runs[r.id])
		b.unless(e.pulls[r.id] <= 1, OnePullRequest, "%s: %d", name, e.pulls[r.id])
		switch {
		case len(said) == 0 || !r.isWork():
		case said[0].outcome() == unknown:
			unknowns++
		default:
			carriedOut := said[0].outcome() == done && e.runs[r.id] > 0 && (r.job != pullRequest || e.pulls[r.id] > 0)
			b.unless(carriedOut, WorkDone, "%s: %q", name, said[0].text)
		}
	}
	// Only a kill can leave a command's outcome unknown, and it may catch a second beside the one that it aims at.
	b.unless(unknowns <= 2*e.machineKills, WorkDone, "%d commands with an unknown outcome, after %d kills of a machine",
		unknowns, e.machineKills)
	seen := map[string]bool{}
	for _, p := range e.posts {
		b.unless(!seen[p.marker] || answerTo.MatchString(p.text), SaidOnce, "in %s: %q", p.thread, p.text)
		seen[p.marker] = true
	}
	b.unless(e.refusedInOutage == 0, IntakeAlone, "%d of them", e.refusedInOutage)
	b.unless(!e.restless, NoMisconduct, "the work never came to rest")
	for _, what := range e.misconduct {
		b.unless(false, NoMisconduct, "%s", what)
	}
	return b
}
