package discord

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/gateway"
	"github.com/gorilla/websocket"
)

const (
	intents = gateway.IntentGuildMessages | gateway.IntentDirectMessages | gateway.IntentMessageContent
	// longestSilence is two heartbeats and a little. The library does not notice that they go unanswered.
	longestSilence = 90 * time.Second
)

var errReconnect = errors.New("the gateway asked for a new connection")

// session is what a new connection needs to go on where the last one ended.
type session struct {
	ID  string `json:"session_id"`
	URL string `json:"resume_gateway_url"`
	// seq is the last event that is in the store.
	seq int
}

// connect hands one connection's events to take, in order, and returns why it ended.
// It forgets a session that Discord will not resume.
func (c *client) connect(ctx context.Context, s *session, take func(dispatch) error) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	events := make(chan dispatch)
	hear := func(kind gateway.EventType, seq, _ int, data gateway.EventData) {
		d := dispatch{Type: kind, Seq: seq}
		if raw, isRaw := data.(gateway.EventRaw); isRaw {
			d.Type = raw.EventType
			d.Data, _ = io.ReadAll(raw.Payload) // it is in memory
		} else if kind != gateway.EventTypeHeartbeatAck {
			return
		}
		select {
		case events <- d:
		case <-ctx.Done():
		}
	}
	// With no sequence number, the library panics at a heartbeat.
	options := []gateway.ConfigOpt{
		gateway.WithURL(s.URL), gateway.WithSequence(s.seq), gateway.WithIntents(intents), gateway.WithLogger(quiet),
		gateway.WithEnableRawEvents(true), gateway.WithAutoReconnect(false), gateway.WithDialer(dialOnce(ctx, end)),
	}
	if s.ID != "" {
		options = append(options, gateway.WithSessionID(s.ID))
	}
	g := gateway.New(c.cfg.Token, hear, func(_ gateway.Gateway, err error) { end(err) }, options...)
	if err := g.Open(ctx); err != nil {
		end(err)
		*s = session{} // its address may be gone
	}
	for {
		select {
		case d := <-events:
			if err := take(d); err != nil {
				return err
			}
			s.seq = max(s.seq, d.Seq)
		case <-time.After(longestSilence):
			return errors.New("the gateway fell silent")
		case <-ctx.Done():
			err := context.Cause(ctx)
			_, closed := errors.AsType[*websocket.CloseError](err)
			if (closed || errors.Is(err, errReconnect)) && g.SessionID() == nil {
				*s = session{}
			}
			return err
		}
	}
}

// dialOnce makes one connection, which ends with ctx. Left alone, the library would reconnect
// with no pause and for ever, even after a shutdown.
func dialOnce(ctx context.Context, end context.CancelCauseFunc) *websocket.Dialer {
	var dialled atomic.Bool
	dial := func(dialling context.Context, network, address string) (net.Conn, error) {
		if dialled.Swap(true) {
			end(errReconnect)
			return nil, discord.ErrGatewayAlreadyConnected // the one error at which it gives up
		}
		conn, err := new(net.Dialer).DialContext(dialling, network, address)
		if err != nil {
			end(err)
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		return conn, nil
	}
	return &websocket.Dialer{NetDialContext: dial, Proxy: http.ProxyFromEnvironment, HandshakeTimeout: 30 * time.Second}
}
