package discord

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/gorilla/websocket"
)

func (s *standIn) gatewayURL() string { return strings.Replace(s.url, "http", "ws", 1) + "/gateway" }

func (s *standIn) dispatch(kind string, data object) {
	if s.session == "" {
		return
	}
	event := object{"op": 0, "t": kind, "s": len(s.events) + 1, "d": data}
	s.events = append(s.events, event)
	if s.socket != nil {
		_ = s.socket.WriteJSON(event)
	}
}

func (s *standIn) serveGateway(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("v") != "10" || r.FormValue("encoding") != "json" {
		http.Error(w, "invalid version", http.StatusBadRequest)
		return
	}
	socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer socket.Close()
	_ = socket.WriteJSON(object{"op": 10, "d": object{"heartbeat_interval": 41250}})
	for {
		var command struct {
			Op int
			D  json.RawMessage
		}
		if socket.ReadJSON(&command) != nil {
			return
		}
		s.obey(socket, command.Op, command.D)
	}
}

func (s *standIn) obey(socket *websocket.Conn, op int, data []byte) {
	s.Lock()
	defer s.Unlock()
	var d struct {
		Token        string
		Session      string `json:"session_id"`
		Intents, Seq int
	}
	_ = json.Unmarshal(data, &d)
	refuse := func(code int, why string) {
		_ = socket.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(code, why))
	}
	const needed = 1<<9 | 1<<12 | 1<<15
	switch {
	case op == 1:
		_ = socket.WriteJSON(object{"op": 11})
	case d.Token != token:
		refuse(4004, "Authentication failed.")
	case s.noIntent || (op == 2 && d.Intents != needed):
		refuse(4014, "Disallowed intent(s).")
	case op == 2:
		s.sessions++
		s.socket, s.session, s.events = socket, fmt.Sprint("session", s.sessions), nil
		s.dispatch("READY", object{
			"v": 10, "user": account(agent), "guilds": []object{{"id": guild, "unavailable": true}},
			"session_id": s.session, "resume_gateway_url": s.gatewayURL(), "application": object{"id": agent, "flags": 0},
		})
	case op == 6 && d.Session == s.session:
		s.socket = socket
		for _, event := range s.events[d.Seq:] {
			_ = socket.WriteJSON(event)
		}
		s.dispatch("RESUMED", object{})
	case op == 6:
		_ = socket.WriteJSON(object{"op": 9, "d": false})
	default:
		refuse(4001, "Unknown opcode.")
	}
}
