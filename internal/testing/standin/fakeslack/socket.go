package fakeslack

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const pingEvery = 5 * time.Second

// socket is one Socket Mode connection.
type socket struct {
	conn *websocket.Conn
	mu   sync.Mutex
	acks map[string]chan struct{}
}

// SocketOpen reports whether the app is connected.
func (s *Server) SocketOpen() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.sockets) > 0
}

// CutSocket drops the app's connections.
func (s *Server) CutSocket() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, open := range s.sockets {
		_ = open.conn.Close()
	}
	s.sockets = nil
}

// nextSocket returns each open connection in turn, since Slack sends an event over only one.
func (s *Server) nextSocket() *socket {
	if len(s.sockets) == 0 {
		return nil
	}
	s.sockets = append(s.sockets[1:], s.sockets[0])
	return s.sockets[0]
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	if conn.WriteJSON(object{"type": "hello", "num_connections": 1}) != nil {
		return
	}
	open := &socket{conn: conn, acks: map[string]chan struct{}{}}
	s.mu.Lock()
	s.sockets = append(s.sockets, open)
	s.mu.Unlock()
	go open.ping()
	open.readAcks()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets = slices.DeleteFunc(s.sockets, func(k *socket) bool { return k == open })
}

func (k *socket) ping() {
	for range time.Tick(pingEvery) {
		if k.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(ackTime)) != nil {
			return
		}
	}
}

func (k *socket) readAcks() {
	for {
		var ack struct {
			ID string `json:"envelope_id"`
		}
		if k.conn.ReadJSON(&ack) != nil {
			return
		}
		k.mu.Lock()
		if acked := k.acks[ack.ID]; acked != nil {
			close(acked)
			delete(k.acks, ack.ID)
		}
		k.mu.Unlock()
	}
}

func (k *socket) deliver(ctx context.Context, kind string, payload json.RawMessage) error {
	id, acked := rand.Text(), make(chan struct{})
	k.mu.Lock()
	k.acks[id] = acked
	err := k.conn.WriteJSON(object{"envelope_id": id, "type": kind, "payload": payload})
	k.mu.Unlock()
	if err != nil {
		return err
	}
	select {
	case <-acked:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("the app did not acknowledge: %w", ctx.Err())
	}
}
