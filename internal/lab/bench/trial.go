package bench

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"superagent/internal/service/slack"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/fakeslack"
)

// trial is one run of one arm.
type trial struct {
	workload
	arm string

	began time.Time
	// threads and finished are by request. One that never finished has no time.
	threads  []fakeslack.Message
	finished []time.Time
	// router is left empty where the Router is only a relay.
	router, tasks store.Usage
	decisions     int
}

func (r *run) playTrial(ctx context.Context, t *trial) error {
	_, single := sessionBriefs[t.arm]
	models := r.Models
	if single {
		models.Router.Name = ""
	}
	return r.withServer(ctx, t.script(r.Options, t.arm), models, func(s *server) error {
		var (
			session string
			opening store.Usage
			err     error
		)
		if single {
			if session, opening, err = openSessionOn(ctx, s); err != nil {
				return err
			}
		}
		t.began, t.threads, t.finished = time.Now(), make([]fakeslack.Message, len(t.requests)),
			make([]time.Time, len(t.requests))
		for _, e := range t.events {
			if err := pause(ctx, time.Until(t.began.Add(e.at))); err != nil {
				return err
			}
			if err := t.send(ctx, s, e, session); err != nil {
				return err
			}
			r.advance()
		}
		if err := r.awaitReceipts(ctx, s, t); err != nil {
			return err
		}
		return s.Store.Read(ctx, func(tx *store.Tx) error {
			t.tasks = sum(t.tasks, opening, -1)
			for _, task := range tx.Tasks.Page(store.Latest, math.MaxInt32) {
				t.tasks = sum(t.tasks, tx.Steps.Usage(task.ID), 1)
			}
			if !single {
				t.router, t.decisions = tx.Steps.Usage(store.Router), readDecisions(tx).made
			}
			return nil
		})
	})
}

// openSessionOn returns the task that is the single session, and what opening it cost.
func openSessionOn(ctx context.Context, s *server) (task string, cost store.Usage, err error) {
	thread, err := s.Slack.Say(fakeslack.Message{
		Channel: "C0SESSION", User: "U0OPERATOR", Text: fakeslack.Mention + " " + openSession,
	})
	if err != nil {
		return "", cost, err
	}
	if _, err := s.lastReply(ctx, thread); err != nil {
		return "", cost, err
	}
	err = s.Store.Read(ctx, func(tx *store.Tx) error {
		tasks := tx.Tasks.Active(1)
		if len(tasks) == 0 {
			return errors.New("the session ended as soon as it began")
		}
		task, cost = tasks[0].ID, tx.Steps.Usage(tasks[0].ID)
		return nil
	})
	return task, cost, err
}

// send plays an event. The arms differ from the product only in the subscriptions that it makes or drops first.
func (t *trial) send(ctx context.Context, s *server, e event, session string) (err error) {
	m := fakeslack.Message{Channel: channel, User: e.user, Text: e.text}
	switch e.kind {
	case building:
		s.Repo.RunCI(s.Repo.Head(fakegithub.DefaultBranch), fakegithub.Job{Name: "test", Log: "ok\n"})
		return nil
	case asking:
		m.Text = fakeslack.Mention + " " + m.Text
	case replying:
		m.ThreadTS = t.threads[e.request].TS
	}
	m = s.Slack.Add(m)
	if e.kind == asking {
		t.threads[e.request] = m
	}
	switch {
	case e.kind == asking && session != "":
		err = s.Store.Do(ctx, func(tx *store.Tx) {
			tx.Threads.Subscribe(session,
				tx.Threads.Ensure(store.Thread{Source: slack.Source, Place: channel, Ref: m.TS}).ID)
		})
	case e.kind == replying && t.arm == noPass:
		err = s.Store.Do(ctx, func(tx *store.Tx) {
			for _, task := range tasksIn(tx, t.threads[e.request]) {
				tx.Threads.Unsubscribe(task.ID, task.Thread())
			}
		})
	}
	if err != nil {
		return err
	}
	return s.Slack.Announce(m)
}

// awaitReceipts notes the first post that gives each receipt. A real model may never give some.
func (r *run) awaitReceipts(ctx context.Context, s *server, t *trial) error {
	posts := func(q request) []fakeslack.Message {
		return s.Slack.Messages(func(m fakeslack.Message) bool {
			return m.BotID == fakeslack.BotID && strings.Contains(m.Text, q.receipt())
		})
	}
	wanted := slices.DeleteFunc(slices.Clone(t.requests), func(q request) bool { return q.cancelled })
	var err error
	for _, q := range wanted {
		if err = s.await(ctx, q.receipt(), func() bool { return len(posts(q)) > 0 }); err != nil {
			break
		}
		r.advance()
	}
	for _, q := range wanted {
		if given := posts(q); len(given) > 0 {
			t.finished[q.n] = given[0].At
		}
	}
	switch {
	case r.real() && errors.Is(err, errPatience):
		return nil
	case err != nil:
		return err
	}
	return s.settle(ctx)
}

// sum adds b to a, so many times.
func sum(a, b store.Usage, times int) store.Usage {
	return store.Usage{
		Steps: a.Steps + times*b.Steps, PromptTokens: a.PromptTokens + times*b.PromptTokens,
		CachedTokens:     a.CachedTokens + times*b.CachedTokens,
		CompletionTokens: a.CompletionTokens + times*b.CompletionTokens, Millis: a.Millis + int64(times)*b.Millis,
	}
}
