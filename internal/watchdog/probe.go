package watchdog

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/client"

	"superagent/internal/config"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/temporal/cluster"
	"superagent/internal/work"
)

const probeTime = 5 * time.Second

// Probe alerts maintainers when the store or Temporal is down. It is a plain loop, which needs neither.
type Probe struct {
	Settings config.Watchdog
	Temporal client.Client
	Chat     service.Chat
	Log      *slog.Logger

	// watchdog is nil until the store has opened.
	watchdog atomic.Pointer[Watchdog]
}

// outage is what the probe knows of one service.
type outage struct {
	subject, text string
	// failures counts the probes in a row that it has failed.
	failures int
	// known is set once this outage has been logged, and unsent holds its alert until the chat has taken that.
	known  bool
	unsent *service.Message
	// unrecorded is set while the store does not know of it.
	unrecorded bool
}

// down allows for one failure, as at a restart or when a laptop wakes.
func (o *outage) down() bool { return o.failures > 1 }

func (o *outage) note(failed bool) {
	o.failures++
	if !failed {
		o.failures = 0
	}
}

// Attach gives the probe the store, through its Watchdog.
func (p *Probe) Attach(w *Watchdog) { p.watchdog.Store(w) }

// Run probes once each interval, until ctx ends.
func (p *Probe) Run(ctx context.Context) {
	database := &outage{subject: "store", text: "The store is down. Nothing can come in or be done until it is back."}
	temporal := &outage{
		subject: "temporal", text: "Temporal is down. No work is done until it is back, and none is lost.",
	}
	for tick := time.Tick(p.Settings.Interval); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		// Before the store takes an outage over, since it would repeat an alert whose answer was lost.
		p.send(ctx, database)
		p.send(ctx, temporal)
		temporal.note(p.temporalFails(ctx))
		recorded := p.record(ctx, database, temporal)
		database.note(!recorded)
		if recorded || ctx.Err() != nil {
			continue
		}
		p.alert(ctx, database)
		p.alert(ctx, temporal)
	}
}

func (p *Probe) temporalFails(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	return cluster.Ping(ctx, p.Temporal) != nil
}

// record is the probe of the store. If that works, outages are incidents like any other, which replicas share.
func (p *Probe) record(ctx context.Context, database, temporal *outage) bool {
	w := p.watchdog.Load()
	if w == nil {
		return false
	}
	limited, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	err := w.Store.Do(limited, func(tx *store.Tx) {
		database.record(tx, false, true)
		temporal.record(tx, temporal.down(), temporal.failures == 0)
	})
	if err != nil {
		return false
	}
	*database = outage{subject: database.subject, text: database.text}
	temporal.known, temporal.unsent, temporal.unrecorded = temporal.down(), nil, false
	if temporal.failures > 0 { // so there are no looks to do it
		_ = w.announce(ctx) // the next probe tries again
	}
	return true
}

func (o *outage) record(tx *store.Tx, down, up bool) {
	if down || o.unrecorded {
		if i := work.OpenIncident(tx, kindOutage, o.subject, o.text); o.unrecorded && o.unsent == nil {
			i.Told = store.ToldOpen
			tx.Incidents.Save(i)
		}
	}
	if i, found := tx.Incidents.Last(kindOutage, o.subject); up && found && i.ClosedAt == 0 {
		i.Action = "It is back."
		work.CloseIncident(tx, i)
	}
}

// alert tells of an outage without the store, once.
func (p *Probe) alert(ctx context.Context, o *outage) {
	if !o.down() || o.known {
		return
	}
	o.known, o.unrecorded = true, true
	p.Log.Error("watchdog: " + o.text)
	if p.Settings.Channel != "" {
		o.unsent = &service.Message{
			ID: store.NewID(store.PostPrefix), To: service.Address{Place: p.Settings.Channel},
			Text: o.text, Created: time.Now(),
		}
		p.send(ctx, o)
	}
}

func (p *Probe) send(ctx context.Context, o *outage) {
	if o.unsent == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 2*probeTime)
	defer cancel()
	if _, err := p.Chat.Send(ctx, *o.unsent); err != nil {
		o.unsent.Doubtful = true
		p.Log.Warn("the Watchdog could not post", "error", err)
		return
	}
	o.unsent = nil
}
