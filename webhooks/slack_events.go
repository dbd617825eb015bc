package webhooks

import (
	"cmp"
	"context"
	"encoding/base64"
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
	if parsed.Message == nil {
		return nil, nil
	}
	return s.eventsOf(ctx, parsed.Message)
}

func (s *Slack) eventsOf(ctx context.Context, m *slackapp.Message) ([]work.Event, error) {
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
		if err := s.addFile(ctx, &e, file, wanted); err != nil {
			return nil, err
		}
	}
	if !wanted || m.ThreadTS == m.TS {
		return []work.Event{e}, nil
	}
	earlier, err := s.earlier(ctx, self, *m, e.Thread)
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
		Addressed: m.ChannelType == "im" || slices.Contains(m.Mentions, self.UserID),
		Text:      strings.ReplaceAll(m.Text, "@"+self.UserID, work.Name),
	}
	// A channel counts as private until an event says that it is not.
	switch e.AudienceKnown = m.ChannelType != ""; m.ChannelType {
	case "channel":
	case "im":
		e.Thread.Audience = store.PersonAudience(s.in.rules.People.Identify(author.Handle))
	default:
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
	author.Name, author.Bot, author.Zone = user.Name, user.Bot, user.Zone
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

// addFile adds to an event a shared file's content, or why it has none.
func (s *Slack) addFile(ctx context.Context, e *work.Event, file slackapp.File, wanted bool) (err error) {
	if wanted {
		file, err = s.client.Describe(ctx, file)
	}
	readable := wanted && err == nil && (file.IsText() || file.IsImage())
	var content string
	if readable {
		content, err = s.client.Download(ctx, file)
	}
	e.Text += fmt.Sprintf("\n\n[shared file %q", cmp.Or(file.Name, file.ID))
	switch {
	case channel.IsFinal(err):
		e.Text += fmt.Sprintf(", not read: %v]", err)
	case err != nil:
		return err
	case !readable:
		e.Text += ", " + cmp.Or(file.MimeType, "of unknown type") + ", not read]"
	case file.IsImage():
		e.Text += ", an image that a task can look at]"
		e.Images = append(e.Images, store.Image{MimeType: file.MimeType, Base64: base64.StdEncoding.EncodeToString([]byte(content))})
	default:
		e.Text += "]\n" + content
	}
	return nil
}

// earlier fetches the start of a thread that the store has not seen.
func (s *Slack) earlier(ctx context.Context, self slackapp.Identity, reply slackapp.Message, thread store.Thread) ([]work.Event, error) {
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
		if m.Channel, m.ChannelType = reply.Channel, reply.ChannelType; m.TS >= reply.TS {
			break
		}
		e, err := s.event(ctx, self, m)
		if err != nil {
			return nil, err
		}
		e.Fetched, e.Thread = true, thread
		events = append(events, e)
	}
	return events, err
}
