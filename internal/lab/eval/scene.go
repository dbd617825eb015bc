package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"sync"

	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"

	"superagent/activities"
	"superagent/internal/config"
	"superagent/internal/service/slack"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
	"superagent/internal/work"
)

const watched = "C0WATCHED"

// policyWith is the same in every situation, so every request starts with the same prompt and tools.
func policyWith(prompts config.Prompts) config.Policy {
	return config.Policy{
		Prompts: prompts,
		Filters: []config.Filter{{Channel: watched, Mode: string(store.Candidate)}},
		Rules: []config.Rule{
			{Name: "staging", Mode: config.On, Text: "When someone says that the staging site is down, find out why."},
		},
	}
}

// scene is a situation in a store of its own.
type scene struct {
	store *store.Store
	// threads and tasks hold ids by their thread's label.
	threads, tasks map[string]string
	events         int
}

func (s *scene) router(model config.Model, log *slog.Logger) *activities.Activities {
	cfg := config.Defaults()
	cfg.Models.Router = model
	return activities.New(cfg, s.store, activities.Services{}, log)
}

// dueRouter returns a Router that has a step to take, if any has.
func dueRouter(tx *store.Tx) string {
	for _, router := range tx.Agents.Routers() {
		if work.Agenda(tx, router, "any").StepOn != "" {
			return router
		}
	}
	return ""
}

// step runs that Router's Step activity once, with no Temporal server.
func (s *scene) step(ctx context.Context, acts *activities.Activities) error {
	router, err := store.Get(ctx, s.store, dueRouter)
	if err != nil || router == "" {
		return err
	}
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(slog.New(slog.DiscardHandler))
	env := suite.NewTestActivityEnvironment().SetWorkerOptions(worker.Options{BackgroundActivityContext: ctx})
	env.RegisterActivity(acts.Step)
	_, err = env.ExecuteActivity(acts.Step, router)
	return cmp.Or(errors.Unwrap(err), err)
}

// stage plays the past through the same loop, with a stand-in for the model, and then lets the present in.
func (s *scene) stage(ctx context.Context, situation Situation, prompts config.Prompts) error {
	if err := s.store.Write(ctx, func(tx *store.Tx) error {
		return work.SeedPolicy(tx, policyWith(prompts))
	}); err != nil {
		return err
	}
	standIn := fakemodel.New(nil)
	defer standIn.Close()
	model := config.Defaults().Model
	model.BaseURL, model.Name = standIn.URL, "past"
	router := sync.OnceValue(func() *activities.Activities { return s.router(model, slog.New(slog.DiscardHandler)) })
	decide := func(call fakemodel.Call) error {
		standIn.SetScript(func(context.Context, fakemodel.Request) fakemodel.Response { return scripted.Do(call) })
		return s.step(ctx, router())
	}
	for _, past := range situation.Earlier {
		if err := s.replay(ctx, past, decide); err != nil {
			return err
		}
	}
	return s.store.Write(ctx, func(tx *store.Tx) error {
		if len(tx.Mail.Open()) > 0 {
			return errors.New("its past leaves the Router with something to do")
		}
		for _, id := range tx.Agents.Routers() {
			router := tx.Agents.Get(id)
			if !situation.Forgotten || router.Step == 0 {
				continue
			}
			last := tx.Steps.Get(router.ID, router.Step)
			last.Summary = view.Recap(tx, router.ID, "Various requests were dealt with. No reply is owed.")
			router.Compacted = router.Step
			tx.Steps.Put(last)
			tx.Agents.Save(router)
		}
		for _, m := range situation.Now {
			s.hear(tx, m)
		}
		return nil
	})
}

// replay has the Router make, through decide, the calls that it made then.
func (s *scene) replay(ctx context.Context, past Past, decide func(fakemodel.Call) error) error {
	reply := func(text string) error {
		return decide(scripted.Reply(view.Line{Thread: s.threads[past.Thread]}, text))
	}
	var trigger string
	if err := s.store.Do(ctx, func(tx *store.Tx) { trigger = s.hear(tx, past.Message) }); err != nil {
		return err
	}
	if past.Reply != "" {
		return reply(past.Reply)
	}
	if past.Task == "" {
		return nil
	}
	if err := decide(scripted.Use("dispatch", scripted.Args{
		"triggers": []string{trigger}, "title": past.Task, "brief": past.Task + ".",
	})); err != nil {
		return err
	}
	err := s.store.Do(ctx, func(tx *store.Tx) {
		for _, task := range tx.Tasks.In(s.threads[past.Thread]) {
			s.tasks[past.Thread] = task.ID
		}
		// The task has read its request, or that would go back to the Router when it ends.
		task := s.tasks[past.Thread]
		work.Freeze(tx, task, math.MaxInt32)
		work.Advance(tx, tx.Agents.Get(task), tx.Steps.Get(task, 1))
		if past.Done != "" {
			s.hear(tx, Message{Thread: past.Thread, Report: past.Done})
		} else if past.Asks != "" {
			s.hear(tx, Message{Thread: past.Thread, Report: past.Asks, Status: store.Question})
		}
	})
	if err != nil || past.Done+past.Asks == "" {
		return err
	}
	return reply(cmp.Or(past.Done, past.Asks))
}

// hear lets a message in as intake would, and returns its id.
func (s *scene) hear(tx *store.Tx, m Message) string {
	if m.Report != "" {
		work.Report(tx, tx.Tasks.Get(s.tasks[m.Thread]), cmp.Or(m.Status, store.Done), m.Report)
		return ""
	}
	s.events++
	from, ref := cmp.Or(m.From, "Ana"), fmt.Sprintf("%04d", s.events)
	e := work.Event{
		Key: ref, Ref: ref, Kind: store.Message, At: tx.Now,
		Text: m.Text, Addressed: strings.Contains(m.Text, work.Name),
		Author: work.Author{Handle: "slack:U0" + strings.ToUpper(from), Name: from},
		// Each thread has a channel to itself, or the others would be shown as its neighbours.
		Thread: store.Thread{Source: slack.Source, Place: "C0" + strings.ToUpper(m.Thread), Ref: "1"},
	}
	if from == "guest" {
		e.Author.Outsider = "a guest"
	}
	if strings.HasPrefix(m.Thread, "dm") {
		e.Addressed, e.Thread.Audience = true, store.PersonAudience(e.Author.Handle)
	}
	t := work.Settings{Zone: "UTC"}.Admit(tx, e)
	s.threads[m.Thread] = t.Thread
	// A candidate need not wait for company here.
	for _, row := range tx.Mail.About(t.ID) {
		row.DueAt = 0
		tx.Mail.Save(row)
	}
	return t.ID
}
