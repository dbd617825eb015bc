package feishu

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"superagent/internal/service"
	"superagent/internal/store"
)

const (
	// heardMark holds the last moment at which Feishu's frames were coming in, and no event before was missing.
	heardMark = Source + "/heard"
	// doubt allows for clocks, and for events that were on their way.
	doubt = 2 * time.Minute
	// A request that is older than longestGap is more likely to surprise than to help.
	longestGap = 24 * time.Hour
	// topicLife is how far back to look for topics that may have had replies. Feishu lists one only where it began.
	topicLife = 3 * 24 * time.Hour
	maxPlaces = 500
	maxTopics = 100
)

// watch keeps the health of the connection in the store, and after each gap in it, a restart included,
// fetches what was said meanwhile.
func (r *receiver) watch(ctx context.Context) {
	var (
		// mended is the connection before which nothing is missing.
		mended        int64
		saved         string
		save, retryAt time.Time
		every         = r.in.Config.Watchdog.Interval
	)
	for service.Pause(ctx, min(every, time.Second/4)) {
		// Read in this order, alive cannot be from a later connection.
		alive, connection, trouble := r.socket.alive.Load(), r.socket.connection.Load(), ""
		switch {
		case connection == 0:
			trouble = "The long connection to Feishu is not open. What is said meanwhile will be fetched when it is."
		case connection == mended:
		case time.Now().Before(retryAt):
			trouble = "Messages may have been missed, and Feishu does not give its history."
		default:
			if err := r.catchUp(ctx); err == nil {
				mended, save = connection, time.Time{}
			} else if ctx.Err() == nil {
				retryAt = time.Now().Add(max(every, time.Second))
				r.in.Log.Warn("could not fetch missed Feishu messages", "error", err)
			}
			continue
		}
		if trouble == saved && time.Now().Before(save) {
			continue
		}
		err := r.in.Store.Do(ctx, func(tx *store.Tx) {
			tx.Marks.Set(store.TroubleMark(Source), trouble)
			if trouble == "" {
				tx.Marks.Set(heardMark, fmt.Sprint(alive))
			}
		})
		saved, save = trouble, time.Now().Add(every)
		if err != nil {
			mended = 0 // events could not be stored either
		}
	}
}

// catchUp takes in what the bot's groups, and the direct chats that are known, hold since the last sure moment.
func (r *receiver) catchUp(ctx context.Context) error {
	var (
		heard  int64
		places []string
	)
	err := r.in.Store.Read(ctx, func(tx *store.Tx) error {
		heard, _ = strconv.ParseInt(tx.Marks.Get(heardMark), 10, 64) // there is none at the first start
		for _, t := range tx.Threads.Places(Source, maxPlaces) {
			places = append(places, t.Place)
		}
		return nil
	})
	if err != nil || heard == 0 {
		return err
	}
	groups, err := r.client.groups(ctx)
	if passing(err) != nil {
		return err
	}
	for _, g := range groups {
		places = append(places, g.ID)
	}
	slices.Sort(places)
	since := max(store.Time(heard).Add(-doubt), store.Now().Add(-longestGap))
	for _, id := range slices.Compact(places) {
		if err := r.catchUpIn(ctx, id, since); service.IsFinal(err) { // the bot may have left it
			r.in.Log.Warn("Feishu does not give a chat's history", "chat", id, "error", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (r *receiver) catchUpIn(ctx context.Context, id string, since store.Time) error {
	place, err := r.describe(ctx, id)
	if err != nil {
		return err
	}
	messages, err := r.client.history(ctx, "chat", id, since.Add(-topicLife))
	if err != nil {
		return err
	}
	followed, err := r.followed(ctx, id)
	if err != nil {
		return err
	}
	var topics []string
	for _, m := range slices.Concat(followed, messages) {
		if m.Topic == "" || slices.Contains(topics, m.Topic) || len(topics) == maxTopics {
			continue
		}
		replies, err := r.client.history(ctx, "thread", m.Topic, since)
		if passing(err) != nil {
			return err
		}
		topics, messages = append(topics, m.Topic), append(messages, replies...)
	}
	for _, m := range inOrder(messages) {
		if err := r.take(ctx, place, m, since); err != nil {
			return err
		}
	}
	return nil
}

// followed returns the first messages of the threads that tasks follow in a chat, however old.
func (r *receiver) followed(ctx context.Context, id string) (roots []message, err error) {
	threads, err := store.Get(ctx, r.in.Store, func(tx *store.Tx) []store.Thread {
		return tx.Threads.Followed(Source, id)
	})
	for _, t := range threads[:min(len(threads), maxTopics)] {
		root, err := r.client.message(ctx, t.Ref)
		if passing(err) != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
	return roots, err
}

// take stores what is new about a fetched message, under the key that its event would have had.
// One from before since counts only as a change to what the store has.
func (r *receiver) take(ctx context.Context, place chat, m message, since store.Time) error {
	if heard, err := r.heard(ctx, m); err != nil || heard {
		return err
	}
	if m.Created < since {
		known, err := r.heard(ctx, message{Chat: m.Chat, ID: m.ID})
		if err != nil || !known {
			return err
		}
	}
	events, err := r.eventsOf(ctx, place, m)
	if err != nil {
		return err
	}
	return r.in.Admit(ctx, events)
}
