package slack

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"
)

const reconnectAfter = 30 * time.Second

// Connected reports whether the socket is open and Slack is pinging it.
func (c *Client) Connected() bool { return c.connected.Load() }

// Connections counts the times that the socket has opened. Events may have been lost before each.
func (c *Client) Connections() int64 { return c.connections.Load() }

// Listen hands each Socket Mode payload to handle, in order, until ctx ends. It
// acknowledges only those that handle took, so that Slack sends the others again.
func (c *Client) Listen(ctx context.Context, handle func(context.Context, []byte) error) {
	socket := socketmode.New(c.api)
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { c.keepOpen(ctx, socket) })
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-socket.Events:
			request := c.requestOf(event)
			if request.EnvelopeID == "" {
				continue
			}
			if err := handle(ctx, request.Payload); err != nil {
				c.log.Error("could not store a Slack event", "error", err)
				continue
			}
			_ = socket.AckCtx(ctx, request.EnvelopeID, nil) // unacknowledged, it comes again
		}
	}
}

// keepOpen goes on where slack-go gives up, which is when the token is refused.
func (c *Client) keepOpen(ctx context.Context, socket *socketmode.Client) {
	for {
		err := socket.RunContext(ctx)
		c.connected.Store(false)
		if ctx.Err() != nil {
			return
		}
		c.log.Error("Slack refused the socket; check slack.app_token", "error", err)
		select {
		case <-ctx.Done():
		case <-time.After(reconnectAfter):
		}
	}
}

func (c *Client) requestOf(event socketmode.Event) (request socketmode.Request) {
	switch data := event.Data.(type) {
	case *slack.ConnectingEvent:
		c.connected.Store(false)
	case *socketmode.ConnectedEvent:
		c.connections.Add(1)
		c.connected.Store(true)
	case *slack.ConnectionErrorEvent:
		c.log.Warn("cannot reach Slack", "error", data.ErrorObj, "retry_in", data.Backoff)
	case *socketmode.ErrorBadMessage: // only slack-go could not read it
		_ = json.Unmarshal(data.Message, &request)
	}
	if event.Request != nil {
		return *event.Request
	}
	return request
}
