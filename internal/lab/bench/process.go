package bench

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"superagent/internal/store"
	"superagent/internal/testing/standin/scripted"
)

const (
	restBeforeWeighing = 10 * time.Second
	jobsAtOnce         = 20
	tasksAtOnce        = 100
	tenSecondJob       = "run: sleep 10"
	// killedInEach is how many tasks are in a job when the server is killed, and how many in a model call.
	killedInEach = 5
)

func (r *run) idle(ctx context.Context) error {
	r.expect(2)
	return r.withTeam(ctx, new(instant), func(t team) error {
		first := t.readyIn
		if err := cmp.Or(t.ask(ctx, "run: true"), pause(ctx, restBeforeWeighing)); err != nil {
			return err
		}
		memory, err := t.megabytes(ctx)
		r.advance()
		t.kill()
		if err := cmp.Or(err, t.start(ctx)); err != nil {
			return err
		}
		r.figure("Memory when idle, after one task", memory, "MB", atMost(150))
		r.figure("Ready, on a new data folder", first.Seconds(), "s", atMost(2))
		r.figure("Ready, on a used data folder", t.readyIn.Seconds(), "s", atMost(2))
		return nil
	})
}

func (r *run) jobs(ctx context.Context) error {
	return r.burst(ctx, jobsAtOnce, tenSecondJob, func(seconds float64) {
		r.figure("Twenty 10 s jobs asked at once, to the last reply", seconds, "s", atMost(11))
	})
}

// tasks asks for more quick tasks than the server can do at once, and sees how fast they finish.
func (r *run) tasks(ctx context.Context) error {
	return r.burst(ctx, tasksAtOnce, "run: true", func(seconds float64) {
		r.figure("Quick tasks finished a second", tasksAtOnce/seconds, "", atLeast(15))
	})
}

// burst asks for a command n times at once, and records the time from the first request to the last reply.
func (r *run) burst(ctx context.Context, n int, request string, record func(seconds float64)) error {
	r.expect(1)
	return r.withTeam(ctx, new(instant), func(t team) error {
		if err := t.ask(ctx, "run: true"); err != nil {
			return err
		}
		threads, err := t.mentionAll(n, request)
		if err != nil {
			return err
		}
		last, err := t.lastReply(ctx, threads...)
		if err != nil {
			return err
		}
		for _, thread := range threads {
			if said := t.Slack.Replies(thread)[0].Text; !strings.HasPrefix(said, "exit 0") {
				return fmt.Errorf("a job did not succeed: %s", said)
			}
		}
		record(last.Sub(threads[0].At).Seconds())
		return nil
	})
}

func (r *run) restart(ctx context.Context) error {
	r.expect(3)
	var (
		killed   atomic.Bool
		thinking atomic.Int64
	)
	model := &instant{before: func(ctx context.Context, t scripted.Turn) {
		if t.IsTask() && t.Has("trigger", doNothing) && !killed.Load() {
			thinking.Add(1)
			<-ctx.Done()
		}
	}}
	return r.withTeam(ctx, model, func(t team) error {
		inJob, release, err := t.holdJobs(ctx, killedInEach)
		if err != nil {
			return err
		}
		inCall, err := t.mentionAll(killedInEach, doNothing)
		if err := cmp.Or(err, t.await(ctx, "the model calls", func() bool {
			return thinking.Load() >= killedInEach
		})); err != nil {
			return err
		}
		tasks, err := store.Get(ctx, t.Store, func(tx *store.Tx) []store.Task {
			return tx.Tasks.Active(2 * killedInEach)
		})
		if err != nil {
			return err
		}
		r.advance()

		began := time.Now()
		t.kill()
		killed.Store(true)
		t.seen.Clear()
		release()
		if err := t.start(ctx); err != nil {
			return err
		}
		r.advance()
		finished, err := t.lastReply(ctx, append(inJob, inCall...)...)
		if err != nil {
			return err
		}
		var moving sample
		for _, task := range tasks {
			at, seen := t.sawAt(task.ID)
			if !seen {
				return fmt.Errorf("%s never called its model again", task.ID)
			}
			moving = append(moving, at.Sub(began).Seconds())
		}
		r.figure("From kill -9 until all ten tasks are moving", moving.p(100), "s", atMost(5))
		r.figure("From kill -9 to the last reply", finished.Sub(began).Seconds(), "s", target{})
		return nil
	})
}
