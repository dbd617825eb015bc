package slack

import (
	"context"
	"errors"
	"strings"
	"time"

	"superagent/internal/store"
)

const namingInterval = 10 * time.Minute

// keepNames looks channels up apart from their events, which should not wait for a label.
func (s *receiver) keepNames(ctx context.Context) {
	for tick := time.Tick(namingInterval); ctx.Err() == nil; {
		if err := s.nameChannels(ctx); err != nil && ctx.Err() == nil {
			s.in.Log.Warn("could not look up the names of Slack channels", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-tick:
		}
	}
}

// nameChannels stores the names of those that a message has come from.
func (s *receiver) nameChannels(ctx context.Context) error {
	places, err := store.Get(ctx, s.in.Store, func(tx *store.Tx) []store.Thread {
		return tx.Threads.Places(Source, maxPlaces)
	})
	wanted, names := map[string]bool{}, map[string]string{}
	for _, t := range places {
		if !strings.HasPrefix(t.Audience, store.PersonAudience("")) {
			wanted[t.Place] = true
		}
	}
	if err != nil || len(wanted) == 0 {
		return err
	}
	err = s.client.EachChannel(ctx, func(id, name string) bool {
		if wanted[id] {
			names[id] = "#" + name
		}
		return len(names) < len(wanted)
	})
	return errors.Join(err, s.in.Store.Do(ctx, func(tx *store.Tx) {
		for id, name := range names {
			tx.Marks.Set(store.PlaceMark(Source, id), name)
		}
	}))
}
