package bench

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
)

// routerCall is how long the scripted Router takes, whatever its batch.
const routerCall = 3 * time.Second

// decisions is what the Router did, as its transcript records it.
type decisions struct {
	// made counts the triggers and reports that it decided on, in batches, with so many model calls.
	made, batches, calls int
	modelTime            time.Duration
	// waits are the seconds from each trigger to the end of the last call for its batch, oldest first.
	waits sample
}

func readDecisions(tx *store.Tx) (d decisions) {
	var (
		waiting []store.Time
		ended   store.Time
	)
	closeBatch := func() {
		for _, at := range waiting {
			d.waits = append(d.waits, ended.Sub(at).Seconds())
		}
		waiting = nil
	}
	for _, step := range tx.Steps.After(store.Router, 0) {
		if step.Answer == "" {
			continue
		}
		batch := slices.DeleteFunc(tx.Mail.OfStep(store.Router, step.N), func(m store.Mail) bool {
			return m.Kind != store.TriggerMail && m.Kind != store.ReportMail
		})
		if len(batch) > 0 {
			closeBatch()
			d.made, d.batches = d.made+len(batch), d.batches+1
		}
		for _, m := range batch {
			if m.Kind == store.TriggerMail {
				waiting = append(waiting, tx.Triggers.Get(m.Object).At)
			}
		}
		took := time.Duration(step.Millis) * time.Millisecond
		d.calls, d.modelTime, ended = d.calls+1, d.modelTime+took, step.At.Add(took)
	}
	closeBatch()
	return d
}

func (d decisions) batch() float64       { return float64(d.made) / float64(d.batches) }
func (d decisions) perCall() float64     { return d.modelTime.Seconds() / float64(d.calls) }
func (d decisions) perDecision() float64 { return d.modelTime.Seconds() / float64(d.made) }
func (d decisions) callsEach() float64   { return float64(d.calls) / float64(d.made) }

// growth is how much longer the last third of the triggers waited than the first, in calls.
func (d decisions) growth() float64 {
	third := (len(d.waits) + 2) / 3
	return (d.waits[len(d.waits)-third:].p(50) - d.waits[:third].p(50)) / d.perCall()
}

func (r *run) load(ctx context.Context) error {
	rates := slices.Compact(slices.Sorted(slices.Values(r.Rates)))
	all := make([]decisions, len(rates))
	for _, rate := range rates {
		r.expect(r.triggersAt(rate))
	}
	err := r.sideBySide(ctx, len(rates), func(ctx context.Context, i int) (err error) {
		all[i], err = r.loadAt(ctx, rates[i])
		return err
	})
	if err != nil {
		return err
	}
	r.Model = fmt.Sprintf("scripted, %s a Router call whatever its batch", routerCall)
	if r.real() {
		r.Model = r.Models.Router.Name + " as the Router, with scripted tasks"
	}
	r.note("Each rate lasts %s. Half the triggers are questions, and half ask for work, "+
		"whose report is one more decision.", r.Window)
	table := Table{
		Head: []string{
			"Triggers a minute", "Decisions", "Batch",
			"Calls a decision", "Call, s", "Model time a decision, s", "Decided within, p95 s",
		},
	}
	batch := Series{Name: "Batch size"}
	perCall := Series{Name: "Seconds a call"}
	perDecision := Series{Name: "Seconds a decision"}
	for i, d := range all {
		rate := float64(rates[i])
		table.add(fmt.Sprint(rates[i]), float64(d.made), d.batch(), d.callsEach(), d.perCall(), d.perDecision(),
			d.waits.p(95))
		batch.add(rate, d.batch())
		perCall.add(rate, d.perCall())
		perDecision.add(rate, d.perDecision())
	}
	r.Tables = append(r.Tables, table)
	r.Charts = []Chart{
		{
			Name: "batch", Title: "Batch size against rate",
			X: "Triggers a minute", Y: "Decisions a batch", LogX: true, Series: []Series{batch},
		},
		{
			Name: "time", Title: "Model time against rate",
			X: "Triggers a minute", Y: "Seconds", LogX: true, Series: []Series{perCall, perDecision},
		},
	}
	slowest, fastest, top := all[0], all[len(all)-1], rates[len(rates)-1]
	r.figure(fmt.Sprintf("Router model calls a decision, at %d a minute", rates[0]), slowest.callsEach(), "",
		atMost(1.1))
	r.figure(fmt.Sprintf("Decided within, p95 at %d a minute", top), fastest.waits.p(95)/fastest.perCall(), "calls",
		atMost(3))
	r.figure(fmt.Sprintf("Growth of the wait, first third to last, at %d a minute", top), fastest.growth(), "calls",
		under(1))
	return nil
}

func (r *run) triggersAt(rate int) int { return int(math.Ceil(float64(rate) * r.Window.Minutes())) }

func (r *run) loadAt(ctx context.Context, rate int) (d decisions, err error) {
	model := &instant{before: func(ctx context.Context, t scripted.Turn) {
		if t.IsRouter() {
			_ = pause(ctx, routerCall)
		}
	}}
	random := rand.New(rand.NewPCG(r.Seed, uint64(rate)))
	err = r.withServer(ctx, model.script, config.Models{Router: r.Models.Router}, func(s *server) error {
		var threads []fakeslack.Message
		began := time.Now()
		for i, at := range arrivals(random, r.triggersAt(rate), r.Window) {
			if err := pause(ctx, time.Until(began.Add(at))); err != nil {
				return err
			}
			text := fmt.Sprintf("Please check the %s on a machine, as a dry %s",
				subjects[random.IntN(len(subjects))], doNothing)
			if i%2 == 1 {
				text = fmt.Sprintf("What is %d times %d?", 2+random.IntN(20), 2+random.IntN(20))
			}
			thread, err := team{s, model}.mention(text)
			if err != nil {
				return err
			}
			threads = append(threads, thread)
			r.advance()
		}
		if _, err := s.lastReply(ctx, threads...); err != nil {
			return err
		}
		if err := s.settle(ctx); err != nil {
			return err
		}
		d, err = store.Get(ctx, s.Store, readDecisions)
		return err
	})
	return d, err
}
