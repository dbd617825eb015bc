package discord

import (
	"cmp"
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
	"unicode/utf8"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/assert"

	"superagent/internal/testing/contract"
)

const (
	token = "MTAw.stand-in.token"

	guild, botRole                       = "900000000000000001", "900000000000000002"
	agent, ana, ben, eve                 = "100000000000000001", "100000000000000002", "100000000000000003", "100000000000000004"
	general, room, lobby, anasDM, evesDM = "200000000000000001", "200000000000000002", "200000000000000003", "200000000000000004", "200000000000000005"
	aside                                = "200000000000000006"
)

type object = map[string]any

// standIn is Discord, with one server. It follows the docs of version 10 of the API and of the gateway.
type standIn struct {
	t   *testing.T
	url string

	sync.Mutex
	channels map[string]object
	messages []*posted
	lastID   int64
	nonces   map[string]*posted
	// clicks holds the tokens of those that are not yet acknowledged.
	clicks map[string]string
	// events are those of the session, which lasts while there is no socket.
	session  string
	events   []object
	socket   *websocket.Conn
	sessions int
	// noThreads denies the permission to start one, and limited is the Retry-After of each of the next posts.
	noThreads bool
	limited   []string
	// noIntent is set if the application may not read what messages say.
	noIntent bool
}

type posted struct {
	contract.Message
	channel, replyTo string
	edited           any
	buttons          []button
	previews         bool
}

type button struct {
	Type  int    `json:"type"`
	Style int    `json:"style"`
	Label string `json:"label"`
	Value string `json:"custom_id"`
}

func newStandIn(t *testing.T) *standIn {
	s := &standIn{t: t, nonces: map[string]*posted{}, clicks: map[string]string{}, channels: map[string]object{
		general: {"id": general, "type": 0, "guild_id": guild, "name": "general"},
		room:    {"id": room, "type": 0, "guild_id": guild, "name": "leads"},
		lobby:   {"id": lobby, "type": 0, "guild_id": guild, "name": "lobby"},
		aside:   {"id": aside, "type": 12, "guild_id": guild, "name": "aside", "parent_id": general},
		anasDM:  {"id": anasDM, "type": 1, "recipients": []object{account(ana)}},
		evesDM:  {"id": evesDM, "type": 1, "recipients": []object{account(eve)}},
	}}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(*http.Request) any{
		"GET /users/@me":        func(*http.Request) any { return account(agent) },
		"GET /users/@me/guilds": func(*http.Request) any { return []object{{"id": guild, "name": "Acme"}} },
		"GET /applications/@me": func(*http.Request) any {
			return object{"name": "Agent", "flags": map[bool]int{false: 1 << 19}[s.noIntent]}
		},
		"GET /gateway/bot": func(*http.Request) any {
			return object{"url": s.gatewayURL(), "shards": 1, "session_start_limit": object{"total": 1000, "remaining": 999}}
		},
		"GET /guilds/" + guild + "/roles": func(*http.Request) any {
			return []object{{"id": guild, "name": "@everyone"}, {"id": botRole, "managed": true, "tags": object{"bot_id": agent}}}
		},
		"GET /guilds/" + guild + "/channels":       func(*http.Request) any { return s.ofType(0) },
		"GET /guilds/" + guild + "/threads/active": func(*http.Request) any { return object{"threads": s.ofType(11, 12)} },
		"GET /channels/{channel}":                  func(r *http.Request) any { return s.channels[r.PathValue("channel")] },
		"POST /users/@me/channels":                 s.openDM,
		"GET /channels/{channel}/messages":         s.history,
		"POST /channels/{channel}/messages":        s.write,
		"PATCH /channels/{channel}/messages/{id}":  s.write,
		"GET /channels/{channel}/messages/{id}":    func(r *http.Request) any { return s.shown(s.find(r.PathValue("id"))) },

		"POST /channels/{channel}/messages/{id}/threads":        s.startThread,
		"PUT /channels/{channel}/messages/{id}/reactions/👀/@me": s.react,
		"POST /interactions/{click}/{token}/callback":           s.acknowledge,
	} {
		mux.Handle(strings.Replace(pattern, " ", " /api/v10", 1), s.route(handle))
	}
	mux.HandleFunc("GET /gateway", s.serveGateway)
	mux.HandleFunc("GET /attachments/{id}/{n}", func(w http.ResponseWriter, r *http.Request) {
		s.Lock()
		defer s.Unlock()
		assert.Empty(t, r.Header.Get("Authorization"))
		n, _ := strconv.Atoi(r.PathValue("n"))
		_, _ = io.WriteString(w, s.find(r.PathValue("id")).Files[n].Content)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

type refusal struct {
	status  int
	Code    int    `json:"code"`
	Message string `json:"message"`
	wait    string
}

var invalid = refusal{status: 400, Code: 50035, Message: "Invalid Form Body"}

func (s *standIn) route(handle func(*http.Request) any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.Lock()
		defer s.Unlock()
		var answer any
		switch channel, id := r.PathValue("channel"), r.PathValue("id"); {
		case !strings.HasPrefix(r.UserAgent(), "DiscordBot ("):
			answer = refusal{status: 403, Code: 40333, Message: "internal network error"}
		case r.Header.Get("Authorization") != "Bot "+token && r.PathValue("token") == "":
			answer = refusal{status: 401, Message: "401: Unauthorized"}
		case channel != "" && s.channels[channel] == nil:
			answer = refusal{status: 404, Code: 10003, Message: "Unknown Channel"}
		case id != "" && (s.find(id) == nil || s.find(id).channel != channel):
			answer = refusal{status: 404, Code: 10008, Message: "Unknown Message"}
		default:
			answer = handle(r)
		}
		if answer == nil {
			w.WriteHeader(http.StatusNoContent)
			return
		}
		if no, refused := answer.(refusal); refused {
			w.Header().Set("Retry-After", no.wait)
			w.WriteHeader(no.status)
		}
		_ = json.NewEncoder(w).Encode(answer)
	}
}

func account(id string) object {
	name := map[string]string{agent: "agent", ana: "ana", ben: "ben", eve: "eve"}[id]
	return object{"id": id, "username": name, "discriminator": "0", "global_name": nil, "bot": id == agent}
}

func (s *standIn) ofType(types ...int) (found []object) {
	for _, ch := range s.channels {
		if slices.Contains(types, ch["type"].(int)) {
			found = append(found, ch)
		}
	}
	return found
}

func (s *standIn) find(id string) *posted {
	if i := slices.IndexFunc(s.messages, func(m *posted) bool { return m.Ref == id }); i >= 0 {
		return s.messages[i]
	}
	return nil
}

func (s *standIn) newID() string {
	s.lastID = max(s.lastID+1, (time.Now().UnixMilli()-1420070400000)<<22)
	return fmt.Sprint(s.lastID)
}

func (s *standIn) add(m *posted) {
	m.Ref, m.Place, m.Parent = cmp.Or(m.Ref, s.newID()), m.channel, m.replyTo
	if ch := s.channels[m.channel]; ch["type"] == 11 {
		m.Place, m.Parent = ch["parent_id"].(string), m.channel
	}
	s.channels[m.channel]["last_message_id"] = m.Ref
	s.messages = append(s.messages, m)
	s.dispatch("MESSAGE_CREATE", s.shown(m))
}

var mentioned = regexp.MustCompile(`<@(&?)(\d+)>`)

func (s *standIn) shown(m *posted) object {
	files, users, roles := []object{}, []object{}, []string{}
	for n, f := range m.Files {
		files = append(files, object{
			"id": m.Ref, "filename": f.Name, "content_type": f.MimeType, "size": len(f.Content),
			"url": fmt.Sprintf("%s/attachments/%s/%d?ex=1&hm=2", s.url, m.Ref, n),
		})
	}
	for _, found := range mentioned.FindAllStringSubmatch(m.Text, -1) {
		if found[1] == "" {
			users = append(users, account(found[2]))
		} else {
			roles = append(roles, found[2])
		}
	}
	o := object{
		"id": m.Ref, "channel_id": m.channel, "type": 0, "author": account(m.Author), "content": m.Text,
		"timestamp": idTime(m.Ref), "edited_timestamp": m.edited, "attachments": files, "embeds": []object{},
		"mentions": users, "mention_roles": roles,
	}
	if len(m.buttons) > 0 {
		o["components"] = []object{{"type": 1, "components": m.buttons}}
	}
	if parent := s.find(m.replyTo); parent != nil {
		shown := s.shown(parent)
		delete(shown, "referenced_message")
		o["type"], o["referenced_message"] = 19, shown
		o["message_reference"] = object{"type": 0, "message_id": m.replyTo, "channel_id": m.channel}
	}
	return o
}

func (s *standIn) openDM(r *http.Request) any {
	var body map[string]string
	_ = json.NewDecoder(r.Body).Decode(&body)
	if dm := s.channels[map[string]string{ana: anasDM, eve: evesDM}[body["recipient_id"]]]; dm != nil {
		return dm
	}
	return refusal{status: 400, Code: 50033, Message: "Invalid Recipient(s)"}
}

// history gives the oldest messages after an id, newest first, and without their nonces.
func (s *standIn) history(r *http.Request) any {
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	after, err := strconv.ParseUint(r.FormValue("after"), 10, 64)
	if limit < 1 || limit > 100 || err != nil {
		return invalid
	}
	page := []object{}
	for _, m := range s.messages {
		if id, _ := strconv.ParseUint(m.Ref, 10, 64); m.channel == r.PathValue("channel") && id > after && len(page) < limit {
			page = append(page, s.shown(m))
		}
	}
	slices.Reverse(page)
	return page
}

func (s *standIn) startThread(r *http.Request) any {
	var body struct {
		Name    string
		Minutes int `json:"auto_archive_duration"`
	}
	_ = json.NewDecoder(r.Body).Decode(&body)
	switch channel, id := r.PathValue("channel"), r.PathValue("id"); {
	case s.channels[channel]["type"] != 0:
		return refusal{status: 400, Code: 50024, Message: "Cannot execute action on this channel type"}
	case s.noThreads:
		return refusal{status: 403, Code: 50013, Message: "Missing Permissions"}
	case s.channels[id] != nil:
		return refusal{status: 400, Code: 160004, Message: "A thread has already been created for this message"}
	case body.Name == "" || utf8.RuneCountInString(body.Name) > 100 || !slices.Contains([]int{0, 60, 1440, 4320, 10080}, body.Minutes):
		return invalid
	default:
		return s.thread(channel, id)
	}
}

func (s *standIn) thread(channel, id string) object {
	if s.channels[id] == nil {
		s.channels[id] = object{"id": id, "type": 11, "guild_id": guild, "parent_id": channel, "name": "a thread"}
	}
	return s.channels[id]
}

// write posts a message or edits one.
func (s *standIn) write(r *http.Request) any {
	if len(s.limited) > 0 {
		wait := s.limited[0]
		s.limited = s.limited[1:]
		return refusal{status: 429, Message: "You are being rate limited.", wait: wait}
	}
	var body struct {
		Content, Nonce string
		Flags          int
		Once           bool                      `json:"enforce_nonce"`
		Mentions       *struct{ Parse []string } `json:"allowed_mentions"`
		Reply          *struct {
			ID string `json:"message_id"`
		} `json:"message_reference"`
		Components *[]struct {
			Type       int
			Components []button
		}
	}
	m, source := &posted{channel: r.PathValue("channel"), Message: contract.Message{Author: agent}}, io.Reader(r.Body)
	if file, header, err := r.FormFile("files[0]"); err == nil {
		content, _ := io.ReadAll(file)
		m.Files, source = []contract.File{{Name: header.Filename, Content: string(content)}}, strings.NewReader(r.FormValue("payload_json"))
	}
	if json.NewDecoder(source).Decode(&body) != nil || utf8.RuneCountInString(body.Content) > 2000 ||
		len(body.Nonce) > 25 {
		return invalid
	}
	if strings.TrimSpace(body.Content) == "" && len(m.Files) == 0 {
		return refusal{status: 400, Code: 50006, Message: "Cannot send an empty message"}
	}
	if first := s.nonces[body.Nonce]; first != nil && body.Once {
		return s.shown(first)
	}
	if r.Method == http.MethodPatch {
		m = s.find(r.PathValue("id"))
	}
	if body.Components != nil {
		m.buttons = nil
		for _, row := range *body.Components {
			if row.Type != 1 || len(row.Components) == 0 || len(row.Components) > 5 ||
				slices.ContainsFunc(row.Components, func(b button) bool {
					return b.Type != 2 || b.Style == 0 || b.Label == "" || len(b.Label) > 80 || b.Value == "" || len(b.Value) > 100
				}) {
				return invalid
			}
			m.buttons = append(m.buttons, row.Components...)
		}
	}
	m.Text, m.previews = strings.TrimSpace(body.Content), body.Flags&4 == 0
	m.Pings = (body.Mentions == nil || body.Mentions.Parse == nil || len(body.Mentions.Parse) > 0) && strings.Contains(m.Text, "@")
	if r.Method == http.MethodPatch {
		m.edited = time.Now()
		s.dispatch("MESSAGE_UPDATE", s.shown(m))
		return s.shown(m)
	}
	if body.Reply != nil {
		m.replyTo = body.Reply.ID
	}
	s.nonces[body.Nonce] = m
	s.add(m)
	return s.shown(m)
}

func (s *standIn) acknowledge(r *http.Request) any {
	var body struct{ Type int }
	_ = json.NewDecoder(r.Body).Decode(&body)
	if s.clicks[r.PathValue("click")] != r.PathValue("token") || body.Type != 6 {
		return refusal{status: 404, Code: 10062, Message: "Unknown interaction"}
	}
	delete(s.clicks, r.PathValue("click"))
	return nil
}

func (s *standIn) react(r *http.Request) any {
	s.find(r.PathValue("id")).Seen = true
	return nil
}
