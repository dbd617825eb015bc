package webhooks

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"superagent/internal/config"
	"superagent/internal/letters"
	"superagent/internal/service"
	"superagent/internal/service/calendar"
	"superagent/internal/store"
)

const (
	feedPoll = 5 * time.Minute
	maxRings = 100
)

// Calendars is the connector for people's calendars.
func Calendars(in *Intake) (Connector, error) {
	send := func(ctx context.Context, m service.Message) (string, error) { return in.forward(ctx, m.To.Place, m) }
	c := Connector{Service: store.Service{Source: store.Calendar}, Sender: service.SendFunc(send)}
	if in.Config.HasCalendars() {
		c.Loops = append(c.Loops, in.ring)
	}
	for _, feed := range in.Config.Calendars {
		c.Loops = append(c.Loops, func(ctx context.Context) {
			in.Every(ctx, cmp.Or(feed.Poll, feedPoll), "read a calendar", func() error {
				return in.readFeed(ctx, feed)
			})
		})
	}
	return c, nil
}

// readFeed stores a feed's meetings if they have changed. While it cannot be fetched, the last ones stand.
func (in *Intake) readFeed(ctx context.Context, feed config.Calendar) error {
	origin, state := letters.FeedOrigin+feed.Key(), letters.FeedRead
	feed.TimeZone = cmp.Or(feed.TimeZone, in.Team.People.Zone(feed.Person))
	var meetings []store.Meeting
	c, problem := calendar.Fetch(ctx, feed)
	if problem == nil {
		person := slices.IndexFunc(in.Config.People, func(p config.Person) bool { return p.Name == feed.Person })
		meetings, problem = letters.Expand(c, feed.Person, in.Config.People[person].Email, feed.Remind, store.Now())
	}
	if problem != nil {
		state = problem.Error()
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, meetings)))
	err := in.Store.Do(ctx, func(tx *store.Tx) {
		if c != nil && tx.Marks.Get(origin) != digest {
			tx.Meetings.Put(origin, meetings)
			tx.Marks.Set(origin, digest)
		}
		if tx.Marks.Get(letters.FeedState(origin)) != state {
			tx.Marks.Set(letters.FeedState(origin), state)
		}
	})
	return cmp.Or(err, problem)
}

// ring turns alarms into triggers. It first forgets the feeds that the settings no longer name.
func (in *Intake) ring(ctx context.Context) {
	var tidy bool
	in.Every(ctx, time.Second, "ring reminders", func() error {
		due, err := store.Get(ctx, in.Store, func(tx *store.Tx) []store.Meeting { return tx.Meetings.Ringing(1) })
		if err != nil || (tidy && len(due) == 0) {
			return err
		}
		err = in.Store.Do(ctx, func(tx *store.Tx) {
			if !tidy {
				in.dropOldFeeds(tx)
			}
			for _, m := range tx.Meetings.Ringing(maxRings) {
				in.Team.Ring(tx, m)
			}
		})
		tidy = tidy || err == nil
		return err
	})
}

func (in *Intake) dropOldFeeds(tx *store.Tx) {
	for _, origin := range tx.Meetings.Origins(letters.FeedOrigin) {
		if !slices.ContainsFunc(in.Config.Calendars, func(feed config.Calendar) bool {
			return origin == letters.FeedOrigin+feed.Key()
		}) {
			tx.Meetings.Put(origin, nil)
			tx.Marks.Set(origin, "")
		}
	}
}
