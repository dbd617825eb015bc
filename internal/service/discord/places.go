package discord

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/rest"

	"superagent/internal/identity"
	"superagent/internal/service"
	"superagent/internal/store"
)

// channel is also a thread or a DM. A thread has the id of the message that it began at.
type channel struct {
	ID, Name    string
	Type        discord.ChannelType
	Guild       string `json:"guild_id"`
	Parent      string `json:"parent_id"`
	LastMessage string `json:"last_message_id"`
	Recipients  []user
}

func (ch channel) isDM() bool { return ch.Type == discord.ChannelTypeDM }

// isOpenThread reports whether it is a thread that all the readers of its channel can read.
func (ch channel) isOpenThread() bool {
	return ch.Type == discord.ChannelTypeGuildPublicThread || ch.Type == discord.ChannelTypeGuildNewsThread
}

func (ch channel) isThread() bool {
	return ch.isOpenThread() || ch.Type == discord.ChannelTypeGuildPrivateThread
}

// place is where its messages count as said. A private thread has readers of its own, so it is a place of its own.
func (ch channel) place() string {
	if ch.isOpenThread() {
		return ch.Parent
	}
	return ch.ID
}

// channel asks only once, since who reads a channel follows from the settings and from what cannot change.
func (c *client) channel(ctx context.Context, id string) (ch channel, err error) {
	if known, found := c.channels.Load(id); found {
		return known.(channel), nil
	}
	if err := c.get(ctx, &ch, rest.GetChannel, id); err != nil {
		return ch, err
	}
	c.channels.Store(id, ch)
	return ch, nil
}

func (c *client) listed() []string { return slices.Concat(c.cfg.TeamChannels, c.cfg.PrivateChannels) }

func (c *client) isMember(id string) bool {
	return c.in.Names(identity.Handle(Source, id)) || slices.Contains(c.cfg.Members, id)
}

// thread returns one of a channel's, with its audience. That a channel is closed to @everyone says
// little, since many servers give a role to all who come. So only the settings make it the team's.
func (c *client) thread(ch channel, ref string) store.Thread {
	t := store.Thread{Source: Source, Place: ch.place(), Ref: ref, Audience: store.GuestAudience(Source, ch.place())}
	switch {
	case ch.isDM() && len(ch.Recipients) == 1 && c.isMember(ch.Recipients[0].ID):
		t.Audience = store.PersonAudience(c.in.Team.People.Identify(identity.Handle(Source, ch.Recipients[0].ID)))
	case slices.Contains(c.cfg.TeamChannels, t.Place):
		t.Audience = store.Team
	case slices.Contains(c.cfg.PrivateChannels, t.Place), ch.isThread() && slices.Contains(c.listed(), ch.Parent):
		t.Audience = store.RoomAudience(Source, t.Place)
	}
	if ch.isThread() {
		t.Ref = ch.ID
	}
	return t
}

// PlaceNamed looks only among the listed channels, since anyone may give a channel a name.
func (c *client) PlaceNamed(ctx context.Context, name string) (string, error) {
	if !idTime(name).IsZero() {
		ch, err := c.channel(ctx, name)
		return cmp.Or(ch.place(), name), err
	}
	for _, id := range c.listed() {
		ch, err := c.channel(ctx, id)
		if err != nil && !service.IsFinal(err) {
			return "", err
		}
		if err == nil && strings.EqualFold(ch.Name, strings.TrimPrefix(name, "#")) {
			return id, nil
		}
	}
	return "", &service.Error{Err: fmt.Errorf("no listed Discord channel is named %s", name), Final: true}
}
