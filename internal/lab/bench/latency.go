package bench

import (
	"cmp"
	"context"
	"errors"
	"time"

	"superagent/internal/console/api"
	"superagent/internal/store"
)

// breath lies between samples, since people do not talk in a closed loop.
const breath = 100 * time.Millisecond

// latencies are in milliseconds.
type latencies struct {
	toModel, toReply, toTask sample
	// routerCalls were made while the follow-ups went by.
	routerCalls int64
}

func (r *run) latency(ctx context.Context) error {
	r.expect(2 * r.Samples)
	return r.withTeam(ctx, new(instant), func(t team) error {
		l, err := r.sampleLatencies(ctx, t)
		if err != nil {
			return err
		}
		r.figure("Message to model request, p50", l.toModel.p(50), "ms", atMost(30))
		r.figure("Follow-up to the task's model request, p50", l.toTask.p(50), "ms", under(60))
		r.figure("Message to posted reply, p50", l.toReply.p(50), "ms", atMost(50))
		r.figure("Router model calls for follow-ups that need no reply", float64(l.routerCalls), "", atMost(0))
		r.figure("The Router's first request", float64(t.firstBytes.Load())/1000, "KB", under(10))
		r.latencyTable("", l)
		return nil
	})
}

func (r *run) sampleLatencies(ctx context.Context, t team) (l latencies, err error) {
	if err := t.ask(ctx, "hello"); err != nil {
		return l, err
	}
	for range r.Samples {
		thread, err := t.mention("hello")
		if err != nil {
			return l, err
		}
		replied, err := t.lastReply(ctx, thread)
		if err := cmp.Or(err, pause(ctx, breath)); err != nil {
			return l, err
		}
		asked, seen := t.sawAt(tagOf(thread))
		if !seen {
			return l, errors.New("a message had a reply that did not come from the model")
		}
		l.toModel, l.toReply = append(l.toModel, millis(asked.Sub(thread.At))),
			append(l.toReply, millis(replied.Sub(thread.At)))
		r.advance()
	}

	threads, release, err := t.holdJobs(ctx, 5)
	if err != nil {
		return l, err
	}
	before := t.routerCalls.Load()
	for i := range r.Samples {
		remark := t.message("Bear in mind that the export runs at night")
		remark.ThreadTS = threads[i%len(threads)].TS
		if remark, err = t.Slack.Say(remark); err != nil {
			return l, err
		}
		var heard time.Time
		err := t.await(ctx, "a task to hear a follow-up", func() (seen bool) {
			heard, seen = t.sawAt(tagOf(remark))
			return seen
		})
		if err := cmp.Or(err, pause(ctx, breath)); err != nil {
			return l, err
		}
		l.toTask = append(l.toTask, millis(heard.Sub(remark.At)))
		r.advance()
	}
	l.routerCalls = t.routerCalls.Load() - before
	release()
	_, err = t.lastReply(ctx, threads...)
	return l, err
}

func (r *run) latencyTable(title string, l latencies) {
	table := Table{Head: []string{cmp.Or(title, "Latency"), "Samples", "p50, ms", "p95, ms", "Longest, ms"}}
	add := func(name string, s sample) { table.add(name, float64(len(s)), s.p(50), s.p(95), s.p(100)) }
	add("Message to model request", l.toModel)
	add("Follow-up to the task's model request", l.toTask)
	add("Message to posted reply", l.toReply)
	r.Tables = append(r.Tables, table)
}

// scale takes the latencies on one server, empty and then full.
func (r *run) scale(ctx context.Context) error {
	r.Samples = (r.Samples + 1) / 2
	r.expect(4*r.Samples + r.Waiting)
	return r.withTeam(ctx, new(instant), func(t team) error {
		empty, err := r.sampleLatencies(ctx, t)
		if err != nil {
			return err
		}
		began := time.Now()
		if err := r.fill(ctx, t); err != nil {
			return err
		}
		filledIn := time.Since(began)
		if _, _, err := t.holdJobs(ctx, r.Running); err != nil {
			return err
		}
		before, beforeErr := t.megabytes(ctx)
		loaded, err := r.sampleLatencies(ctx, t)
		after, afterErr := t.megabytes(ctx)
		backlog, backlogErr := store.Get(ctx, t.Store, (*store.Tx).Backlog)
		if err := cmp.Or(err, beforeErr, afterErr, backlogErr); err != nil {
			return err
		}
		r.note("%d tasks have a running job, and %d wait for an answer.", r.Running, r.Waiting)
		r.figure("Active tasks at scale", float64(backlog.Tasks), "", atLeast(float64(r.Running+r.Waiting)))
		r.figure("Memory at scale", max(before, after), "MB", under(1000))
		r.figure("Message to model request at scale, p50 against empty",
			loaded.toModel.p(50)/empty.toModel.p(50), "×", atMost(2))
		r.figure("Follow-up to the task's model request at scale, p50 against empty",
			loaded.toTask.p(50)/empty.toTask.p(50), "×", atMost(2))
		r.figure("Message to posted reply at scale, p50 against empty",
			loaded.toReply.p(50)/empty.toReply.p(50), "×", atMost(2))
		r.figure("Waiting tasks made in a second", float64(r.Waiting)/filledIn.Seconds(), "", target{})
		r.latencyTable("Empty", empty)
		r.latencyTable("At scale", loaded)
		return nil
	})
}

// fill makes the waiting tasks through the API, whose replies need no posting.
func (r *run) fill(ctx context.Context, t team) error {
	const ahead = 200
	for sent := range int64(r.Waiting) {
		if err := t.await(ctx, "tasks to ask their questions", func() bool {
			return sent-t.questions.Load() < ahead
		}); err != nil {
			return err
		}
		if _, err := t.API.Send(ctx, api.NewMessage{Text: askBack}); err != nil {
			return err
		}
		r.advance()
	}
	if err := t.await(ctx, "tasks to ask their questions", func() bool {
		return t.questions.Load() >= int64(r.Waiting)
	}); err != nil {
		return err
	}
	return t.settle(ctx)
}
