package workers

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/client"
	"golang.org/x/time/rate"

	"superagent/activities"
	"superagent/internal/store"
)

const (
	// sweepEvery bounds the delay of a wakeup whose own process died, or found Temporal down.
	sweepEvery    = time.Second
	signalTimeout = 10 * time.Second
	maxWakeups    = 2000
	maxSignalling = 16
	maxReacting   = 64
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
	// acts lets it spare workflows some work. It is nil in a process that does not run them, whose settings may differ.
	acts *activities.Activities

	targets   map[string]*target
	slots     chan struct{}
	reacting  chan struct{}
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

func newRelay(s *store.Store, temporal client.Client, acts *activities.Activities, log *slog.Logger) *relay {
	return &relay{
		store: s, temporal: temporal, acts: acts, log: log, targets: map[string]*target{},
		slots: make(chan struct{}, maxSignalling), reacting: make(chan struct{}, maxReacting),
		sent:      make(chan struct{}, 1),
		complaint: rate.Sometimes{Interval: 30 * time.Second},
	}
}

func (s *Server) startRelay(acts *activities.Activities) {
	if !s.plays(roleAgents) {
		acts = nil
	}
	s.run(s.onceClaimed(newRelay(s.store, s.temporal, acts, s.log).run))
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
		err := r.send(ctx, id, wakeups)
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
