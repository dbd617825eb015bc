// Package retention removes what is old from the store, in batches that hold no writer up.
package retention

import (
	"context"
	"time"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/view"
)

const batch = 20

// Sweep removes what has expired by now, and counts it. Several may run at once.
func Sweep(ctx context.Context, s *store.Store, keep config.Retention, now time.Time) (removed int, err error) {
	for _, class := range []struct {
		days  int
		kinds []store.Perishable
	}{{keep.MessageDays, store.Messages()}, {keep.TranscriptDays, store.Transcripts(recap)}} {
		for _, kind := range class.kinds {
			if class.days > 0 && err == nil {
				var n int
				n, err = sweep(ctx, s, kind, store.At(now.AddDate(0, 0, -class.days)))
				removed += n
			}
		}
	}
	return removed, err
}

// recap names the brief rather than quoting it, which would keep it for ever.
func recap(agent string) string {
	if store.RoleOf(agent) == store.RouterRole {
		return view.Line{ID: agent, Kind: "summary", Text: "Your earlier transcript has expired."}.String()
	}
	return view.Line{
		ID: agent, Kind: "summary", Text: "You worked on this long ago, and that transcript has expired. Recall " +
			agent + " for your brief and reports.",
	}.String()
}

func sweep(ctx context.Context, s *store.Store, kind store.Perishable, before store.Time) (removed int, err error) {
	for after := int64(0); ; {
		page, err := store.Get(ctx, s, func(tx *store.Tx) []int64 { return tx.Expired(kind, before, after, batch) })
		if err != nil || len(page) == 0 {
			return removed, err
		}
		err = s.Do(ctx, func(tx *store.Tx) {
			for _, seq := range page {
				tx.Erase(kind, before, seq)
			}
		})
		if err != nil {
			return removed, err
		}
		removed, after = removed+len(page), page[len(page)-1]
	}
}
