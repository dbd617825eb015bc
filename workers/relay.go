package workers

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"golang.org/x/time/rate"

	"superagent/internal/store"
	"superagent/internal/temporal/wire"
	"superagent/internal/work"
)

const (
	// sweepEvery bounds the delay of a wakeup whose own process died, or found Temporal down.
	sweepEvery    = time.Second
	signalTimeout = 10 * time.Second
	maxWakeups    = 2000
	maxSignalling = 16
	maxReasons    = 10
	// Each workflow gets at most this many signals a second, after a short burst.
	signalRate  = 10
	signalBurst = 4
)

// relay turns the store's wakeups into signals. A wakeup is deleted only after
// its signal is accepted, so it is sent at least once, and a repeat is harmless.
type relay struct {
	store    *store.Store
	temporal client.Client
	log      *slog.Logger

	targets   map[string]*target
	slots     chan struct{}
	sent      chan struct{}
	senders   sync.WaitGroup
	complaint rate.Sometimes
}

// target is a workflow that has been signalled lately.
type target struct {
	pace *rate.Limiter
	// busy is set while a signal is on its way. What comes meanwhile is merged into the next.
	busy atomic.Bool
}

func newRelay(s *store.Store, temporal client.Client, log *slog.Logger) *relay {
	return &relay{
		store: s, temporal: temporal, log: log, targets: map[string]*target{},
		slots: make(chan struct{}, maxSignalling), sent: make(chan struct{}, 1),
		complaint: rate.Sometimes{Interval: 30 * time.Second},
	}
}

func (r *relay) run(ctx context.Context) {
	defer r.senders.Wait()
	for sweep := time.Tick(sweepEvery); ; {
		for id, wakeups := range r.due(ctx) {
			r.start(ctx, id, wakeups)
		}
		select {
		case <-ctx.Done():
			return
		case <-r.store.Woken():
		case <-r.sent:
		case <-sweep:
			maps.DeleteFunc(r.targets, func(_ string, t *target) bool {
				return !t.busy.Load() && t.pace.Tokens() >= signalBurst
			})
		}
	}
}

// due groups the wakeups of the targets that have no signal on its way.
func (r *relay) due(ctx context.Context) map[string][]store.Wakeup {
	// Noted first: a target that finishes during the read may have cleared what the read finds.
	busy := map[string]bool{}
	for id, t := range r.targets {
		busy[id] = t.busy.Load()
	}
	wakeups, err := store.Get(ctx, r.store, func(tx *store.Tx) []store.Wakeup { return tx.Wakeups.Oldest(maxWakeups) })
	r.complain(ctx, err)
	due := map[string][]store.Wakeup{}
	for _, w := range wakeups {
		if !busy[w.Target] {
			due[w.Target] = append(due[w.Target], w)
		}
	}
	return due
}

// start signals one target in the background. After a failure the next sweep tries again.
func (r *relay) start(ctx context.Context, id string, wakeups []store.Wakeup) {
	t := r.targets[id]
	if t == nil {
		t = &target{pace: rate.NewLimiter(signalRate, signalBurst)}
		r.targets[id] = t
	}
	t.busy.Store(true)
	r.senders.Go(func() {
		if t.pace.Wait(ctx) != nil {
			return
		}
		r.slots <- struct{}{}
		err := r.send(ctx, id, wakeups)
		<-r.slots
		t.busy.Store(false)
		r.complain(ctx, err)
		if err == nil {
			select {
			case r.sent <- struct{}{}:
			default:
			}
		}
	})
}

func (r *relay) complain(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		r.complaint.Do(func() { r.log.Warn("cannot wake workflows for now; nothing is lost", "error", err) })
	}
}

func (r *relay) send(ctx context.Context, id string, wakeups []store.Wakeup) error {
	var reasons []wire.Reason
	for _, w := range wakeups[:min(len(wakeups), maxReasons)] {
		reasons = append(reasons, wire.Reason{ID: w.Object, Summary: w.Summary})
	}
	err := r.signal(ctx, id, reasons)
	_, missing := errors.AsType[*serviceerror.NotFound](err)
	missing = missing && store.RoleOf(id) == store.TaskRole
	if err != nil && !missing {
		return err
	}
	return r.store.Do(ctx, func(tx *store.Tx) {
		tx.Wakeups.Clear(id, wakeups[len(wakeups)-1].Seq)
		if missing {
			work.Restart(tx, id)
		}
	})
}

// signal starts a workflow if need be, except a task's, which only its parent starts.
func (r *relay) signal(ctx context.Context, id string, reasons []wire.Reason) (err error) {
	ctx, cancel := context.WithTimeout(ctx, signalTimeout)
	defer cancel()
	options := client.StartWorkflowOptions{TaskQueue: wire.AgentsQueue}
	switch {
	case store.RoleOf(id) == store.RouterRole:
		options.StaticSummary = "Hears one audience, talks to its people, and hands out work"
		_, err = r.temporal.SignalWithStartWorkflow(ctx, id, wire.WakeSignal, reasons, options, wire.RouterWorkflow)
	case strings.HasPrefix(id, store.ThreadPrefix):
		options.StaticSummary = "Posts to " + id + ", in order"
		_, err = r.temporal.SignalWithStartWorkflow(ctx,
			wire.OutboxID(id), wire.WakeSignal, reasons, options, wire.OutboxWorkflow, id)
	case strings.HasPrefix(id, store.SchedulePrefix):
		options.StaticSummary = "Keeps a schedule"
		_, err = r.temporal.SignalWithStartWorkflow(ctx,
			id, wire.WakeSignal, reasons, options, wire.ScheduleWorkflow, id)
	case strings.HasPrefix(id, wire.InquiryPrefix):
		options.TaskQueue, options.StaticSummary = wire.WatchdogQueue, "Answers maintainers"
		_, err = r.temporal.SignalWithStartWorkflow(ctx, id, wire.WakeSignal, reasons, options, wire.InquiryWorkflow,
			strings.TrimPrefix(id, wire.InquiryPrefix))
	default:
		err = r.temporal.SignalWorkflow(ctx, id, "", wire.WakeSignal, reasons)
	}
	return err
}
