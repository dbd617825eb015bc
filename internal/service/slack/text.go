package slack

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"superagent/internal/service"
)

// maxNames is how many people and channels are looked up for one message.
const maxNames = 50

var (
	mention   = regexp.MustCompile(`<@([A-Z0-9_]+)(?:\|[^>]*)?>`)
	named     = regexp.MustCompile(`<([@#][A-Z0-9_]+)(?:\|[^>]*)?>`)
	reference = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>`)
	unescape  = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

func mentions(text string) (users []string) {
	for _, match := range mention.FindAllStringSubmatch(text, -1) {
		users = append(users, match[1])
	}
	return users
}

// Read returns a message as a client shows it, with names in place of ids. The app's own is ownName.
func (c *Client) Read(ctx context.Context, m Message, ownName string) (string, error) {
	self, err := c.Self(ctx)
	if err != nil {
		return "", err
	}
	markup, names := m.shown, map[string]string{"@" + self.UserID: ownName}
	if self.Wrote(m) {
		markup = m.summary // its cards hold join codes and sign-in links, which no model may read
	}
	for _, match := range named.FindAllStringSubmatch(markup, -1) {
		id := match[1]
		if _, known := names[id]; known || len(names) > maxNames {
			continue
		}
		name, err := c.nameOf(ctx, id, m.Channel)
		if err != nil && !service.IsFinal(err) { // what Slack will not name stays an id
			return "", err
		}
		names[id] = ""
		if name != "" {
			names[id] = id[:1] + name
		}
	}
	return plain(markup, names), nil
}

// nameOf looks up @PERSON or #CHANNEL for readers in a place. A private channel is named only to its own.
func (c *Client) nameOf(ctx context.Context, id, place string) (string, error) {
	if id[0] == '@' {
		user, err := c.User(ctx, id[1:])
		return user.Name, err
	}
	room, err := c.room(ctx, id[1:])
	if room.private && id[1:] != place {
		return "", nil
	}
	return room.name, err
}

// plain turns Slack's markup into what the author typed.
func plain(markup string, names map[string]string) string {
	return unescape.Replace(reference.ReplaceAllStringFunc(markup, func(found string) string {
		parts := reference.FindStringSubmatch(found)
		target, label := parts[1], parts[2]
		switch {
		case names[target] != "":
			return escape(names[target])
		case target[0] == '@':
			return target
		case target[0] == '#':
			return "#" + cmp.Or(label, target[1:])
		case target[0] == '!':
			return cmp.Or(label, "@"+strings.TrimPrefix(target[1:], "subteam^"))
		case label == "" || label == target:
			return target
		case strings.HasSuffix(target, ":"+label) || strings.HasSuffix(target, "://"+label):
			return label // Slack made a link of something like setup.py
		}
		return label + " (" + target + ")"
	}))
}
