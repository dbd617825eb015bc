package fakeslack

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
)

// DM names the conversation between a user and the app.
func DM(user string) string { return "D" + user[min(1, len(user)):] }

func (s *Server) history(r *http.Request) object {
	list := s.list(r, func(m *Message) bool { return m.ThreadTS == "" && m.TS > r.FormValue("oldest") })
	slices.Reverse(list)
	return page(r, list)
}

func (s *Server) update(r *http.Request) object {
	m := s.find(r.FormValue("channel"), r.FormValue("ts"))
	switch {
	case m == nil:
		return refuse("message_not_found")
	case m.BotID != BotID:
		return refuse("cant_update_message")
	case !validBlocks([]byte(r.FormValue("blocks"))):
		return refuse("invalid_blocks")
	}
	m.Text, m.Edited = r.FormValue("text"), &Edit{s.nextTS()}
	if blocks := r.FormValue("blocks"); blocks != "" {
		m.Blocks = []byte(blocks)
	}
	return object{"channel": m.Channel, "ts": m.TS, "text": m.Text}
}

// Click has a user press the button of m with a label, and waits for the acknowledgement.
func (s *Server) Click(m Message, user, label string) error {
	var blocks []struct {
		Elements []struct {
			Type     string `json:"type"`
			ActionID string `json:"action_id"`
			Value    string `json:"value"`
			Text     struct {
				Text string `json:"text"`
			} `json:"text"`
		} `json:"elements"`
	}
	if err := json.Unmarshal(m.Blocks, &blocks); err != nil {
		return err
	}
	for _, block := range blocks {
		for _, e := range block.Elements {
			if e.Type != "button" || e.Text.Text != label {
				continue
			}
			payload, err := json.Marshal(object{
				"type": "block_actions", "user": object{"id": user, "team_id": Team}, "team": object{"id": Team},
				"channel":   object{"id": m.Channel},
				"container": object{"type": "message", "message_ts": m.TS, "channel_id": m.Channel},
				"actions":   []object{{"type": "button", "block_id": "b", "action_id": e.ActionID, "value": e.Value}},
			})
			if err != nil {
				return err
			}
			form := []byte(url.Values{"payload": {string(payload)}}.Encode())
			return whileLate(func() error { // as the person would
				return s.deliver("interactive", payload, "application/x-www-form-urlencoded", form)
			})
		}
	}
	return fmt.Errorf("the message has no button %q", label)
}
