package gateway

import (
	"context"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"superagent/internal/fleet"
	"superagent/internal/store"
	"superagent/internal/work"
)

const (
	// watchEvery bounds how long an open poll outlives its token.
	watchEvery = time.Second
	// goneAfter is longer than a working machine leaves between polls.
	goneAfter = 3 * time.Second
	seeEvery  = store.Presence / 3
	maxPolls  = 32
	// rollCallMark changes when a gateway misses a machine, which may only have moved to another.
	// Every gateway then records at once the machines that it has.
	rollCallMark = "gateway/roll call"
)

// polls are the machines that poll through this gateway, by the hash of their token.
type polls struct {
	mu      sync.Mutex
	byToken map[string]*poller
	// rollCall is the last one that this gateway answered.
	rollCall string
}

type poller struct {
	name string
	open int
	// missed is set once a roll call has been made for it.
	missed bool
	// ended is when a poll last ended, and seen when the store was last told of one.
	ended, seen store.Time
	revoked     context.Context
	revoke      context.CancelFunc
}

// beginPoll counts a machine as present until end is called. The context ends if its token does.
func (g *Gateway) beginPoll(ctx context.Context, c caller) (_ context.Context, end func(), err error) {
	g.polls.mu.Lock()
	defer g.polls.mu.Unlock()
	p := g.polls.byToken[c.tokenHash]
	if p == nil {
		p = &poller{name: c.name}
		p.revoked, p.revoke = context.WithCancel(context.Background())
		g.polls.byToken[c.tokenHash] = p
	}
	if p.open >= maxPolls {
		return nil, nil, status.Errorf(codes.ResourceExhausted, "a machine may have %d polls open", maxPolls)
	}
	p.open, p.missed = p.open+1, false
	ctx, stopTimer := context.WithTimeout(ctx, pollTime)
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(p.revoked, func() { cancel(errRevoked) })
	return ctx, func() {
		stop()
		cancel(nil)
		stopTimer()
		g.polls.mu.Lock()
		defer g.polls.mu.Unlock()
		p.open, p.ended = p.open-1, store.Now()
	}, nil
}

// watch keeps the store's word on who is online, and ends the polls of tokens that are no more.
func (g *Gateway) watch(ctx context.Context) {
	started := time.Now()
	for tick := time.Tick(watchEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		// After the server's own absence, machines get time to come back before anyone is told that they are away.
		if err := g.look(ctx, time.Since(started) > store.Presence); err != nil && ctx.Err() == nil {
			g.options.Log.Debug("could not record which machines are online", "error", err)
		}
	}
}

func (g *Gateway) look(ctx context.Context, settled bool) error {
	var (
		current        map[string]poller
		seen, gone     []poller
		missed, lapsed bool
	)
	err := g.options.Store.Read(ctx, func(tx *store.Tx) error {
		current, seen, gone, missed = g.polls.review(tx.Now, tx.Marks.Get(rollCallMark))
		lapsed = settled && len(tx.Machines.Lapsed()) > 0
		for hash := range current {
			if tx.Machines.ByToken(hash) != "" {
				delete(current, hash)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, p := range current {
		p.revoke()
	}
	if len(seen)+len(gone) == 0 && !missed && !lapsed {
		return nil
	}
	return g.options.Store.Do(ctx, func(tx *store.Tx) {
		if missed {
			tx.Marks.Set(rollCallMark, store.NewID(""))
		}
		for _, p := range gone {
			work.Gone(tx, p.name, p.ended)
		}
		for _, p := range seen {
			tx.Machines.See(p.name)
		}
		if lapsed {
			fleet.Lapse(tx)
		}
	})
}

// review returns copies of the pollers that remain, of those whom the store is due to hear of, and of those who have
// left.
// It says whether it has just begun to miss one.
func (ps *polls) review(now store.Time, rollCall string) (current map[string]poller, seen, gone []poller, missed bool) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	current = map[string]poller{}
	for hash, p := range ps.byToken {
		switch {
		case p.open == 0 && !p.missed && now.Sub(p.ended) > watchEvery:
			p.missed, missed = true, true
		case p.open == 0 && now.Sub(p.ended) > goneAfter:
			p.ended = p.ended.Add(watchEvery) // this gateway's own last word may have been written just after
			gone = append(gone, *p)
			delete(ps.byToken, hash)
			continue
		case p.open > 0 && (now.Sub(p.seen) > seeEvery || rollCall != ps.rollCall):
			p.seen, seen = now, append(seen, *p)
		}
		current[hash] = *p
	}
	ps.rollCall = rollCall
	return current, seen, gone, missed
}
