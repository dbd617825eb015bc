package slack

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"superagent/internal/fleet"
	"superagent/internal/store"
	"superagent/internal/work"
)

// surveyLooks is how many of the Watchdog's intervals lie between two surveys.
const surveyLooks = 2

// survey keeps up with what changes when nobody says anything: channels' names and readers, and who has left.
func (s *receiver) survey(ctx context.Context) {
	s.in.Every(ctx, surveyLooks*s.in.Config.Watchdog.Interval, "look up Slack's channels and people", func() error {
		return errors.Join(s.surveyChannels(ctx), s.surveyPeople(ctx))
	})
}

// surveyChannels covers those that a message has come from.
func (s *receiver) surveyChannels(ctx context.Context) error {
	places, err := store.Get(ctx, s.in.Store, func(tx *store.Tx) []store.Thread {
		return tx.Threads.Places(Source, math.MaxInt32)
	})
	places = slices.DeleteFunc(places, func(t store.Thread) bool { return strings.HasPrefix(t.Place, "D") })
	if err != nil || len(places) == 0 {
		return err
	}
	var found []slack.Channel
	asked := store.Now()
	err = s.client.EachChannel(ctx, func(c slack.Channel) bool {
		if slices.ContainsFunc(places, func(t store.Thread) bool { return t.Place == c.ID }) {
			found = append(found, c)
		}
		return len(found) < len(places)
	})
	return errors.Join(err, s.in.Store.Do(ctx, func(tx *store.Tx) {
		for _, c := range found {
			audience := s.audienceOf(Message{Channel: c.ID, ChannelType: kindOf(c), Shared: c.IsExtShared}, "")
			work.NoteAudience(tx, store.Thread{Source: Source, Place: c.ID, Audience: audience}, asked)
			tx.Marks.Set(store.PlaceMark(Source, c.ID), "#"+c.Name)
		}
	}))
}

// surveyPeople covers those who have something that acts for them.
func (s *receiver) surveyPeople(ctx context.Context) error {
	people, err := store.Get(ctx, s.in.Store, (*store.Tx).PeopleWithStanding)
	for _, person := range people {
		for _, handle := range s.in.Team.People.Handles(person) {
			if id, inSlack := strings.CutPrefix(handle, Source+":"); inSlack {
				err = errors.Join(err, s.checkMember(ctx, person, id))
			}
		}
	}
	return err
}

func (s *receiver) checkMember(ctx context.Context, person, id string) error {
	s.client.users.Remove(id)
	user, err := patiently(ctx, func() (User, error) { return s.client.User(ctx, id) })
	if err != nil || !user.Deactivated {
		return err
	}
	s.in.Log.Info("someone has left the team, and loses their sessions, schedules and machines", "person", person)
	return s.in.Store.Do(ctx, func(tx *store.Tx) { fleet.Depart(tx, person) })
}
