package bench

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"math"
	"sync"
	"time"

	"superagent/internal/store"
	"superagent/internal/testing/standin/fakeslack"
)

const (
	eventsPerSecond = 200
	// requestEvery makes 5% of the events requests.
	requestEvery = 20
	heldFor      = 5 * time.Second
)

// webhooks sends each event when it is due, whether or not the last was acknowledged.
func (r *run) webhooks(ctx context.Context) error {
	n := int(r.Flood.Seconds() * eventsPerSecond)
	r.expect(n)
	return r.withTeam(ctx, new(instant), func(t team) error {
		if err := t.ask(ctx, "run: true"); err != nil {
			return err
		}
		var (
			sending  sync.WaitGroup
			requests []fakeslack.Message
		)
		defer sending.Wait()
		messages, acks, failures, began := make([]fakeslack.Message, n), make(sample, n), make([]error, n), time.Now()
		for i := range n {
			due := began.Add(time.Duration(i) * time.Second / eventsPerSecond)
			if err := pause(ctx, time.Until(due)); err != nil {
				return err
			}
			if i%requestEvery == 0 {
				messages[i] = t.Slack.Add(t.message(fakeslack.Mention + " run: true"))
			} else {
				messages[i] = t.Slack.Add(t.message(chatter[i%len(chatter)]))
			}
			sending.Go(func() {
				failures[i] = deliver(t.Slack, messages[i])
				acks[i] = millis(time.Since(due))
				r.advance()
			})
		}
		sending.Wait()
		ended := time.Now()
		for i := 0; i < n; i += requestEvery {
			if failures[i] == nil { // the others count as lost already
				requests = append(requests, messages[i])
			}
		}
		last, err := t.lastReply(ctx, requests...)
		if err != nil && !errors.Is(err, errPatience) {
			return err
		}
		if err := t.awaitNoneHeld(ctx); err != nil && !errors.Is(err, errPatience) {
			return err
		}
		lost, err := t.lost(ctx, messages, failures)
		for _, request := range requests {
			if len(t.Slack.Replies(request)) == 0 {
				lost++
			}
		}
		r.note("%d events in %s, of which %d were requests to run a command.", n, r.Flood, n/requestEvery)
		r.figure("Webhook acknowledgement at 200 events a second, p99", acks.p(99), "ms", under(50))
		r.figure("Webhook acknowledgement at 200 events a second, p50", acks.p(50), "ms", target{})
		r.figure("Events refused, lost or left unanswered", float64(lost), "", atMost(0))
		r.figure("From the last event to the last reply", max(0, last.Sub(ended).Seconds()), "s", target{})
		return err
	})
}

// held times the team's events while a transaction of one person's audience is stuck, as in a replica that froze.
func (r *run) held(ctx context.Context) error {
	r.expect(1)
	if r.Database == "" {
		r.note("SQLite has one writer. Give --database.")
		return nil
	}
	return r.withTeam(ctx, new(instant), func(t team) error {
		if err := t.ask(ctx, "hello"); err != nil {
			return err
		}
		free, err := t.intakes(ctx)
		if err != nil {
			return err
		}
		var beside sample
		stuck := store.Router + "/" + store.PersonAudience("ana")
		err = t.Store.WriteFor(ctx, stuck, func(*store.Tx) (err error) {
			beside, err = t.intakes(ctx)
			return err
		})
		r.figure("Intake while another audience's transaction is held for 5 s, p99",
			beside.p(99), "ms", under(50))
		r.figure("Intake with none held, p99", free.p(99), "ms", target{})
		return err
	})
}

// intakes times remarks until they are judged, one at a time, for heldFor.
func (t team) intakes(ctx context.Context) (took sample, err error) {
	for began := time.Now(); time.Since(began) < heldFor && err == nil; {
		m := t.Slack.Add(t.message(chatter[len(took)%len(chatter)]))
		err = cmp.Or(deliver(t.Slack, m), t.awaitNoneHeld(ctx))
		took = append(took, millis(time.Since(m.At)))
		err = cmp.Or(err, pause(ctx, breath/5))
	}
	return took, err
}

func (t team) awaitNoneHeld(ctx context.Context) error {
	return t.awaitStore(ctx, "the held events", func(tx *store.Tx) bool { return tx.Backlog().Held == 0 })
}

// deliver sends a message as one event, where Slack would send a mention as two.
func deliver(slack *fakeslack.Server, m fakeslack.Message) error {
	type event struct {
		fakeslack.Message
		ChannelType string `json:"channel_type"`
	}
	body, err := json.Marshal(struct {
		Type  string `json:"type"`
		Team  string `json:"team_id"`
		ID    string `json:"event_id"`
		Event event  `json:"event"`
	}{"event_callback", fakeslack.Team, "Ev" + rand.Text(), event{m, "channel"}})
	return cmp.Or(err, slack.Deliver(body))
}

// lost counts the messages that were not acknowledged, or are not in the store.
func (s *server) lost(ctx context.Context, messages []fakeslack.Message, failures []error) (int, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (lost int) {
		stored := map[string]bool{}
		for _, t := range tx.Triggers.Page(store.Latest, math.MaxInt32) {
			stored[t.Ref] = true
		}
		for i, m := range messages {
			if failures[i] != nil || !stored[m.TS] {
				lost++
			}
		}
		return lost
	})
}
