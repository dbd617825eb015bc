package slack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"superagent/internal/identity"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
	"superagent/webhooks"
)

// events returns a payload's message, after any earlier ones that it needs as context.
func (s *receiver) events(ctx context.Context, payload []byte) ([]work.Event, error) {
	parsed, _ := Parse(payload) // what cannot be read holds no message
	if parsed.Message == nil {
		return nil, nil
	}
	if m := parsed.Message; m.ChannelType == "" {
		// Its message's own event has mostly come first, and then there is no more to learn.
		if heard, err := s.heard(ctx, *m); err != nil || (heard && m.Change == Posted) {
			return nil, err
		}
		if err := s.client.place(ctx, m); err != nil {
			return nil, err
		}
	}
	return s.eventsOf(ctx, parsed.Message)
}

func (s *receiver) eventsOf(ctx context.Context, m *Message) ([]work.Event, error) {
	self, err := s.client.Self(ctx)
	if err != nil || self.Wrote(*m) {
		return nil, err
	}
	e, err := s.event(ctx, self, *m)
	if err != nil {
		return nil, err
	}
	if len(m.Files) == 0 && m.ThreadTS == m.TS { // there is nothing more to fetch
		return []work.Event{e}, nil
	}
	wanted, err := s.in.Wanted(ctx, e)
	if err != nil || m.Change == Deleted {
		return []work.Event{e}, err
	}
	if !wanted {
		e.Text += nameFiles(m.Files, webhooks.Unopened)
		return []work.Event{e}, nil
	}
	if err := s.openFiles(ctx, &e, m.Files); err != nil || m.ThreadTS == m.TS {
		return []work.Event{e}, err
	}
	earlier, err := s.earlier(ctx, self, *m, e.Thread)
	return append(earlier, e), err
}

// messageKey leaves out the event's id: a mention arrives as two events, and an edit fires more.
func messageKey(m Message, ts string) string { return "slack/" + m.Channel + "/" + ts }

func (s *receiver) event(ctx context.Context, self Identity, m Message) (work.Event, error) {
	author, err := s.author(ctx, self, m)
	if err != nil {
		return work.Event{}, err
	}
	text, err := s.client.Read(ctx, m, work.Name)
	e := work.Event{
		Key: messageKey(m, m.TS), Kind: store.Message, Ref: m.TS, Author: author, At: timeOf(m.TS),
		Thread:    store.Thread{Source: Source, Place: m.Channel, Ref: m.ThreadTS},
		Addressed: m.ChannelType == "im" || slices.Contains(m.Mentions, self.UserID),
		Text:      text,
	}
	e.AudienceKnown, e.Thread.Audience = m.ChannelType != "", s.audienceOf(m, author.Handle)
	switch m.Change {
	case Edited:
		second, _, _ := strings.Cut(m.EditTS, ".") // a person's edit has no fraction, but an unfurl before it has
		e.Kind, e.Amends, e.Key, e.At = store.Edit, e.Key, e.Key+"/edit/"+m.EditTS, max(e.At, timeOf(second))
	case Deleted:
		e.Kind, e.Amends, e.Key, e.At = store.Deletion, e.Key, e.Key+"/deletion", store.Now()
	}
	return e, err
}

func timeOf(ts string) store.Time {
	seconds, _ := strconv.ParseFloat(ts, 64)
	return store.Time(seconds * 1000)
}

func (s *receiver) author(ctx context.Context, self Identity, m Message) (work.Author, error) {
	author := work.Author{
		Handle: identity.Handle(Source, cmp.Or(m.User, m.BotID)), Aliases: []string{m.User, m.BotID},
		Name: m.BotName, Bot: m.BotID != "",
	}
	if author.Bot {
		return author, nil
	}
	user, err := s.client.User(ctx, m.User)
	author.Name, author.Bot, author.Zone = user.Name, user.Bot, user.Zone
	switch {
	case service.IsFinal(err):
		author.Outsider = fmt.Sprintf("someone whom Slack would not identify (%v)", err)
	case err != nil:
		return author, err
	case user.External || (self.Enterprise == "" && m.UserTeam != "" && m.UserTeam != self.Team):
		author.Outsider = "someone from another workspace"
	case user.Guest:
		author.Outsider = "a guest"
	}
	return author, nil
}
