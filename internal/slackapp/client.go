package slackapp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/expirable"
	"github.com/slack-go/slack"

	"superagent/internal/channel"
	"superagent/internal/config"
)

const (
	// userMemory is how long someone who was made a guest may still pass for a member.
	userMemory = 10 * time.Minute
	maxPages   = 20
)

// Client is one Slack app. Its errors are all *channel.Error.
type Client struct {
	api *slack.Client
	// host is Slack's. The token goes to it and its subdomains, and nowhere else.
	host        string
	log         *slog.Logger
	self        atomic.Pointer[Identity]
	users       *expirable.LRU[string, User]
	connected   atomic.Bool
	connections atomic.Int64
}

// New returns a client, without calling Slack.
func New(cfg config.Slack, log *slog.Logger) *Client {
	base := strings.TrimRight(cmp.Or(cfg.APIURL, slack.APIURL), "/") + "/"
	return &Client{
		api:  slack.New(cfg.BotToken, slack.OptionAPIURL(base), slack.OptionAppLevelToken(cfg.AppToken)),
		host: hostOf(base), log: log, users: expirable.NewLRU[string, User](10_000, nil, userMemory),
	}
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Host
}

// Identity is who the app is.
type Identity struct{ UserID, BotID, Team, Enterprise string }

// Self says who the app is.
func (c *Client) Self(ctx context.Context) (Identity, error) {
	if self := c.self.Load(); self != nil {
		return *self, nil
	}
	auth, err := c.api.AuthTestContext(ctx)
	if err != nil {
		return Identity{}, failure("auth.test", err)
	}
	self := Identity{UserID: auth.UserID, BotID: auth.BotID, Team: auth.TeamID, Enterprise: auth.EnterpriseID}
	c.self.Store(&self)
	return self, nil
}

// User is what the filter needs to know of an account.
type User struct {
	Name, Zone           string
	Bot, Guest, External bool
}

// User looks an account up.
func (c *Client) User(ctx context.Context, id string) (User, error) {
	if user, known := c.users.Get(id); known {
		return user, nil
	}
	self, err := c.Self(ctx)
	if err != nil {
		return User{}, err
	}
	u, err := c.api.GetUserInfoContext(ctx, id)
	if err != nil {
		return User{}, failure("users.info", err)
	}
	colleague := u.TeamID == "" || u.TeamID == self.Team || (self.Enterprise != "" && u.Enterprise.EnterpriseID == self.Enterprise)
	user := User{
		Name: cmp.Or(u.Profile.DisplayName, u.RealName, u.Name), Zone: u.TZ, Bot: u.IsBot || id == "USLACKBOT",
		Guest: u.IsRestricted || u.IsUltraRestricted, External: u.IsStranger || !colleague,
	}
	c.users.Add(id, user)
	return user, nil
}

// Thread returns a thread's messages, oldest first.
func (c *Client) Thread(ctx context.Context, place, ts string) ([]Message, error) {
	replies, err := c.replies(ctx, channel.Address{Place: place, Thread: ts}, "")
	return convert(place, replies), err
}

// convert reads slack-go's messages as events are read.
func convert(place string, list []slack.Message) (messages []Message) {
	for _, item := range list {
		var raw rawMessage
		if encoded, err := json.Marshal(item.Msg); err == nil && json.Unmarshal(encoded, &raw) == nil {
			raw.Channel, raw.Edited.TS = place, ""
			if m := raw.message(); m != nil {
				messages = append(messages, *m)
			}
		}
	}
	return messages
}

func (c *Client) replies(ctx context.Context, to channel.Address, oldest string) (all []slack.Message, err error) {
	query := slack.GetConversationRepliesParameters{ChannelID: to.Place, Timestamp: to.Thread, Oldest: oldest, Limit: 200, IncludeAllMetadata: true}
	for range maxPages {
		page, _, next, err := c.api.GetConversationRepliesContext(ctx, &query)
		if err != nil {
			return nil, failure("conversations.replies", err)
		}
		if all, query.Cursor = append(all, page...), next; next == "" {
			break
		}
	}
	return all, nil
}

// passing are the errors that a later try may not meet.
var passing = []string{"ratelimited", "rate_limited", "service_unavailable", "request_timeout", "internal_error", "fatal_error"}

func failure(method string, err error) *channel.Error {
	failed := &channel.Error{Err: fmt.Errorf("slack %s: %w", method, err)}
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		failed.Settled, failed.RetryAfter = true, limited.RetryAfter
	} else if status, ok := errors.AsType[slack.StatusCodeError](err); ok {
		// A gateway that gave up says nothing of the server behind it.
		failed.Settled, failed.Final = status.Code != http.StatusGatewayTimeout, status.Code < 500 && status.Code != http.StatusTooManyRequests
	} else if refusal, ok := errors.AsType[slack.SlackErrorResponse](err); ok {
		failed.Settled, failed.Final = true, !slices.Contains(passing, refusal.Err)
	}
	return failed
}
