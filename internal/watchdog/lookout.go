package watchdog

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"

	"superagent/internal/store"
)

// KeepLookout makes the Watchdog's checks while its workflow rests, until ctx ends. They mend nothing and cost
// no Actions. As soon as there is something to mend, judge or tell, it has the Schedule start a run.
func (w *Watchdog) KeepLookout(ctx context.Context) {
	complaint := rate.Sometimes{Interval: restIntervals * w.interval()}
	for tick := time.Tick(w.interval()); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if err := w.lookOut(ctx); err != nil && ctx.Err() == nil {
			complaint.Do(func() { w.Log.Warn("the Watchdog could not look out", "error", err) })
		}
	}
}

func (w *Watchdog) lookOut(ctx context.Context) error {
	patrolling, err := store.Get(ctx, w.Store, func(tx *store.Tx) bool {
		last := recollect(tx)
		return !last.Resting && tx.Now.Sub(last.At) < w.interval()*3/2
	})
	if err != nil || patrolling {
		return err
	}
	l, err := w.begin(ctx)
	if err != nil {
		return err
	}
	quiet := errors.Join(l.checkTemporal(ctx), l.checkModels(ctx)) == nil && len(l.found) == 0
	if err := w.Store.Do(ctx, func(tx *store.Tx) { quiet = quiet && l.rest(tx) }); err != nil || quiet {
		return err
	}
	return w.startRun(ctx)
}

// rest ends a look that found no fault. It leaves the next to the lookout, unless a patrol has something else to do.
func (l *look) rest(tx *store.Tx) bool {
	channel := l.channel()
	left := len(tx.Incidents.Open()) + len(tx.Incidents.Untold()) + len(tx.Inquiries.Open()) +
		len(tx.Threads.WithPosts(channel.Source, channel.Place)) + len(l.refused(tx)) + len(l.toJudge(tx))
	if left == 0 {
		l.next.Resting = true
		l.remember(tx)
	}
	return left == 0
}
