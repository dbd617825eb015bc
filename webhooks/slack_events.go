package webhooks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"superagent/internal/channel"
	"superagent/internal/policy"
	"superagent/internal/slackapp"
	"superagent/internal/store"
	"superagent/internal/work"
)

// events returns a payload's message, after any earlier ones that it needs as context.
func (s *Slack) events(ctx context.Context, payload []byte) ([]work.Event, error) {
	parsed, _ := slackapp.Parse(payload) // what cannot be read holds no message
	m := parsed.Message
	if m == nil {
		return nil, nil
	}
	self, err := s.client.Self(ctx)
	if err != nil || isOwn(self, *m) {
		return nil, err
	}
	e, err := s.event(ctx, self, *m)
	if err != nil {
		return nil, err
	}
	wanted, err := s.in.wanted(ctx, e)
	if err != nil || m.Change == slackapp.Deleted {
		return []work.Event{e}, err
	}
	for _, file := range m.Files {
		text, err := s.file(ctx, file, wanted)
		if err != nil {
			return nil, err
		}
		e.Text += "\n\n" + text
	}
	if !wanted || m.ThreadTS == m.TS {
		return []work.Event{e}, nil
	}
	earlier, err := s.earlier(ctx, self, *m)
	return append(earlier, e), err
}

func isOwn(self slackapp.Identity, m slackapp.Message) bool {
	return m.User == self.UserID || (m.BotID != "" && m.BotID == self.BotID)
}

// messageKey leaves out the event's id: a mention arrives as two events, and an edit fires more.
func messageKey(m slackapp.Message, ts string) string { return "slack/" + m.Channel + "/" + ts }

func (s *Slack) event(ctx context.Context, self slackapp.Identity, m slackapp.Message) (work.Event, error) {
	author, err := s.author(ctx, self, m)
	e := work.Event{
		Key: messageKey(m, m.TS), Kind: store.Message, Ref: m.TS, Author: author, At: slackTime(m.TS),
		Thread:    store.Thread{Source: store.Slack, Place: m.Channel, Ref: m.ThreadTS},
		Addressed: m.DM || slices.Contains(m.Mentions, self.UserID),
		Text:      strings.ReplaceAll(m.Text, "@"+self.UserID, work.Name),
	}
	if m.DM {
		e.Thread.Audience = policy.Handle(store.Slack, m.Channel)
	}
	switch m.Change {
	case slackapp.Edited:
		e.Kind, e.Amends, e.Key, e.At = store.Edit, e.Key, e.Key+"/edit/"+m.EditTS, max(e.At, slackTime(m.EditTS))
	case slackapp.Deleted:
		e.Kind, e.Amends, e.Key, e.At = store.Deletion, e.Key, e.Key+"/deletion", store.Now()
	}
	return e, err
}

func slackTime(ts string) store.Time {
	seconds, _ := strconv.ParseFloat(ts, 64)
	return store.Time(seconds * 1000)
}

func (s *Slack) author(ctx context.Context, self slackapp.Identity, m slackapp.Message) (work.Author, error) {
	author := work.Author{
		Handle: policy.Handle(store.Slack, cmp.Or(m.User, m.BotID)), Aliases: []string{m.User, m.BotID},
		Name: m.BotName, Bot: m.BotID != "",
	}
	if author.Bot {
		return author, nil
	}
	user, err := s.client.User(ctx, m.User)
	author.Name, author.Bot = user.Name, user.Bot
	switch {
	case channel.IsFinal(err):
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

// file returns what a message's text says of a shared file: its content, or why not.
func (s *Slack) file(ctx context.Context, file slackapp.File, wanted bool) (string, error) {
	heading := fmt.Sprintf("[shared file %q", file.Name)
	if !wanted || !file.IsText() {
		return heading + ", " + file.MimeType + ", not read]", nil
	}
	text, err := s.client.Download(ctx, file)
	if channel.IsFinal(err) {
		return fmt.Sprintf("%s, not read: %v]", heading, err), nil
	}
	return heading + "]\n" + text, err
}

// earlier fetches the start of a thread that the store has not seen.
func (s *Slack) earlier(ctx context.Context, self slackapp.Identity, reply slackapp.Message) ([]work.Event, error) {
	known, err := store.Get(ctx, s.in.store, func(tx *store.Tx) bool {
		_, found := tx.TriggerByKey(messageKey(reply, reply.ThreadTS))
		return found
	})
	if known || err != nil {
		return nil, err
	}
	messages, err := s.client.Thread(ctx, reply.Channel, reply.ThreadTS)
	if channel.IsFinal(err) {
		return nil, nil // better to answer without the parent than not at all
	}
	var events []work.Event
	for _, m := range messages {
		if m.Channel, m.DM = reply.Channel, reply.DM; m.TS >= reply.TS {
			break
		}
		e, err := s.event(ctx, self, m)
		if err != nil {
			return nil, err
		}
		e.Fetched = true
		events = append(events, e)
	}
	return events, err
}
