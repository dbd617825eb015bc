package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"superagent/internal/config"
	"superagent/internal/service"
)

// threadLife is how far back to look for threads that have had replies. Slack lists a thread only where it began.
const threadLife = 3 * 24 * time.Hour

func timestamp(t time.Time) string { return fmt.Sprintf("%d.000000", t.Unix()) }

// Since returns what was said in a place after a moment, oldest first. It covers
// replies in recent threads, and in the older ones that are named.
func (c *Client) Since(ctx context.Context, place string, moment time.Time, named []string) ([]Message, error) {
	oldest, horizon := timestamp(moment), timestamp(moment.Add(-threadLife))
	threads := slices.DeleteFunc(slices.Clone(named), func(ts string) bool { return ts > horizon })
	var (
		said   []rawMessage
		cursor string
	)
	for range maxPages {
		page, err := patiently(ctx, func() (listing, error) {
			return c.list(ctx, service.Address{Place: place}, horizon, cursor)
		})
		if err != nil {
			return nil, err
		}
		for _, m := range page.Messages {
			said = append(said, m)
			if m.LatestReply > oldest {
				threads = append(threads, m.TS)
			}
		}
		cursor = page.Metadata.Next
		if cursor == "" {
			break
		}
	}
	for _, ts := range threads {
		replies, err := patiently(ctx, func() ([]rawMessage, error) {
			return c.replies(ctx, service.Address{Place: place, Thread: ts}, oldest)
		})
		if err != nil && !service.IsFinal(err) { // the thread may have been deleted
			return nil, err
		}
		said = append(said, replies...)
	}
	messages := slices.DeleteFunc(convert(place, said), func(m Message) bool { return m.TS <= oldest })
	slices.SortFunc(messages, func(a, b Message) int { return cmp.Compare(a.TS, b.TS) })
	return slices.CompactFunc(messages, func(a, b Message) bool { return a.TS == b.TS }), nil
}

// patiently waits out rate limits, since starting over would only meet them again.
func patiently[T any](ctx context.Context, call func() (T, error)) (T, error) {
	for {
		value, err := call()
		limited, ok := errors.AsType[*service.Error](err)
		if !ok || limited.RetryAfter == 0 {
			return value, err
		}
		select {
		case <-ctx.Done():
			return value, err
		case <-time.After(limited.RetryAfter):
		}
	}
}

// PlaceNamed returns the id of the channel with a name.
func (c *Client) PlaceNamed(ctx context.Context, name string) (id string, err error) {
	switch {
	case config.IsSlackChannel(name):
		return name, nil
	case c.token == "":
		return "", &service.Error{Err: errors.New("there is no Slack in which to look that name up"), Final: true}
	}
	err = c.EachChannel(ctx, func(listed slack.Channel) bool {
		if strings.EqualFold(listed.Name, name) {
			id = listed.ID
		}
		return id == ""
	})
	if err == nil && id == "" {
		err = &service.Error{Err: fmt.Errorf("the app can see no channel named #%s", name), Final: true}
	}
	return id, err
}

// EachChannel visits the channels that the app can see, for as long as visit asks for more.
func (c *Client) EachChannel(ctx context.Context, visit func(slack.Channel) (more bool)) error {
	query := slack.GetConversationsParameters{
		Types: []string{"public_channel", "private_channel"}, ExcludeArchived: true, Limit: 1000,
	}
	for range maxPages {
		channels, next, err := c.api.GetConversationsContext(ctx, &query)
		if err != nil {
			return failure("conversations.list", err)
		}
		for _, listed := range channels {
			if !visit(listed) {
				return nil
			}
		}
		query.Cursor = next
		if next == "" {
			break
		}
	}
	return nil
}
