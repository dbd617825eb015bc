package feishu

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	serviceID = 33554678
	// pieceSize is small, so that most events are split.
	pieceSize = 400
)

// longConnection is the stand-in's side of the socket.
type longConnection struct {
	conn   *websocket.Conn
	ticket string
	acks   sync.Map
	pings  int
	dials  int
	// pingSeconds is short only where a test needs that, since a stall of a few pings drops the connection.
	pingSeconds int
	// down refuses connections, and mute answers no ping.
	down, mute bool
}

func (s *standIn) endpoint(_ *http.Request, body object) any {
	if body["AppID"] != appID || body["AppSecret"] != appSecret || s.down {
		return refusal{1000040343, "internal error"}
	}
	s.ticket = rand.Text()
	return with(object{
		"URL": fmt.Sprintf("ws%s/ws/v2?device_id=7&service_id=%d&ticket=%s", s.url[4:], serviceID, s.ticket),
		"ClientConfig": object{
			"PingInterval": s.pingSeconds, "ReconnectCount": -1, "ReconnectInterval": 120, "ReconnectNonce": 30,
		},
	})
}

func (s *standIn) upgrade(w http.ResponseWriter, r *http.Request) {
	var conn *websocket.Conn
	s.locked(func() {
		if s.ticket == "" || r.FormValue("ticket") != s.ticket {
			w.Header().Set("Handshake-Status", "514")
			w.Header().Set("Handshake-Msg", "auth failed")
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		conn, _ = new(websocket.Upgrader).Upgrade(w, r, nil)
		s.conn, s.ticket, s.dials = conn, "", s.dials+1
	})
	if conn == nil {
		return
	}
	defer s.locked(func() {
		_ = conn.Close()
		if s.conn == conn {
			s.conn = nil
		}
	})
	for {
		kind, b, err := conn.ReadMessage()
		if err != nil {
			return
		}
		f, ok := decodeFrame(b)
		if !ok || kind != websocket.BinaryMessage || f.service != serviceID {
			return
		}
		if acked, waits := s.acks.Load(f.header("message_id")); waits && f.method == dataFrame {
			acked.(chan frame) <- f
		}
		s.locked(func() {
			if f.method == controlFrame && f.header("type") == "ping" && !s.mute {
				s.pings++
				f.headers = [][2]string{{"type", "pong"}}
				f.payload = fmt.Appendf(nil, `{"PingInterval":%d}`, s.pingSeconds)
				_ = conn.WriteMessage(websocket.BinaryMessage, f.encode())
			}
		})
	}
}

func (s *standIn) await(what string, ready func() bool) {
	require.Eventually(s.t, func() (done bool) {
		s.locked(func() { done = ready() })
		return done
	}, time.Minute, 2*time.Millisecond, "gave up waiting for %s", what)
}

// start sends an event in pieces, the last first, and returns what waits for the code of its acknowledgement.
func (s *standIn) start(kind string, event object) func() int {
	id, acked := rand.Text(), make(chan frame, 1)
	s.acks.Store(id, acked)
	payload, _ := json.Marshal(object{"schema": "2.0", "event": event, "header": object{
		"event_id": rand.Text(), "event_type": kind, "create_time": fmt.Sprint(time.Now().UnixMilli()),
		"token": "", "app_id": appID, "tenant_key": tenantOf(bot),
	}})
	parts := slices.Collect(slices.Chunk(payload, pieceSize))
	s.await("a connection", func() bool { return s.conn != nil })
	s.locked(func() {
		for seq, part := range slices.Backward(parts) {
			f := frame{seqID: 5, logID: 9, service: serviceID, method: dataFrame, payload: part, headers: [][2]string{
				{"type", "event"}, {"message_id", id}, {"sum", fmt.Sprint(len(parts))}, {"seq", fmt.Sprint(seq)},
			}}
			assert.NoError(s.t, s.conn.WriteMessage(websocket.BinaryMessage, f.encode()))
		}
	})
	return func() int {
		var answer struct{ Code int }
		select {
		case f := <-acked:
			assert.NoError(s.t, json.Unmarshal(f.payload, &answer))
			assert.Equal(s.t, [2]uint64{5, 9}, [2]uint64{f.seqID, f.logID})
		case <-time.After(time.Minute):
		}
		return answer.Code
	}
}

func (s *standIn) push(kind string, event object) {
	require.Equal(s.t, http.StatusOK, s.start(kind, event)())
}

const received = "im.message.receive_v1"

// eventOf is a message as its event gives it.
func (s *standIn) eventOf(m *stored) object {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := func(account string) object { return object{"open_id": account, "union_id": "on_1", "user_id": nil} }
	fields, mentions := m.fields(), []object{}
	for i, account := range m.mentions {
		mentions = append(mentions, object{
			"key": fmt.Sprint("@_user_", i+1), "id": ids(account), "name": nameOf(account), "tenant_key": tenantOf(account),
		})
	}
	fields["message_type"], fields["content"], fields["mentions"] = m.kind, m.content, mentions
	fields["chat_type"] = map[bool]string{true: "p2p", false: "group"}[strings.HasPrefix(m.chat, "oc_dm_")]
	return object{"message": fields, "sender": object{
		"sender_id": ids(m.author), "tenant_key": tenantOf(m.author),
		"sender_type": map[bool]string{true: "bot", false: "user"}[m.author == bot],
	}}
}
