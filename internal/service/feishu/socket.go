package feishu

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"superagent/internal/service"
	"superagent/internal/store"
)

const (
	// The pause before connecting again doubles from the first to the longest.
	firstPause, longestPause = time.Second / 4, 2 * time.Minute
	usualPing                = 2 * time.Minute
	ioTime                   = 10 * time.Second
	maxFrame                 = 4 << 20
	maxWaiting               = 256
)

// socket keeps the long connection open.
type socket struct {
	client *client
	log    *slog.Logger
	// handle gets each event in order, and returns what to answer. Feishu sends again one for which it fails.
	handle func(ctx context.Context, payload []byte, came time.Time) ([]byte, error)
	// connection numbers the one that is open, or is zero. Events may have been lost before each.
	connection atomic.Int64
	// alive is when the last frame came, as a store.Time.
	alive atomic.Int64
}

// endpoint is where to connect. Its URL holds a ticket, so it stays out of errors.
type endpoint struct {
	URL          string
	ClientConfig clientConfig
	service      uint64
}

// clientConfig comes with the endpoint, and again with a pong.
type clientConfig struct{ PingInterval int }

func (c *client) endpoint(ctx context.Context) (e endpoint, _ error) {
	failed := c.once(ctx, request{
		method: http.MethodPost, path: "/callback/ws/endpoint", into: data(&e),
		body: object{"AppID": c.config.AppId, "AppSecret": c.config.AppSecret},
	}, "")
	if failed != nil {
		return e, failed
	}
	u, err := url.Parse(e.URL)
	if err != nil || (u.Scheme != "wss" && strings.HasPrefix(c.config.BaseUrl, "https:")) {
		return e, errors.New("the address given for the long connection is not a secure WebSocket's")
	}
	e.service, _ = strconv.ParseUint(u.Query().Get("service_id"), 10, 31)
	return e, nil
}

// listen returns when ctx ends, and leaves nothing running.
func (s *socket) listen(ctx context.Context) {
	for n, wait := int64(1), firstPause; ; n, wait = n+1, min(2*wait, longestPause) {
		began := time.Now()
		err := s.serve(ctx, n)
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > longestPause {
			wait = firstPause
		}
		s.log.Warn("the long connection to Feishu is not open", "error", err, "retry_in", wait)
		if !service.Pause(ctx, wait) {
			return
		}
	}
}

// link is one connection.
type link struct {
	conn    *websocket.Conn
	writing sync.Mutex
	// ping is the time.Duration between pings.
	ping atomic.Int64
}

// delivery is a whole event, with the frame that completed it.
type delivery struct {
	frame
	came time.Time
}

// serve runs the nth connection until it fails.
func (s *socket) serve(ctx context.Context, n int64) error {
	var running sync.WaitGroup
	defer running.Wait()
	open, hangUp := context.WithCancel(ctx)
	defer hangUp()
	e, err := s.client.endpoint(open)
	if err != nil {
		return err
	}
	l, err := dial(open, e)
	if err != nil {
		return err
	}
	defer l.conn.Close()
	s.alive.Store(int64(store.Now()))
	s.connection.Store(n)
	defer s.connection.Store(0)

	waiting := make(chan delivery, maxWaiting)
	defer close(waiting)
	running.Go(func() {
		for d := range waiting {
			s.acknowledge(ctx, l, d)
		}
	})
	running.Go(func() {
		for more := true; more; more = service.Pause(open, time.Duration(l.ping.Load())) {
			l.write(frame{service: e.service, method: controlFrame, headers: [][2]string{{"type", "ping"}}})
		}
	})
	return s.read(l, waiting)
}

// dial returns a connection that closes when ctx ends, even in its handshake.
func dial(ctx context.Context, e endpoint) (*link, error) {
	dialer := websocket.Dialer{
		Proxy: http.ProxyFromEnvironment, HandshakeTimeout: ioTime,
		NetDialContext: func(dialing context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(dialing, network, address)
			if err == nil {
				context.AfterFunc(ctx, func() { _ = conn.Close() })
			}
			return conn, err
		},
	}
	conn, answer, err := dialer.DialContext(ctx, e.URL, nil)
	if answer != nil {
		defer answer.Body.Close()
		if why := answer.Header.Get("Handshake-Msg"); err != nil && why != "" {
			err = fmt.Errorf("%w: %s", err, why)
		}
	}
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(maxFrame)
	l := &link{conn: conn}
	l.ping.Store(int64(usualPing))
	l.configure(e.ClientConfig)
	return l, nil
}

func (l *link) configure(c clientConfig) {
	if c.PingInterval > 0 {
		l.ping.Store(int64(time.Duration(c.PingInterval) * time.Second))
	}
}

func (s *socket) read(l *link, waiting chan<- delivery) error {
	for split := (pieces{}); ; {
		// A peer that has vanished shows only by the pongs that do not come.
		_ = l.conn.SetReadDeadline(time.Now().Add(time.Duration(l.ping.Load()) * 5 / 2))
		_, b, err := l.conn.ReadMessage()
		if err != nil {
			return err
		}
		s.alive.Store(int64(store.Now()))
		switch f, ok := decodeFrame(b); {
		case !ok:
			s.log.Warn("could not read a frame from Feishu")
		case f.method == dataFrame:
			if f.payload, ok = split.join(f); ok {
				waiting <- delivery{f, time.Now()}
			}
		case f.header("type") == "pong":
			var c clientConfig
			_ = json.Unmarshal(f.payload, &c) // it may bring none
			l.configure(c)
		}
	}
}

func (s *socket) acknowledge(ctx context.Context, l *link, d delivery) {
	code := http.StatusOK
	answer, err := s.handle(ctx, d.payload, d.came)
	if err != nil {
		code = http.StatusInternalServerError
		if ctx.Err() == nil {
			s.log.Error("could not store a Feishu event", "error", err)
		}
	}
	d.headers = append(d.headers, [2]string{"biz_rt", fmt.Sprint(time.Since(d.came).Milliseconds())})
	d.payload = []byte(encode(object{"code": code, "data": answer}))
	l.write(d.frame)
}

// write closes the connection if it fails, which its reader then reports.
func (l *link) write(f frame) {
	l.writing.Lock()
	defer l.writing.Unlock()
	_ = l.conn.SetWriteDeadline(time.Now().Add(ioTime))
	if err := l.conn.WriteMessage(websocket.BinaryMessage, f.encode()); err != nil {
		_ = l.conn.Close()
	}
}
