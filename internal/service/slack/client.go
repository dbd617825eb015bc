package slack

import (
	"cmp"
	"context"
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

	"superagent/internal/config"
	"superagent/internal/service"
)

const (
	// userMemory is how long someone who was made a guest may still pass for a member.
	userMemory = 10 * time.Minute
	maxPages   = 20
)

// Client is one Slack app. Its errors are all *service.Error.
type Client struct {
	api         *slack.Client
	base, token string
	// host is Slack's. The token goes to it and its subdomains, and nowhere else.
	host        string
	log         *slog.Logger
	self        atomic.Pointer[Identity]
	users       *expirable.LRU[string, User]
	rooms       *expirable.LRU[string, room]
	connected   atomic.Bool
	connections atomic.Int64
}

// New returns a client, without calling Slack.
func New(cfg config.Slack, log *slog.Logger) *Client {
	base := strings.TrimRight(cmp.Or(cfg.APIURL, slack.APIURL), "/") + "/"
	return &Client{
		api:  slack.New(cfg.BotToken, slack.OptionAPIURL(base), slack.OptionAppLevelToken(cfg.AppToken)),
		base: base, token: cfg.BotToken, host: hostOf(base), log: log,
		users: expirable.NewLRU[string, User](10_000, nil, userMemory),
		rooms: expirable.NewLRU[string, room](10_000, nil, userMemory),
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

// Wrote reports whether a message is the app's own.
func (app Identity) Wrote(m Message) bool {
	return m.User == app.UserID || (m.BotID != "" && m.BotID == app.BotID)
}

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
	Deactivated          bool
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
	colleague := u.TeamID == "" || u.TeamID == self.Team ||
		(self.Enterprise != "" && u.Enterprise.EnterpriseID == self.Enterprise)
	user := User{
		Name: cmp.Or(u.Profile.DisplayName, u.RealName, u.Name), Zone: u.TZ, Bot: u.IsBot || id == "USLACKBOT",
		Deactivated: u.Deleted, Guest: u.IsRestricted || u.IsUltraRestricted, External: u.IsStranger || !colleague,
	}
	c.users.Add(id, user)
	return user, nil
}

// room is a channel.
type room struct {
	name    string
	private bool
}

func (c *Client) room(ctx context.Context, id string) (room, error) {
	if r, known := c.rooms.Get(id); known {
		return r, nil
	}
	info, err := c.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: id})
	if err != nil {
		return room{}, failure("conversations.info", err)
	}
	r := room{name: info.Name, private: info.IsPrivate}
	c.rooms.Add(id, r)
	return r, nil
}

// passing are the errors that a later try may not meet.
var passing = []string{
	"ratelimited", "rate_limited", "service_unavailable", "request_timeout", "internal_error", "fatal_error",
}

func failure(method string, err error) *service.Error {
	failed := &service.Error{Err: fmt.Errorf("slack %s: %w", method, err)}
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		failed.Settled, failed.RetryAfter = true, limited.RetryAfter
	} else if status, ok := errors.AsType[slack.StatusCodeError](err); ok {
		// A gateway that gave up says nothing of the server behind it.
		failed.Settled = status.Code != http.StatusGatewayTimeout
		failed.Final = status.Code < 500 && status.Code != http.StatusTooManyRequests
	} else if refusal, ok := errors.AsType[slack.SlackErrorResponse](err); ok {
		failed.Settled, failed.Final = true, !slices.Contains(passing, refusal.Err)
	}
	return failed
}
