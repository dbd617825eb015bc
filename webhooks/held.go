package webhooks

import (
	"context"
	"errors"
	"sync"
	"time"

	"superagent/internal/store"
)

// RetryHeld keeps trying held events until ctx ends. Each source's are tried apart,
// so that one that is down does not hold up another's documents.
func (in *Intake) RetryHeld(ctx context.Context) {
	var (
		busy    sync.Map
		running sync.WaitGroup
	)
	defer running.Wait()
	in.Every(ctx, time.Second, "look for held events", func() error {
		sources, err := store.Get(ctx, in.Store, func(tx *store.Tx) []string { return tx.Held.DueSources() })
		for _, source := range sources {
			if _, taken := busy.LoadOrStore(source, true); taken {
				continue
			}
			running.Go(func() {
				defer busy.Delete(source)
				if err := in.retryDue(ctx, source); err != nil && ctx.Err() == nil {
					in.Log.Warn("could not retry held events", "source", source, "error", err)
				}
			})
		}
		return err
	})
}

func (in *Intake) retryDue(ctx context.Context, source string) error {
	due, err := store.Get(ctx, in.Store, func(tx *store.Tx) []store.Held { return tx.Held.Due(source, 200) })
	for _, held := range due {
		err = errors.Join(err, in.retry(ctx, held))
	}
	return err
}

func (in *Intake) retry(ctx context.Context, held store.Held) error {
	events, err := in.resolve(ctx, held.Source, []byte(held.Payload), HeldLookupTime)
	var notStored error
	if err == nil {
		if notStored = in.admit(ctx, events, held.ID); notStored == nil {
			return nil
		}
	}
	return errors.Join(notStored, in.Store.Do(ctx, func(tx *store.Tx) {
		held.Attempts++
		held.RetryAt = tx.Now.Add(min(time.Duration(held.Attempts)*time.Second, LongestHold))
		tx.Held.Save(held)
	}))
}
