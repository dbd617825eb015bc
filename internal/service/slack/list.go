package slack

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"superagent/internal/service"
)

// Thread returns a thread's messages, oldest first.
func (c *Client) Thread(ctx context.Context, place, ts string) ([]Message, error) {
	replies, err := c.replies(ctx, service.Address{Place: place, Thread: ts}, "")
	return convert(place, replies), err
}

// convert reads listed messages as if each had just been posted.
func convert(place string, list []rawMessage) (messages []Message) {
	for _, raw := range list {
		raw.Channel, raw.Edited.TS = place, ""
		if m := raw.message(); m != nil {
			messages = append(messages, *m)
		}
	}
	return messages
}

func (c *Client) replies(ctx context.Context, to service.Address, oldest string) (all []rawMessage, err error) {
	var cursor string
	for range maxPages {
		page, err := c.list(ctx, to, oldest, cursor)
		if err != nil {
			return nil, err
		}
		all, cursor = append(all, page.Messages...), page.Metadata.Next
		if cursor == "" {
			break
		}
	}
	return all, nil
}

// listing is a page of messages.
type listing struct {
	Error    string       `json:"error"`
	Messages []rawMessage `json:"messages"`
	Metadata struct {
		Next string `json:"next_cursor"`
	} `json:"response_metadata"`
}

// list fetches a page of a thread or, with none, of the conversation itself. It does without
// slack-go, whose types drop some of what a message shows and fail on a block that is new to them.
func (c *Client) list(ctx context.Context, in service.Address, oldest, cursor string) (listing, error) {
	method, query := "conversations.history", url.Values{"limit": {"200"}, "include_all_metadata": {"1"}}
	if in.Thread != "" {
		method = "conversations.replies"
	}
	for name, value := range map[string]string{
		"channel": in.Place, "ts": in.Thread, "oldest": oldest, "cursor": cursor,
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	page, err := c.fetch(ctx, method, query)
	if err != nil {
		return listing{}, failure(method, err)
	}
	return page, nil
}

// fetch fails with slack-go's errors, so that they are classified in one place.
func (c *Client) fetch(ctx context.Context, method string, query url.Values) (page listing, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base+method, strings.NewReader(query.Encode()))
	if err != nil {
		return page, err
	}
	req.Header = http.Header{
		"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/x-www-form-urlencoded"},
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return page, err
	}
	defer resp.Body.Close()
	if seconds, err := strconv.Atoi(resp.Header.Get("Retry-After")); err == nil &&
		resp.StatusCode == http.StatusTooManyRequests {
		return page, &slack.RateLimitedError{RetryAfter: time.Duration(seconds) * time.Second}
	}
	if resp.StatusCode != http.StatusOK {
		return page, slack.StatusCodeError{Code: resp.StatusCode, Status: resp.Status}
	}
	if err = json.NewDecoder(resp.Body).Decode(&page); err == nil && page.Error != "" {
		err = slack.SlackErrorResponse{Err: page.Error}
	}
	return page, err
}
