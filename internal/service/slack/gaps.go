package slack

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"superagent/internal/service"
	"superagent/internal/store"
)

const (
	// heardMark holds the last moment at which Slack's events were coming in, and none before was missing.
	heardMark = "slack/heard"
	// doubt is how long a socket can be dead before that shows, with some allowance for clocks.
	doubt = 2 * time.Minute
	// A request that is older than longestGap is more likely to surprise than to help.
	longestGap = 24 * time.Hour
	maxPlaces  = 500
	// maxOldThreads is how many of the threads that tasks follow are fetched in each place, however old.
	maxOldThreads = 100
)

// Watch keeps the health of the connection in the store, and after each gap in it, a restart
// included, fetches what was said meanwhile. With no socket, a gap is the time that no server ran.
func (s *receiver) Watch(ctx context.Context, socket bool, every time.Duration) {

	var (
		// mended is the connection before which nothing is missing.
		mended        = int64(-1)
		saved         string
		save, retryAt time.Time
	)
	for tick := time.Tick(time.Second / 4); ctx.Err() == nil; {
		now, connection, trouble := time.Now(), s.client.Connections(), ""
		switch {
		case socket && !s.client.Connected():
			trouble = "The Slack socket is not connected. What is said meanwhile will be fetched when it is."
		case connection == mended:
		case now.Before(retryAt):
			trouble = saved
		default:
			if err := s.catchUp(ctx); err == nil {
				mended, save = connection, now
			} else if ctx.Err() == nil {
				trouble = "Messages may have been missed, and Slack does not give its history."
				retryAt = time.Now().Add(every)
				s.in.Log.Warn("could not fetch missed Slack messages", "error", err)
			}
		}
		if trouble != saved || !now.Before(save) {
			err := s.in.Store.Do(ctx, func(tx *store.Tx) {
				tx.Marks.Set(store.TroubleMark(Source), trouble)
				if trouble == "" && connection == mended {
					tx.Marks.Set(heardMark, fmt.Sprint(store.At(now)))
				}
			})
			save = now.Add(every)
			if err != nil {
				mended = -1 // events could not be stored either
			} else {
				saved = trouble
			}
		}
		select {
		case <-ctx.Done():
		case <-tick:
		}
	}
}

// catchUp takes in what the known places hold since the last moment that is sure.
func (s *receiver) catchUp(ctx context.Context) error {
	var (
		heard  int64
		places []store.Thread
	)
	err := s.in.Store.Read(ctx, func(tx *store.Tx) error {
		heard, _ = strconv.ParseInt(tx.Marks.Get(heardMark), 10, 64) // there is none at the first start
		places = tx.Threads.Places(Source, maxPlaces)
		return nil
	})
	if err != nil || heard == 0 {
		return err
	}
	own := s.in.Team.WatchdogChannel.Place
	if own != "" && !slices.ContainsFunc(places, func(t store.Thread) bool { return t.Place == own }) {
		places = append(places, store.Thread{Place: own, Audience: own})
	}
	since := max(store.Time(heard).Add(-doubt), store.Now().Add(-longestGap))
	for _, place := range places {
		if err := s.catchUpIn(ctx, place, since); err != nil && !service.IsFinal(err) { // the app may have left it
			return err
		}
	}
	return nil
}

func (s *receiver) catchUpIn(ctx context.Context, known store.Thread, since store.Time) error {
	followed, err := store.Get(ctx, s.in.Store, func(tx *store.Tx) (refs []string) {
		for _, t := range tx.Threads.Followed(Source, known.Place) {
			refs = append(refs, t.Ref)
		}
		slices.Sort(refs)
		return refs[max(0, len(refs)-maxOldThreads):]
	})
	if err != nil {
		return err
	}
	messages, err := s.client.Since(ctx, known.Place, since.UTC(), followed)
	place := Message{Channel: known.Place}
	if strings.HasPrefix(known.Place, "D") {
		place.ChannelType, place.Shared = "im", known.Audience == store.GuestAudience(Source, known.Place)
	} else if len(messages) > 0 {
		if err := s.client.place(ctx, &place); err != nil {
			return err
		}
	}
	for _, m := range messages {
		m.ChannelType, m.Shared = place.ChannelType, place.Shared
		if err := s.takeMissed(ctx, m); err != nil {
			return err
		}
	}
	return err
}

// takeMissed gives a message the key that its event would have had, so it counts once however it comes.
func (s *receiver) takeMissed(ctx context.Context, m Message) error {
	heard, err := s.heard(ctx, m)
	if err != nil || heard {
		return err
	}
	events, err := s.eventsOf(ctx, &m)
	if err != nil {
		return err
	}
	return s.in.Admit(ctx, events)
}

func (s *receiver) heard(ctx context.Context, m Message) (bool, error) {
	return store.Get(ctx, s.in.Store, func(tx *store.Tx) bool {
		t, found := tx.Triggers.ByKey(messageKey(m, m.TS))
		return found && t.Verdict != store.Fetched
	})
}
