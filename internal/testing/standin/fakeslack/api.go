package fakeslack

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// pageSize is the smallest that Slack serves to any kind of app.
const pageSize = 15

// object is JSON that is only ever written.
type object = map[string]any

func refuse(code string) object { return object{"ok": false, "error": code} }

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm()
	if scopes := s.scopes.Load(); scopes != nil {
		w.Header().Set("X-OAuth-Scopes", *scopes)
	}
	fault, answer := s.call(r.PathValue("method"), r)
	switch {
	case fault.Lost:
		panic(http.ErrAbortHandler)
	case fault.Hang:
		select {
		case <-r.Context().Done():
		case <-s.done:
		}
	case fault.Status != 0:
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(fault.Status)
	default:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer)
	}
}

func (s *Server) call(method string, r *http.Request) (fault Fault, answer object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[method]++
	if decide := s.faults[method]; decide != nil {
		fault = decide()
		if fault.Status != 0 || fault.Error != "" {
			return fault, refuse(fault.Error)
		}
	}
	token := BotToken
	if method == "apps.connections.open" {
		token = AppToken
	}
	if cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.PostFormValue("token")) != token {
		return fault, refuse("invalid_auth")
	}
	answer = s.answer(method, r)
	if answer["ok"] == nil {
		answer["ok"] = true
	}
	return fault, answer
}

func (s *Server) answer(method string, r *http.Request) object {
	switch method {
	case "auth.test":
		return object{"team_id": Team, "user_id": BotUser, "bot_id": BotID}
	case "users.info":
		id := r.FormValue("user")
		u := s.users[id]
		u.ID, u.Name, u.Team = id, cmp.Or(u.Name, strings.ToLower(id)), cmp.Or(u.Team, Team)
		return object{"user": u}
	case "apps.connections.open":
		return object{"url": "ws" + strings.TrimPrefix(s.http.URL, "http") + "/socket"}
	case "chat.postMessage":
		return s.postMessage(r)
	case "chat.update":
		return s.update(r)
	case "conversations.open":
		return object{"channel": object{"id": DM(r.FormValue("users"))}}
	case "conversations.list":
		return s.channels()
	case "conversations.info":
		return s.info(r.FormValue("channel"))
	case "conversations.history":
		return s.history(r)
	case "reactions.add":
		return s.react(r)
	case "conversations.replies":
		return s.replies(r)
	case "files.info":
		return s.fileInfo(r.FormValue("file"))
	case "files.getUploadURLExternal":
		f := s.addFile(File{Name: r.FormValue("filename")})
		return object{"file_id": f.ID, "upload_url": s.http.URL + "/upload/" + f.ID}
	case "files.completeUploadExternal":
		return s.share(r)
	}
	return refuse("unknown_method")
}

func (s *Server) postMessage(r *http.Request) object {
	m := Message{
		Channel: r.FormValue("channel"), ThreadTS: r.FormValue("thread_ts"),
		Text: r.FormValue("text"), User: BotUser, BotID: BotID,
	}
	if strings.HasPrefix(m.Channel, "U") {
		m.Channel = DM(m.Channel)
	}
	var metadata struct {
		Type string `json:"event_type"`
	}
	raw := []byte(r.FormValue("metadata"))
	if json.Unmarshal(raw, &metadata) == nil && !strings.Contains(metadata.Type, ".") {
		m.Metadata = raw
	}
	if blocks := r.FormValue("blocks"); blocks != "" {
		m.Blocks = []byte(blocks)
	}
	switch {
	case m.Channel == "":
		return refuse("channel_not_found")
	case m.Text == "":
		return refuse("no_text")
	case r.FormValue("markdown_text") != "":
		return refuse("markdown_text_conflict")
	case len(m.Blocks) > 13_000:
		return refuse("msg_blocks_too_long")
	case !validBlocks(m.Blocks):
		return refuse("invalid_blocks")
	case utf8.RuneCountInString(m.Text) > 40_000:
		m.Text = string([]rune(m.Text)[:40_000])
	}
	m = s.add(m)
	go s.echo(m)
	return object{"channel": m.Channel, "ts": m.TS, "message": m}
}

func (s *Server) react(r *http.Request) object {
	m := s.find(r.FormValue("channel"), r.FormValue("timestamp"))
	switch {
	case m == nil:
		return refuse("message_not_found")
	case slices.Contains(m.Reactions, r.FormValue("name")):
		return refuse("already_reacted")
	}
	m.Reactions = append(m.Reactions, r.FormValue("name"))
	return object{}
}

func (s *Server) replies(r *http.Request) object {
	ts := r.FormValue("ts")
	list := s.list(r, func(m *Message) bool { return m.TS == ts || (m.ThreadTS == ts && m.TS > r.FormValue("oldest")) })
	if len(list) == 0 {
		return refuse("thread_not_found")
	}
	return page(r, list)
}

func (s *Server) list(r *http.Request, keep func(*Message) bool) (list []Message) {
	withMetadata, _ := strconv.ParseBool(r.FormValue("include_all_metadata"))
	for _, m := range s.messages {
		if m.Channel == r.FormValue("channel") && keep(m) {
			list = append(list, *m)
			if !withMetadata {
				list[len(list)-1].Metadata = nil
			}
		}
	}
	return list
}

func page(r *http.Request, list []Message) object {
	start, _ := strconv.Atoi(r.FormValue("cursor"))
	end, next := min(start+pageSize, len(list)), ""
	if end < len(list) {
		next = strconv.Itoa(end)
	}
	return object{"messages": list[start:end], "has_more": next != "", "response_metadata": object{"next_cursor": next}}
}

func (s *Server) share(r *http.Request) object {
	var files []File
	if json.Unmarshal([]byte(r.FormValue("files")), &files) != nil || len(files) != 1 || s.files[files[0].ID] == nil {
		return refuse("file_not_found")
	}
	files[0] = *s.files[files[0].ID]
	s.add(Message{
		Channel: r.FormValue("channel_id"), ThreadTS: r.FormValue("thread_ts"),
		User: BotUser, BotID: BotID, Files: files,
	})
	return object{"files": files}
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	content := r.FormValue("content")
	if part, _, err := r.FormFile("file"); err == nil {
		read, _ := io.ReadAll(part)
		content = string(read)
	}
	s.withFile(w, r, func(f *File) { f.Content, f.Size = content, len(content) })
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Bearer "+BotToken {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	s.withFile(w, r, func(f *File) { _, _ = io.WriteString(w, f.Content) })
}

func (s *Server) withFile(w http.ResponseWriter, r *http.Request, fn func(*File)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f := s.files[r.PathValue("id")]; f != nil {
		fn(f)
	} else {
		http.NotFound(w, r)
	}
}
