package webhooks

import (
	"context"
	"errors"
	"time"

	"superagent/internal/store"
)

// RetryHeld keeps trying held events until ctx ends.
func (in *Intake) RetryHeld(ctx context.Context) {
	in.Every(ctx, time.Second, "retry held events", func() error { return in.retryDue(ctx) })
}

func (in *Intake) retryDue(ctx context.Context) error {
	due, err := store.Get(ctx, in.Store, func(tx *store.Tx) []store.Held { return tx.Held.Due(200) })
	for _, held := range due {
		err = errors.Join(err, in.retry(ctx, held))
	}
	return err
}

func (in *Intake) retry(ctx context.Context, held store.Held) error {
	events, err := in.resolve(ctx, held.Source, []byte(held.Payload), HeldLookupTime)
	if err == nil {
		return in.admit(ctx, events, held.ID)
	}
	return in.Store.Do(ctx, func(tx *store.Tx) {
		held.Attempts++
		held.RetryAt = tx.Now.Add(min(time.Duration(held.Attempts)*time.Second, LongestHold))
		tx.Held.Save(held)
	})
}
