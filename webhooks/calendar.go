package webhooks

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"superagent/internal/calendar"
	"superagent/internal/channel"
	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/work"
)

const (
	feedPoll = 5 * time.Minute
	maxRings = 100
)

func init() { connectors[store.Calendar] = connectCalendars }

func connectCalendars(w Wiring) (Connector, error) { //nolint:unparam // other connectors can fail
	c := Connector{Sender: channel.SendFunc(func(ctx context.Context, m channel.Message) (string, error) { return w.forward(ctx, m.To.Place, m) })}
	if w.Settings.HasCalendars() {
		c.Loops = append(c.Loops, w.ring)
	}
	for _, feed := range w.Settings.Calendars {
		c.Loops = append(c.Loops, func(ctx context.Context) {
			w.every(ctx, cmp.Or(feed.Poll, feedPoll), "read a calendar", func() error { return w.readFeed(ctx, feed) })
		})
	}
	return c, nil
}

// readFeed stores a feed's meetings if they have changed. While it cannot be fetched, the last ones stand.
func (w Wiring) readFeed(ctx context.Context, feed config.Calendar) error {
	origin, state := work.FeedOrigin+feed.Key(), work.FeedRead
	feed.TimeZone = cmp.Or(feed.TimeZone, w.rules.People.Zone(feed.Person))
	var meetings []store.Meeting
	c, problem := calendar.Fetch(ctx, feed)
	if problem == nil {
		person := slices.IndexFunc(w.Settings.People, func(p config.Person) bool { return p.Name == feed.Person })
		meetings, problem = work.Expand(c, feed.Person, w.Settings.People[person].Mail, feed.Remind, store.Now())
	}
	if problem != nil {
		state = problem.Error()
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, meetings)))
	err := w.store.Do(ctx, func(tx *store.Tx) {
		if c != nil && tx.Mark(origin) != digest {
			tx.PutMeetings(origin, meetings)
			tx.SetMark(origin, digest)
		}
		if tx.Mark(work.FeedState(origin)) != state {
			tx.SetMark(work.FeedState(origin), state)
		}
	})
	return cmp.Or(err, problem)
}

// ring turns alarms into triggers. It first forgets the feeds that the settings no longer name.
func (w Wiring) ring(ctx context.Context) {
	var tidy bool
	w.every(ctx, time.Second, "ring reminders", func() error {
		due, err := store.Get(ctx, w.store, func(tx *store.Tx) []store.Meeting { return tx.Ringing(1) })
		if err != nil || (tidy && len(due) == 0) {
			return err
		}
		err = w.store.Do(ctx, func(tx *store.Tx) {
			if !tidy {
				w.dropOldFeeds(tx)
			}
			for _, m := range tx.Ringing(maxRings) {
				w.rules.Ring(tx, m)
			}
		})
		tidy = tidy || err == nil
		return err
	})
}

func (w Wiring) dropOldFeeds(tx *store.Tx) {
	for _, origin := range tx.Origins(work.FeedOrigin) {
		if !slices.ContainsFunc(w.Settings.Calendars, func(feed config.Calendar) bool { return origin == work.FeedOrigin+feed.Key() }) {
			tx.PutMeetings(origin, nil)
			tx.SetMark(origin, "")
		}
	}
}
