package telegram

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"superagent/internal/testing/contract"
)

const (
	secret = "AAH-stand_in"
	token  = agent + ":" + secret

	agent, ana, ben, eve = "7000000000", "7000000001", "7000000002", "7000000003"
	general, room, lobby = "-1001000000001", "-1001000000002", "-1001000000003"
)

type object = map[string]any

// standIn is the Bot API.
type standIn struct {
	t   *testing.T
	url string

	sync.Mutex
	chats    map[string]object
	messages []*posted
	// updates are those that no offset has passed.
	updates    []object
	lastUpdate int
	// polls counts those that began. Only the newest may go on.
	polls, conflicts int
	clicks           map[string]bool
	webhook          string
	// before may answer a request in Telegram's place.
	before func(method string) any
}

type posted struct {
	contract.Message
	// extra holds more fields of the message.
	extra    object
	buttons  []button
	previews bool
}

type button struct {
	Text string `json:"text"`
	Data string `json:"callback_data"`
}

type entity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
}

type refusal struct {
	code        int
	description string
	retryAfter  int
}

func badRequest(why string) refusal { return refusal{code: 400, description: "Bad Request: " + why} }

func newStandIn(t *testing.T) *standIn {
	s := &standIn{t: t, lastUpdate: 5000, clicks: map[string]bool{}, chats: map[string]object{}}
	for id, title := range map[string]string{general: "General", room: "Leads", lobby: "Lobby"} {
		s.chats[id] = object{"id": json.Number(id), "type": "supergroup", "title": title}
	}
	for _, id := range []string{ana, eve} { // Ben has not started the bot
		s.chats[id] = object{"id": json.Number(id), "type": "private", "first_name": "Someone"}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/{bot}/{method}", func(w http.ResponseWriter, r *http.Request) {
		s.Lock()
		defer s.Unlock()
		result := s.answer(r)
		body := object{"ok": true, "result": result}
		if no, refused := result.(refusal); refused {
			body = object{"ok": false, "error_code": no.code, "description": no.description}
			if no.retryAfter > 0 {
				body["parameters"] = object{"retry_after": no.retryAfter}
			}
			w.WriteHeader(no.code)
		}
		_ = json.NewEncoder(w).Encode(body)
	})
	mux.HandleFunc("GET /file/bot"+token+"/documents/{n}", func(w http.ResponseWriter, r *http.Request) {
		s.Lock()
		defer s.Unlock()
		n, _ := strconv.Atoi(r.PathValue("n"))
		_, _ = io.WriteString(w, s.messages[n].Files[0].Content)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *standIn) answer(r *http.Request) any {
	method, chat := r.PathValue("method"), r.FormValue("chat_id")
	if r.PathValue("bot") != "bot"+token {
		return refusal{code: 401, description: "Unauthorized"}
	}
	if s.before != nil {
		if instead := s.before(method); instead != nil {
			return instead
		}
	}
	if chat != "" && s.chats[chat] == nil {
		return badRequest("chat not found")
	}
	target := s.find(chat, r.FormValue("message_id"))
	switch method {
	case "getMe":
		me := account(agent)
		me["can_read_all_group_messages"] = true
		return me
	case "getWebhookInfo":
		return object{"url": s.webhook, "pending_update_count": len(s.updates)}
	case "getUpdates":
		return s.poll(r)
	case "getChat":
		return s.chats[chat]
	case "getFile":
		return object{"file_id": r.FormValue("file_id"), "file_path": "documents/" + r.FormValue("file_id")}
	case "sendMessage", "sendDocument":
		return s.write(r, nil)
	case "editMessageText":
		if target == nil || target.Author != agent {
			return badRequest("message to edit not found")
		}
		return s.write(r, target)
	case "setMessageReaction":
		var reactions []struct{ Type, Emoji string }
		_ = json.Unmarshal([]byte(r.FormValue("reaction")), &reactions)
		if target == nil || len(reactions) != 1 || reactions[0].Type != "emoji" || reactions[0].Emoji != "👀" {
			return badRequest("REACTION_INVALID")
		}
		target.Seen = true
		return true
	case "answerCallbackQuery":
		if !s.clicks[r.FormValue("callback_query_id")] {
			return badRequest("query is too old and response timeout expired or query ID is invalid")
		}
		delete(s.clicks, r.FormValue("callback_query_id"))
		return true
	}
	return refusal{code: 404, description: "Not Found"}
}

func (s *standIn) poll(r *http.Request) any {
	if s.webhook != "" {
		return refusal{code: 409, description: "Conflict: can't use getUpdates method while webhook is active"}
	}
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	seconds, _ := strconv.Atoi(r.FormValue("timeout"))
	s.polls++
	mine, end, tick := s.polls, time.Now().Add(time.Duration(seconds)*time.Second), time.Tick(2*time.Millisecond)
	for {
		s.updates = slices.DeleteFunc(s.updates, func(u object) bool { return u["update_id"].(int) < offset })
		switch {
		case r.Context().Err() != nil:
			return []object{}
		case s.polls != mine:
			s.conflicts++
			return refusal{code: 409, description: "Conflict: terminated by other getUpdates request"}
		case len(s.updates) > 0 || time.Now().After(end):
			return append([]object{}, s.updates[:min(100, len(s.updates))]...)
		}
		s.Unlock()
		<-tick
		s.Lock()
	}
}

func (s *standIn) push(kind string, content object) {
	s.lastUpdate++
	s.updates = append(s.updates, object{"update_id": s.lastUpdate, kind: content})
}

func account(id string) object {
	name := map[string]string{agent: "Acme_bot", ana: "ana_dev", ben: "ben_dev", eve: "eve_dev"}[id]
	return object{"id": json.Number(id), "is_bot": id == agent, "first_name": name, "username": name}
}

func (s *standIn) find(chat, id string) *posted {
	for _, m := range s.messages {
		if m.Place == chat && idOf(m.Ref) == idOf(id) {
			return m
		}
	}
	return nil
}

// add numbers messages in each chat by itself.
func (s *standIn) add(m *posted) {
	n := 1
	for s.find(m.Place, fmt.Sprint(n)) != nil {
		n++
	}
	m.Ref = refOf(n)
	s.messages = append(s.messages, m)
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }

var mentioned = regexp.MustCompile(`\B@\w{2,32}\b`)

var dropped = regexp.MustCompile("[\r\u2028-\u202e\u030a\u0333\u033f]")

func mentionsIn(text string) (found []entity) {
	for _, at := range mentioned.FindAllStringIndex(text, -1) {
		found = append(found, entity{"mention", units(text[:at[0]]), at[1] - at[0]})
	}
	return found
}

func (s *standIn) shown(m *posted) object {
	o := object{"message_id": idOf(m.Ref), "from": account(m.Author), "chat": s.chats[m.Place], "date": time.Now().Unix()}
	if len(m.Files) == 0 {
		o["text"], o["entities"] = m.Text, mentionsIn(m.Text)
	} else {
		f := m.Files[0]
		o["caption"], o["caption_entities"] = m.Text, mentionsIn(m.Text)
		o["document"] = object{
			"file_id": fmt.Sprint(slices.Index(s.messages, m)), "file_name": f.Name, "mime_type": f.MimeType, "file_size": len(f.Content),
		}
	}
	if parent := s.find(m.Place, m.Parent); parent != nil {
		shown := s.shown(parent)
		delete(shown, "reply_to_message")
		o["reply_to_message"] = shown
	}
	for name, value := range m.extra {
		o[name] = value
	}
	return o
}

// write posts a message, or edits one.
func (s *standIn) write(r *http.Request, edited *posted) any {
	var (
		entities []entity
		reply    struct {
			ID     int  `json:"message_id"`
			Anyway bool `json:"allow_sending_without_reply"`
		}
		markup struct {
			Rows [][]button `json:"inline_keyboard"`
		}
		preview struct {
			Off bool `json:"is_disabled"`
		}
	)
	for name, into := range (object{"entities": &entities, "reply_parameters": &reply, "reply_markup": &markup, "link_preview_options": &preview}) {
		if value := r.FormValue(name); value != "" && (value == "null" || json.Unmarshal([]byte(value), into) != nil) {
			return badRequest("can't parse " + name)
		}
	}
	text := r.FormValue("text")
	m := &posted{buttons: slices.Concat(markup.Rows...), previews: !preview.Off}
	m.Place, m.Author, m.Text = r.FormValue("chat_id"), agent, strings.TrimSpace(text)
	if file, header, err := r.FormFile("document"); err == nil {
		content, _ := io.ReadAll(file)
		m.Files = []contract.File{{Name: header.Filename, Content: string(content)}}
	}
	switch parent := s.find(m.Place, fmt.Sprint(reply.ID)); {
	case m.Text == "" && len(m.Files) == 0:
		return badRequest("message text is empty")
	case len(m.Files) > 0 && m.Files[0].Content == "":
		return badRequest("file must be non-empty")
	case units(text) > 4096:
		return badRequest("message is too long")
	case slices.ContainsFunc(entities, func(e entity) bool { return e.Length <= 0 || e.Offset+e.Length > units(text) }):
		return badRequest("can't parse entities")
	case slices.ContainsFunc(m.buttons, func(b button) bool { return b.Text == "" || b.Data == "" || len(b.Data) > 64 }):
		return badRequest("BUTTON_DATA_INVALID")
	case parent != nil:
		m.Parent = parent.Ref
	case reply.ID != 0 && !reply.Anyway:
		return badRequest("message to be replied not found")
	}
	// Telegram looks for mentions only after it has dropped some characters. Here they keep their room, as letters.
	m.Text = dropped.ReplaceAllString(m.Text, "")
	for _, mention := range mentionsIn(dropped.ReplaceAllString(text, "x")) {
		m.Pings = m.Pings || !slices.ContainsFunc(entities[:min(100, len(entities))], func(e entity) bool {
			return (e.Type == "code" || e.Type == "pre") && e.Offset <= mention.Offset && mention.Offset < e.Offset+e.Length
		})
	}
	switch {
	case edited == nil:
		s.add(m)
	case edited.Text == m.Text && slices.Equal(edited.buttons, m.buttons):
		return badRequest("message is not modified: specified new message content and reply markup are exactly the same")
	default:
		m.Ref, m.Parent = edited.Ref, edited.Parent
		*edited = *m
	}
	return s.shown(m)
}
