package matrix

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"

	"superagent/internal/config"
	"superagent/internal/service"
	"superagent/webhooks"
)

const maxRedirects = 5

// client is the agent's account. It never retries: the Outbox and the sync loop do.
type client struct {
	in   *webhooks.Intake
	cfg  config.Matrix
	api  *mautrix.Client
	self id.UserID
	// listing is held while the account's list of direct chats is read and written back.
	listing sync.Mutex
}

func newClient(in *webhooks.Intake) (*client, error) {
	cfg := in.Config.Matrix
	api, err := mautrix.NewClient(cfg.URL, id.UserID(cfg.User), cfg.Token)
	if err != nil {
		return nil, err
	}
	// A download may be sent on to a file store. Go would pass the token to a subdomain, or to another port.
	api.Client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if next.URL.Scheme != api.HomeserverURL.Scheme || next.URL.Host != api.HomeserverURL.Host {
			next.Header.Del("Authorization")
		}
		if len(via) > maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return &client{in: in, cfg: cfg, api: api, self: api.UserID}, nil
}

// whoami checks the token. With another account's, the agent would answer its own posts.
func (c *client) whoami(ctx context.Context) (string, error) {
	who, err := c.api.Whoami(ctx)
	if err != nil {
		return "", failure("check the token", err)
	}
	if who.UserID != c.self {
		return "", refusal("matrix.token belongs to %s, and matrix.user is %s", who.UserID, c.self)
	}
	return "signed in as " + c.cfg.User, nil
}

// refusal is an error that trying again cannot help.
func refusal(format string, args ...any) error {
	return &service.Error{Err: fmt.Errorf(format, args...), Final: true, Settled: true}
}

// failure classes a request's error, if it has one.
func failure(what string, err error) error {
	if err == nil {
		return nil
	}
	answer, _ := errors.AsType[mautrix.HTTPError](err)
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // its address is long, and after a redirect may be a secret
	}
	failed := &service.Error{Err: fmt.Errorf("could not %s in Matrix: %w", what, err)}
	if answer.Response == nil {
		network, ok := errors.AsType[*net.OpError](err)
		failed.Settled = ok && network.Op == "dial"
		return failed
	}
	status := answer.Response.StatusCode
	failed.Settled = status >= 400 && status != http.StatusBadGateway && status != http.StatusGatewayTimeout
	switch status {
	case http.StatusTooManyRequests:
		failed.RetryAfter = waitOf(answer)
	case http.StatusUnauthorized, http.StatusRequestTimeout: // a token can be replaced, and nothing is lost meanwhile
	default:
		// With no Matrix error it is a proxy's answer, which says nothing of the request but its size.
		failed.Final = status/100 == 4 && (answer.RespError != nil || status == http.StatusRequestEntityTooLarge)
	}
	return failed
}

// waitOf reads the header, or else the field that older servers send.
func waitOf(answer mautrix.HTTPError) time.Duration {
	seconds, _ := strconv.Atoi(answer.Response.Header.Get("Retry-After"))
	if seconds <= 0 && answer.RespError != nil {
		millis, _ := answer.RespError.ExtraData["retry_after_ms"].(float64)
		return max(time.Duration(millis)*time.Millisecond, time.Second)
	}
	return time.Duration(max(seconds, 1)) * time.Second
}
