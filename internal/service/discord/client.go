package discord

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/disgoorg/disgo/rest"

	"superagent/internal/config"
	"superagent/internal/service"
	"superagent/webhooks"
)

const (
	defaultAPI = "https://discord.com/api/v10"
	// shortWait is the longest rate limit that a request sits out. A longer one is its caller's to wait for.
	shortWait = 5 * time.Second
	maxTries  = 3
)

// Discord's codes for refusals.
const (
	unknownChannel     = 10003
	unknownMessage     = 10008
	missingAccess      = 50001
	wrongKindOfChannel = 50024
	threadExists       = 160004
)

// quiet is the library's log, which would otherwise show the token and all that is said.
var quiet = slog.New(slog.DiscardHandler)

type client struct {
	in  *webhooks.Intake
	cfg config.Discord
	api rest.Client
	// account is the bot's own id, and channels holds each channel that was looked up.
	account  atomic.Pointer[string]
	channels sync.Map
}

func newClient(in *webhooks.Intake) *client {
	cfg := in.Config.Discord
	cfg.APIURL = strings.TrimSuffix(cmp.Or(cfg.APIURL, defaultAPI), "/")
	// The library's limiter leaves a route locked for good if a wait would outlast a request's deadline.
	return &client{in: in, cfg: cfg, api: rest.NewClient(cfg.Token,
		rest.WithURL(cfg.APIURL), rest.WithLogger(quiet), rest.WithRateLimiter(rest.NewNoopRateLimiter()),
		rest.WithUserAgent("DiscordBot (https://github.com/disgoorg/disgo, 0.18) superagent"))}
}

func (c *client) get(ctx context.Context, answer any, e *rest.Endpoint, ids ...any) error {
	return c.call(ctx, e.Compile(nil, ids...), nil, answer)
}

// call makes a request. Its error is a *service.Error.
func (c *client) call(ctx context.Context, e *rest.CompiledEndpoint, body, answer any) error {
	for try := 1; ; try++ {
		// The library drops the context of WithCtx before it sends.
		err := c.api.Do(e, body, answer, func(r *rest.RequestConfig) { r.Request = r.Request.WithContext(ctx) })
		if err == nil {
			return nil
		}
		failed := failure(e.Endpoint, err)
		if wait := failed.RetryAfter; wait == 0 || wait > shortWait || try == maxTries || !service.Pause(ctx, wait) {
			return failed
		}
	}
}

func failure(e *rest.Endpoint, err error) *service.Error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // a click's address holds a token
	}
	failed := &service.Error{Err: fmt.Errorf("discord: %s %s: %w", e.Method, e.Route, err)}
	if refusal, ok := errors.AsType[rest.Error](err); ok {
		switch status := refusal.Response.StatusCode; {
		case status == http.StatusTooManyRequests:
			seconds, _ := strconv.ParseFloat(refusal.Response.Header.Get("Retry-After"), 64)
			failed.Settled, failed.RetryAfter = true, cmp.Or(time.Duration(seconds*float64(time.Second)), time.Second)
		case status < http.StatusInternalServerError:
			failed.Settled, failed.Final = true, status != http.StatusUnauthorized // posts wait for a new token
		}
	}
	return failed
}

func refusedAs(err error, codes ...rest.JSONErrorCode) bool {
	refusal, ok := errors.AsType[rest.Error](err)
	return ok && slices.Contains(codes, refusal.Code)
}

func (c *client) self(ctx context.Context) (string, error) {
	if id := c.account.Load(); id != nil {
		return *id, nil
	}
	var me user
	if err := c.get(ctx, &me, rest.GetCurrentUser); err != nil {
		return "", err
	}
	c.account.Store(&me.ID)
	return me.ID, nil
}

// download needs no token, since a file's address is signed.
func (c *client) download(ctx context.Context, address string) (io.ReadCloser, error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || !c.keepsFiles(r.URL) {
		return nil, &service.Error{Err: errors.New("it is not kept by Discord"), Final: true}
	}
	answer, err := c.api.HTTPClient().Do(r)
	if err != nil {
		return nil, &service.Error{Err: fmt.Errorf("discord: download: %w", errors.Unwrap(err))}
	}
	if status := answer.StatusCode; status != http.StatusOK {
		answer.Body.Close()
		return nil, &service.Error{
			Err:   fmt.Errorf("its download ended in %s", answer.Status),
			Final: status < http.StatusInternalServerError && status != http.StatusTooManyRequests,
		}
	}
	return answer.Body, nil
}

func (c *client) keepsFiles(u *url.URL) bool {
	origin := u.Scheme + "://" + u.Host
	return origin == "https://cdn.discordapp.com" || strings.HasPrefix(c.cfg.APIURL+"/", origin+"/")
}
