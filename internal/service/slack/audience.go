package slack

import (
	"context"

	"github.com/slack-go/slack"

	"superagent/internal/store"
)

// audienceOf returns who can read the place of a message whose kind of channel is known.
func (s *receiver) audienceOf(m Message, author string) string {
	switch {
	case m.Shared:
		return store.GuestAudience(Source, m.Channel)
	case m.ChannelType == "channel":
		return store.Team
	case m.ChannelType == "im":
		return store.PersonAudience(s.in.Team.People.Identify(author))
	}
	return store.RoomAudience(Source, m.Channel)
}

// place fills in the kind of a message's channel, which a mention's own event and history leave out. It asks Slack
// afresh, since a channel may just have turned private. One that Slack will not describe counts as private.
func (c *Client) place(ctx context.Context, m *Message) error {
	info, err := c.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: m.Channel})
	if err == nil {
		m.ChannelType, m.Shared = kindOf(*info), m.Shared || info.IsExtShared
	} else if failed := failure("conversations.info", err); !failed.Final {
		return failed
	}
	return nil
}

func kindOf(c slack.Channel) string {
	switch {
	case c.IsIM:
		return "im"
	case c.IsPrivate || c.IsMpIM:
		return "group"
	}
	return "channel"
}
