package feishu

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"superagent/internal/store"
)

const (
	// editTime is how long a message that an agent heard is watched for an edit, of which Feishu sends no event.
	editTime   = 10 * time.Minute
	maxWatched = 20
	// maxLookedOver is how many of the latest triggers are searched for such messages.
	maxLookedOver = 500
)

// survey keeps up with what changes with no event: edits, and the readers of groups in which tasks are at work.
func (r *receiver) survey(ctx context.Context) {
	r.in.Every(ctx, r.in.Config.Watchdog.Interval, "look for changes in Feishu", func() error {
		return errors.Join(r.surveyEdits(ctx), r.surveyGroups(ctx))
	})
}

func (r *receiver) surveyEdits(ctx context.Context) error {
	watched, err := store.Get(ctx, r.in.Store, func(tx *store.Tx) []store.Trigger {
		return slices.DeleteFunc(tx.Triggers.Page(store.Latest, maxLookedOver), func(t store.Trigger) bool {
			return !strings.HasPrefix(t.Key, Source+"/") || t.Amends != "" || t.Deleted || t.Bot ||
				t.Verdict == store.Ignore || t.Verdict == store.Fetched || tx.Now.Sub(t.At) > editTime
		})
	})
	for _, t := range watched[:min(len(watched), maxWatched)] {
		err = errors.Join(err, r.lookAgain(ctx, t.Ref))
	}
	return err
}

func (r *receiver) lookAgain(ctx context.Context, id string) error {
	m, err := r.client.message(ctx, id)
	if err != nil {
		return passing(err)
	}
	if heard, err := r.heard(ctx, m); err != nil || heard {
		return err
	}
	place, err := r.describe(ctx, m.Chat)
	if err != nil {
		return err
	}
	return r.take(ctx, place, m, 0)
}

func (r *receiver) surveyGroups(ctx context.Context) error {
	busy, err := store.Get(ctx, r.in.Store, func(tx *store.Tx) []store.Thread {
		return slices.DeleteFunc(tx.Threads.Places(Source, maxPlaces), func(t store.Thread) bool {
			return isPersons(t.Audience) || len(tx.Threads.Followed(Source, t.Place)) == 0
		})
	})
	for _, t := range busy {
		_, failed := r.describe(ctx, t.Place)
		err = errors.Join(err, failed)
	}
	return err
}
