package fakeslack

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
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
	return s.socket != nil
}

// CutSocket drops the app's connection.
func (s *Server) CutSocket() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.socket != nil {
		_ = s.socket.conn.Close()
		s.socket = nil
	}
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
	s.socket = open
	s.mu.Unlock()
	go open.ping()
	open.readAcks()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.socket == open {
		s.socket = nil
	}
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
