package feishu

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"superagent/internal/config"
)

const (
	appID, appSecret   = "cli_a1b2c3", "the-app-secret"
	bot, ana, ben, eve = "ou_bot", "ou_ana", "ou_ben", "ou_eve"
	general, room      = "oc_general", "oc_room"
	partners           = "oc_partners"
	anasDM, evesDM     = "oc_dm_ana", "oc_dm_eve"
)

// standIn is Feishu's HTTP API. Its shapes are written out from the docs, and share no type with the connector.
type standIn struct {
	t   *testing.T
	url string

	mu       sync.Mutex
	token    string
	chats    map[string]object
	messages []*stored
	files    map[string]string
	uuids    map[string]*stored
	// before may answer a request in Feishu's place.
	before func(http.ResponseWriter, *http.Request) (answered bool)
	calls  []string
	longConnection
}

type stored struct {
	id, chat, root, parent, topic, author, kind, content string
	mentions                                             []string
	created, changed                                     int64
	recalled, seen                                       bool
}

// refusal is an answer with one of Feishu's codes.
type refusal struct {
	code int
	msg  string
}

func invalid(why string) refusal {
	return refusal{230001, "Your request contains an invalid request parameter, ext=" + why}
}

func newStandIn(t *testing.T) *standIn {
	group := func(name, kind string, external bool) object {
		return object{
			"name": name, "chat_mode": "group", "chat_type": kind, "external": external,
			"membership_approval": "no_approval_required",
		}
	}
	s := &standIn{t: t, token: "t-" + rand.Text(), files: map[string]string{}, uuids: map[string]*stored{}}
	s.pingSeconds = 120
	s.chats = map[string]object{
		general: group("general", "public", false), room: group("room", "private", false),
		partners: group("partners", "public", true),
		anasDM:   {"chat_mode": "p2p", "external": false}, evesDM: {"chat_mode": "p2p", "external": true},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /ws/v2", s.upgrade)
	for pattern, handle := range map[string]func(*http.Request, object) any{
		"POST /callback/ws/endpoint":                           s.endpoint,
		"POST /open-apis/auth/v3/tenant_access_token/internal": s.issueToken,
		"GET /open-apis/bot/v3/info": func(*http.Request, object) any {
			return object{"bot": object{"activate_status": 2, "app_name": "Agent", "open_id": bot}}
		},
		"GET /open-apis/tenant/v2/tenant/query": func(*http.Request, object) any {
			return with(object{"tenant": object{"name": "Acme", "tenant_key": tenantOf(bot)}})
		},
		"GET /open-apis/im/v1/chats":                         s.listChats,
		"GET /open-apis/im/v1/chats/{chat}":                  s.getChat,
		"GET /open-apis/im/v1/messages":                      s.listMessages,
		"POST /open-apis/im/v1/messages":                     s.create,
		"GET /open-apis/im/v1/messages/{id}":                 s.about(s.get),
		"PATCH /open-apis/im/v1/messages/{id}":               s.about(s.patch),
		"POST /open-apis/im/v1/messages/{id}/reply":          s.about(s.reply),
		"POST /open-apis/im/v1/messages/{id}/reactions":      s.about(s.react),
		"GET /open-apis/im/v1/messages/{id}/resources/{key}": s.about(s.download),
		"POST /open-apis/im/v1/files":                        s.upload("file", "file_type", "stream"),
		"POST /open-apis/im/v1/images":                       s.upload("image", "image_type", "message"),
	} {
		mux.HandleFunc(pattern, s.serve(handle))
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *standIn) settings() config.Server {
	return config.Server{
		Feishu:   config.Feishu{AppID: appID, AppSecret: appSecret, APIURL: s.url},
		Watchdog: config.Watchdog{Interval: 50 * time.Millisecond},
	}
}

func (s *standIn) locked(fn func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fn()
}

func with(data any) object { return object{"data": data} }

func tenantOf(account string) string {
	if account == eve {
		return "736588c9260f175e"
	}
	return "2ca1d211f64f6438"
}

func refuse(w http.ResponseWriter, status int, r refusal) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"code": r.code, "msg": r.msg, "error": object{"log_id": "2026"}})
}

func (s *standIn) serve(handle func(*http.Request, object) any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var before func(http.ResponseWriter, *http.Request) bool
		s.locked(func() { before, s.calls = s.before, append(s.calls, r.Method+" "+r.URL.Path) })
		if before != nil && before(w, r) {
			return
		}
		var body object
		if r.Header.Get("Content-Type") == "application/json; charset=utf-8" {
			_ = json.NewDecoder(r.Body).Decode(&body)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		open := strings.Contains(r.URL.Path, "/auth/") || strings.HasPrefix(r.URL.Path, "/callback/")
		var answer any
		switch {
		case !open && r.Header.Get("Authorization") != "Bearer "+s.token:
			answer = refusal{99991663, "Invalid access token for authorization."}
		case body != nil && r.ContentLength > 30<<10:
			answer = refusal{230025, "The length of the message content reaches its limit."}
		default:
			answer = handle(r, body)
		}
		switch answer := answer.(type) {
		case refusal:
			status := http.StatusBadRequest
			if open {
				status = http.StatusOK
			}
			refuse(w, status, answer)
		case string:
			if json.Valid([]byte(answer)) {
				w.Header().Set("Content-Type", "application/json")
			}
			_, _ = io.WriteString(w, answer)
		case object:
			answer["code"], answer["msg"] = 0, "success"
			w.Header().Set("Content-Type", "application/json; charset=utf-8")
			_ = json.NewEncoder(w).Encode(answer)
		}
	}
}

func (s *standIn) issueToken(_ *http.Request, body object) any {
	if body["app_id"] != appID || body["app_secret"] != appSecret {
		return refusal{10014, "app secret invalid"}
	}
	return object{"tenant_access_token": s.token, "expire": 7200}
}

// page gives fewer than were asked for, as Feishu may.
func page(r *http.Request, most int, items []object) any {
	size, _ := strconv.Atoi(r.FormValue("page_size"))
	if size > most {
		return refusal{99992402, "field validation failed"}
	}
	from, _ := strconv.Atoi(r.FormValue("page_token"))
	to := min(from+2, len(items))
	return with(object{"items": items[from:to], "has_more": to < len(items), "page_token": fmt.Sprint(to)})
}

func (s *standIn) listChats(r *http.Request, _ object) any {
	var items []object
	for id, c := range s.chats {
		if c["chat_mode"] != "p2p" {
			items = append(items, object{"chat_id": id, "name": c["name"], "external": c["external"]})
		}
	}
	slices.SortFunc(items, func(a, b object) int { return cmp.Compare(a["chat_id"].(string), b["chat_id"].(string)) })
	return page(r, 100, items)
}

func (s *standIn) getChat(r *http.Request, _ object) any {
	if c, found := s.chats[r.PathValue("chat")]; found {
		return with(c)
	}
	return refusal{232011, "Operator can NOT be out of the chat."}
}

func (m *stored) fields() object {
	fields := object{
		"message_id": m.id, "chat_id": m.chat,
		"create_time": fmt.Sprint(m.created), "update_time": fmt.Sprint(max(m.created, m.changed)),
	}
	for key, value := range map[string]string{"root_id": m.root, "parent_id": m.parent, "thread_id": m.topic} {
		if value != "" {
			fields[key] = value
		}
	}
	return fields
}

// item is a message as the API gives it, in which a bot goes by its app's id.
func (m *stored) item(r *http.Request) object {
	who := func(account string) object {
		if account == bot {
			return object{"id": appID, "id_type": "app_id", "tenant_key": tenantOf(bot)}
		}
		return object{"id": account, "id_type": "open_id", "tenant_key": tenantOf(account)}
	}
	from, mentions := who(m.author), []object{}
	from["sender_type"] = map[bool]string{true: "app", false: "user"}[m.author == bot]
	if r.URL.Query().Get("with_sender_name") == "true" {
		from["sender_name"] = nameOf(m.author)
	}
	for i, account := range m.mentions {
		mentions = append(mentions, who(account))
		mentions[i]["key"], mentions[i]["name"] = fmt.Sprint("@_user_", i+1), nameOf(account)
	}
	item := m.fields()
	item["msg_type"], item["sender"], item["mentions"] = m.kind, from, mentions
	item["deleted"], item["updated"], item["body"] = m.recalled, m.changed != 0, object{"content": m.content}
	if m.recalled {
		item["body"] = object{"content": "This message was recalled"}
	}
	return item
}

func nameOf(account string) string { return strings.ToUpper(account[3:4]) + account[4:] }

func (s *standIn) listMessages(r *http.Request, _ object) any {
	kind, id := r.FormValue("container_id_type"), r.FormValue("container_id")
	start, _ := strconv.ParseInt(r.FormValue("start_time"), 10, 64)
	switch {
	case kind == "chat" && s.chats[id] == nil:
		return refusal{230002, "The bot can not be outside the group."}
	case kind != "chat" && (kind != "thread" || start != 0 || !strings.HasPrefix(id, "omt_")):
		return invalid("container")
	}
	var items []object
	for _, m := range s.messages {
		inChat := m.chat == id && (m.topic == "" || m.root == "") && m.created >= start*1000
		if inChat || m.topic == id {
			items = append(items, m.item(r))
		}
	}
	if r.FormValue("sort_type") == "ByCreateTimeDesc" {
		slices.Reverse(items)
	}
	return page(r, 50, items)
}

func (s *standIn) find(id string) *stored {
	if i := slices.IndexFunc(s.messages, func(m *stored) bool { return m.id == id }); i >= 0 {
		return s.messages[i]
	}
	return nil
}

func (s *standIn) about(handle func(*http.Request, object, *stored) any) func(*http.Request, object) any {
	return func(r *http.Request, body object) any {
		switch m := s.find(r.PathValue("id")); {
		case m == nil:
			return invalid("message_id")
		case m.recalled:
			return refusal{230011, "The message is recalled."}
		default:
			return handle(r, body, m)
		}
	}
}

func (s *standIn) get(r *http.Request, _ object, m *stored) any {
	return with(object{"items": []object{m.item(r)}})
}

// add gives a message an id, which says nothing of its order, and puts it under its parent.
func (s *standIn) add(m *stored, inTopic bool) *stored {
	m.id = "om_" + strings.ToLower(rand.Text())
	if m.created == 0 {
		m.created = time.Now().UnixMilli()
		if n := len(s.messages); n > 0 {
			m.created = max(m.created, s.messages[n-1].created+1)
		}
	}
	if parent := s.find(m.parent); parent != nil {
		if inTopic && parent.topic == "" {
			parent.topic = "omt_" + parent.id[3:]
		}
		m.root, m.topic = cmp.Or(parent.root, parent.id), parent.topic
	}
	s.messages = append(s.messages, m)
	return m
}

func (s *standIn) create(r *http.Request, body object) any {
	to, _ := body["receive_id"].(string)
	person, isPerson := strings.CutPrefix(to, "ou_")
	if r.URL.Query().Get("receive_id_type") != map[bool]string{true: "open_id", false: "chat_id"}[isPerson] {
		return refusal{230034, "The receive_id is invalid."}
	}
	if isPerson {
		to = "oc_dm_" + person
	}
	if s.chats[to] == nil {
		return refusal{230002, "The bot can not be outside the group."}
	}
	return s.post(r, body, &stored{chat: to})
}

func (s *standIn) reply(r *http.Request, body object, parent *stored) any {
	if body["reply_in_thread"] == true && s.chats[parent.chat]["no_topics"] == true {
		return refusal{230071, "The group to which the message belongs does not support reply in thread."}
	}
	return s.post(r, body, &stored{chat: parent.chat, parent: parent.id})
}

func (s *standIn) post(r *http.Request, body object, m *stored) any {
	uuid, _ := body["uuid"].(string)
	if earlier := s.uuids[uuid]; earlier != nil && uuid != "" {
		return with(earlier.item(r))
	}
	m.author = bot
	m.kind, _ = body["msg_type"].(string)
	m.content, _ = body["content"].(string)
	if _, err := s.show(m); err != nil || len(uuid) > 50 {
		return invalid(fmt.Sprint(err))
	}
	if m.kind == "post" { // it comes back with no language around it
		var languages map[string]json.RawMessage
		_ = json.Unmarshal([]byte(m.content), &languages)
		m.content = string(languages["en_us"])
	}
	s.uuids[uuid] = s.add(m, body["reply_in_thread"] == true)
	return with(m.item(r))
}

func (s *standIn) patch(_ *http.Request, body object, m *stored) any {
	edited := *m
	edited.content, _ = body["content"].(string)
	switch _, err := s.show(&edited); {
	case m.kind != "interactive" || m.author != bot:
		return invalid("This message is NOT a card.")
	case time.Since(time.UnixMilli(m.created)) > 14*24*time.Hour:
		return refusal{230031, "Message can only be modified within 14 days after sending."}
	case err != nil:
		return refusal{230099, "Failed to create card content, ext=" + err.Error()}
	}
	m.content, m.changed = edited.content, time.Now().UnixMilli()
	return with(object{})
}

func (s *standIn) react(_ *http.Request, body object, m *stored) any {
	if kind, _ := body["reaction_type"].(object); kind["emoji_type"] != "OnIt" {
		return refusal{231001, "reaction type is invalid."}
	}
	m.seen = true
	return with(object{"reaction_id": "r1"})
}

func (s *standIn) download(r *http.Request, _ object, m *stored) any {
	key := r.PathValue("key")
	content, kept := s.files[key]
	if !kept || !strings.Contains(m.content, key) || !strings.HasPrefix(key, r.FormValue("type")+"_") {
		return refusal{234003, "File not in msg."}
	}
	return content
}

func (s *standIn) keep(kind, content string) (key string) {
	key = kind + "_v3_" + rand.Text()
	s.files[key] = content
	return key
}

func (s *standIn) upload(kind, field, value string) func(*http.Request, object) any {
	return func(r *http.Request, _ object) any {
		part, _, err := r.FormFile(kind)
		if err != nil || r.FormValue(field) != value || (kind == "file" && r.FormValue("file_name") == "") {
			return refusal{234001, "Invalid request param."}
		}
		content, _ := io.ReadAll(part)
		if len(content) == 0 {
			return refusal{234010, "File's size can't be 0."}
		}
		return with(object{kind + "_key": s.keep(kind, string(content))})
	}
}
