// Package desk is all that one person may see and do, inside one transaction.
// The pages and the API both go through it, so each check is made once.
package desk

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"superagent/internal/api"
	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

// The refusals that are not about bad input. What is private to someone else is not found.
var (
	ErrNotFound  = errors.New("not found")
	ErrForbidden = errors.New("not allowed")
)

func notFound(kind, id string) error {
	return fmt.Errorf("%w: you can see no %s with the id %q", ErrNotFound, kind, view.Clip(id, 60))
}

func only(allowed bool, who string) error {
	if !allowed {
		return fmt.Errorf("%w: only %s", ErrForbidden, who)
	}
	return nil
}

// Desk acts for one person.
type Desk struct {
	tx     *store.Tx
	cfg    *config.Server
	rules  work.Rules
	viewer store.Reader
	// These save asking the store again for each row of a list.
	names, channels map[string]string
	threads         map[string]store.Thread
}

// For returns a person's desk.
func For(tx *store.Tx, cfg *config.Server, person string) *Desk {
	return &Desk{
		tx: tx, cfg: cfg, rules: work.RulesOf(*cfg), viewer: store.Reader{Person: person, All: person == machine.Operator},
		names: map[string]string{}, channels: map[string]string{}, threads: map[string]store.Thread{},
	}
}

func (d *Desk) maintains() bool { return d.rules.Maintains(d.viewer.Person) }

func (d *Desk) scope() view.Scope {
	return view.Scope{All: d.viewer.All, Audiences: []string{store.PersonAudience(d.viewer.Person)}}
}

// name is for someone whom the settings do not name, and who would otherwise be only a handle.
func (d *Desk) name(person string) string {
	if _, known := d.names[person]; !known && strings.Contains(person, ":") {
		d.names[person] = d.tx.NameOf(person)
	}
	return d.names[person]
}

func (d *Desk) channel(id string) string {
	if _, known := d.channels[id]; !known {
		d.channels[id] = cmp.Or(d.tx.Mark(work.ChannelMark+id), id)
	}
	return d.channels[id]
}

func (d *Desk) thread(id string) store.Thread {
	if _, known := d.threads[id]; !known {
		d.threads[id], _ = d.tx.FindThread(id)
	}
	return d.threads[id]
}

// where names a thread's place for people.
func (d *Desk) where(t store.Thread) string {
	switch {
	case t.Source == store.API && t.Place == work.Watchdog:
		return "Watchdog"
	case t.Source == store.Email:
		return "Mail"
	case t.Source == store.API:
		return "Console"
	case t.Source == store.GitHub:
		return t.Place + "#" + t.Ref
	case t.Source == store.Slack && strings.HasPrefix(t.Audience, store.PersonAudience("")):
		return "Slack DM"
	case t.Source == store.Slack:
		return "Slack " + d.channel(t.Place)
	}
	return strings.TrimSpace(t.Source + " " + view.Clip(t.Place, 40))
}

// paged fetches one row more than it returns, to know whether a page follows.
func paged[Row any](p api.Page, fetch func(before int64, limit int) []Row, seq func(Row) int64) ([]Row, api.More) {
	limit := cmp.Or(p.Limit, api.MaxLimit)
	rows := fetch(cmp.Or(p.Before, store.Latest), limit+1)
	if len(rows) <= limit {
		return rows, api.More{}
	}
	return rows[:limit], api.More{Next: seq(rows[limit-1])}
}

// convert never returns nil, so that an empty list is [] in JSON.
func convert[From, To any](rows []From, fn func(From) To) []To {
	list := make([]To, len(rows))
	for i, row := range rows {
		list[i] = fn(row)
	}
	return list
}

// Object shows anything with an id as a model would see it.
func (d *Desk) Object(id string, offset int) (view.Line, error) {
	line, err := view.Recall(d.tx, d.wholeScope(), id, offset)
	if err != nil {
		return line, notFound("object", id)
	}
	return line, nil
}

// Text returns the whole of a message, report, post or job's output.
func (d *Desk) Text(id string) (api.Attachment, error) {
	text, err := view.Attachment(d.tx, d.wholeScope(), id)
	if err != nil {
		return api.Attachment{}, notFound("text", id)
	}
	return api.Attachment(text), nil
}

func (d *Desk) wholeScope() view.Scope {
	scope := d.scope()
	if !scope.All {
		scope.Threads = d.tx.PrivateThreadsOf(d.viewer.Person)
	}
	return scope
}
