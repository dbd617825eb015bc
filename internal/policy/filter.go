// Package policy holds the rules that code enforces whatever a model says:
// what is listened to, and how long a reply may be.
package policy

import (
	"fmt"
	"slices"
	"strings"

	"superagent/internal/config"
	"superagent/internal/store"
)

// Facts are what the filter knows of an event.
type Facts struct {
	Source, Place string
	// Forge is set if the source is one.
	Forge bool
	// Sender holds the names by which a filter can pick the author.
	Sender []string
	Bot    bool
	// Outsider says why the author is not one of the team, such as "a guest".
	Outsider string
	// Addressed is set for a mention or a direct message.
	Addressed bool
	// Engaged is set when the agent already takes part in the thread.
	Engaged bool
}

// Ruling is the filter's word on an event.
type Ruling struct {
	Verdict store.Verdict
	Reason  string
	// Trusted authors may start and steer work.
	Trusted bool
	// Context is set when tasks that follow the thread may see it all the same.
	Context bool
}

// Judge applies the first filter that matches; with none, the mode is explicit.
// Bots and outsiders are trusted only by a filter that asks for them.
func Judge(filters []config.Filter, f Facts) Ruling {
	filter, by := config.Filter{Mode: string(store.Explicit)}, "by default"
	if i := slices.IndexFunc(filters, f.match); i >= 0 {
		filter, by = filters[i], fmt.Sprintf("by filter %d", i+1)
	}
	mode := store.Verdict(filter.Mode)
	named := mode != store.Ignore && f.namedBy(filter)
	trusted := named || (!f.Bot && f.Outsider == "")
	rule := func(verdict store.Verdict, why string) Ruling {
		return Ruling{
			Verdict: verdict, Reason: why + ", " + by, Trusted: trusted, Context: !trusted && mode != store.Ignore,
		}
	}
	switch {
	case mode == store.Ignore:
		return rule(store.Ignore, "ignored")
	case trusted && f.Addressed:
		return rule(store.Explicit, "addressed to the agent")
	case trusted && f.Engaged:
		return rule(store.Explicit, "in a thread that the agent takes part in")
	case !trusted && f.Bot:
		return rule(store.Ignore, "a bot cannot start or steer work")
	case mode == store.Candidate:
		return rule(store.Candidate, "a candidate")
	case !trusted:
		return rule(store.Ignore, f.Outsider+" cannot start or steer work")
	default:
		return rule(store.Ignore, "not addressed to the agent")
	}
}

// namedBy reports whether a filter that matches asks for the author. Anyone can take a
// login that reads like a name or an id elsewhere, so there it must be about the forge.
func (f Facts) namedBy(filter config.Filter) bool {
	switch {
	case f.Bot:
		return filter.Sender != "" || filter.Bot != nil
	case f.Forge && filter.Source+filter.Channel == "":
		return strings.Contains(filter.Sender, ":")
	}
	return filter.Sender != ""
}

func (f Facts) match(filter config.Filter) bool {
	isSender := func(name string) bool { return strings.EqualFold(name, filter.Sender) }
	return (filter.Source == "" || filter.Source == f.Source) &&
		(filter.Channel == "" || strings.EqualFold(filter.Channel, f.Place)) &&
		(filter.Sender == "" || slices.ContainsFunc(f.Sender, isSender)) &&
		(filter.Bot == nil || *filter.Bot == f.Bot)
}
