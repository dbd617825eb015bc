package forgekit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
	"superagent/webhooks"
)

const (
	maxDelivery = 25 << 20
	// overlap rereads a little, for what a forge lists late.
	overlap = time.Minute
)

// Nudge is all that is kept of a webhook: where to look. What happened is then read from the API, as a poll
// reads it, so both make the same events and no private word of a payload is ever stored.
type Nudge struct {
	// Repo is a whole path.
	Repo string `json:"repo"`
	// Number is an issue or pull request that has changed, or with Gone has been deleted.
	Number int  `json:"number,omitempty"`
	Gone   bool `json:"gone,omitempty"`
	// CI says that some check has failed.
	CI bool `json:"ci,omitempty"`
}

// Hook is how a forge's webhooks are read.
type Hook struct {
	// Genuine reports whether a delivery comes from someone who has the secret.
	Genuine func(header http.Header, body []byte, secret string) bool
	Read    func(header http.Header, body []byte) (Nudge, error)
}

// listener takes in a Site's events.
type listener struct {
	*Base
	in   *webhooks.Intake
	hook Hook
}

// Connector makes the connector of a forge that is built on b.
func (b *Base) Connector(in *webhooks.Intake, forge service.Forge, hook Hook) webhooks.Connector {
	l := listener{b, in, hook}
	return webhooks.Connector{
		Service: b.service, Sender: forge, Forge: forge, Read: l.read, Loops: []func(context.Context){l.keepPolling},
		Routes: map[string]http.Handler{"POST /webhooks/" + b.Source(): l},
		Checks: []webhooks.Check{{
			Subject: b.service.Title, Advice: "Check " + b.Source() + ".url, and that the token is valid.",
			Run: func(ctx context.Context) (string, error) {
				self, err := b.Self(ctx)
				return "answers to @" + b.name(self), err
			},
		}},
	}
}

func (l listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, ok := webhooks.ReadBody(w, r, maxDelivery)
	if !ok {
		return
	}
	if secret := l.settings.WebhookSecret; secret == "" || !l.hook.Genuine(r.Header, body, secret) {
		http.Error(w, "the delivery does not match "+l.Source()+".webhook_secret", http.StatusUnauthorized)
		return
	}
	nudge, err := l.hook.Read(r.Header, body)
	if err != nil {
		http.Error(w, "the body is not an event in JSON", http.StatusBadRequest)
		return
	}
	payload, _ := json.Marshal(nudge)
	l.in.Acknowledge(w, r, l.Source(), payload)
}

func (l listener) read(ctx context.Context, payload []byte) (events []work.Event, err error) {
	var nudge Nudge
	_ = json.Unmarshal(payload, &nudge)
	repo := l.served(nudge.Repo)
	if repo == "" {
		return nil, nil
	}
	first, last, err := l.bounds(ctx, repo)
	switch {
	case err != nil:
	case nudge.CI:
		events, err = l.failures(ctx, repo)
	case nudge.Number != 0:
		// This very webhook may have set first, a moment after its event.
		events, err = l.events(ctx, repo, nudge, later(first, last).Add(-overlap))
	}
	return events, l.passing(repo, err)
}

// passing returns an error that a later try may not meet. A refusal must not hold up the rest for ever.
func (l listener) passing(repo string, err error) error {
	if !service.IsFinal(err) {
		return err
	}
	l.in.Log.Warn(l.service.Title+" refused a question about an event", "repo", repo, "error", err)
	return nil
}

// keepPolling also makes up for downtime, since a webhook that failed is not sent again.
func (l listener) keepPolling(ctx context.Context) {
	every := 30 * time.Second
	if l.settings.WebhookSecret != "" {
		every = 5 * time.Minute
	}
	seen := map[string]map[int]time.Time{}
	for _, repo := range l.Repos() {
		seen[repo] = map[int]time.Time{}
	}
	for {
		wait, asked := cmp.Or(l.settings.Poll, every), time.Duration(0)
		for _, repo := range l.Repos() {
			if err := l.poll(ctx, repo, seen[repo]); err != nil && ctx.Err() == nil {
				l.in.Log.Warn("could not poll "+l.service.Title, "repo", repo, "error", err)
				if failed, ok := errors.AsType[*service.Error](err); ok && !failed.Final {
					wait, asked = min(wait, webhooks.LongestHold), max(asked, failed.RetryAfter)
				}
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(wait, asked)):
		}
	}
}

func (l listener) mark(name, repo string) string { return l.Source() + "/" + name + "/" + repo }

// bounds returns when the agent first served a repository, and how far it has read. It also leaves in the store
// what a task needs in order to clone it.
func (l listener) bounds(ctx context.Context, repo string) (first, last time.Time, err error) {
	address := l.GitURL(l.Path(repo))
	read := func(tx *store.Tx) (upToDate bool) {
		first, _ = time.Parse(time.RFC3339, tx.Marks.Get(l.mark("first", repo)))
		last, _ = time.Parse(time.RFC3339, tx.Marks.Get(l.mark("last", repo)))
		return !first.IsZero() && tx.Marks.Get(store.CloneMark(repo)) == address
	}
	upToDate, err := store.Get(ctx, l.in.Store, read)
	if upToDate || err != nil {
		return first, last, err
	}
	err = l.in.Store.Do(ctx, func(tx *store.Tx) {
		if tx.Marks.Get(l.mark("first", repo)) == "" {
			tx.Marks.Set(l.mark("first", repo), tx.Now.UTC().Format(time.RFC3339))
		}
		tx.Marks.Set(store.CloneMark(repo), address)
		read(tx)
	})
	return first, last, err
}

// poll moves its mark only when it has read every item. Until then, seen saves reading one again.
func (l listener) poll(ctx context.Context, repo string, seen map[int]time.Time) error {
	first, last, err := l.bounds(ctx, repo)
	if err != nil {
		return err
	}
	began, since := time.Now(), later(first, last.Add(-overlap))
	changed, err := l.site.Changed(ctx, repo, since)
	if err != nil {
		return err
	}
	maps.DeleteFunc(seen, func(number int, at time.Time) bool { return !changed[number].Equal(at) })
	var failed error
	for _, number := range slices.Sorted(maps.Keys(changed)) {
		last = later(last, changed[number])
		if _, read := seen[number]; read {
			continue
		}
		events, err := l.events(ctx, repo, Nudge{Number: number}, since)
		if err = l.passing(repo, err); err == nil {
			err = l.in.Admit(ctx, events)
		}
		// Times may have no fractions, so a recent one may hide a further change.
		if err == nil && began.Sub(changed[number]) > overlap {
			seen[number] = changed[number]
		}
		failed = cmp.Or(failed, err)
	}
	if last.After(began) { // a change during a slow listing may have missed its list
		last = began
	}
	if failed == nil {
		failed = l.in.Store.Do(ctx, func(tx *store.Tx) {
			tx.Marks.Set(l.mark("last", repo), last.UTC().Format(time.RFC3339))
		})
	}
	events, err := l.failures(ctx, repo)
	return cmp.Or(failed, err, l.in.Admit(ctx, events))
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
