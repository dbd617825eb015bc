// Package fakeslack stands in for Slack in tests and demos. It serves the Web
// API and Socket Mode, sends signed events, refuses what Slack refuses, and
// fails on demand.
package fakeslack

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// The app's credentials and identity.
const (
	BotToken      = "xoxb-stand-in"
	AppToken      = "xapp-stand-in"
	SigningSecret = "stand-in-signing-secret"
	Team          = "T00FAKE00AA"
	BotUser       = "U00FAKEBOT01"
	BotID         = "B00FAKEBOT01"
)

// Message is a message in the workspace.
type Message struct {
	Type        string          `json:"type"`
	Channel     string          `json:"channel"`
	TS          string          `json:"ts"`
	ThreadTS    string          `json:"thread_ts,omitempty"`
	User        string          `json:"user,omitempty"`
	BotID       string          `json:"bot_id,omitempty"`
	Text        string          `json:"text"`
	Files       []File          `json:"files,omitempty"`
	Blocks      json.RawMessage `json:"blocks,omitempty"`
	Attachments json.RawMessage `json:"attachments,omitempty"`
	Metadata    json.RawMessage `json:"metadata,omitempty"`
	Edited      *Edit           `json:"edited,omitempty"`
	Latest      string          `json:"latest_reply,omitempty"`

	Reactions []string  `json:"-"`
	At        time.Time `json:"-"`
}

// Edit says when a message was changed.
type Edit struct {
	TS string `json:"ts"`
}

// File is a shared or uploaded file.
type File struct {
	ID       string `json:"id"`
	Name     string `json:"name,omitempty"`
	MimeType string `json:"mimetype,omitempty"`
	URL      string `json:"url_private,omitempty"`
	Size     int    `json:"size,omitempty"`
	Mode     string `json:"mode,omitempty"`
	Access   string `json:"file_access,omitempty"`
	Content  string `json:"-"`
}

// User is an account. Any that was not set is a full member of Team.
type User struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Team  string `json:"team_id"`
	Bot   bool   `json:"is_bot"`
	Guest bool   `json:"is_restricted"`
	Zone  string `json:"tz"`
	// Deactivated accounts stay listed.
	Deactivated bool `json:"deleted"`
}

// Fault is how a call fails. The zero Fault is success.
type Fault struct {
	// Status is an HTTP status, and Error one of Slack's codes inside a 200.
	Status int
	Error  string
	// Lost carries the call out, and then cuts the connection. Hang never answers instead.
	Lost, Hang bool
}

// Server is one workspace with the app installed.
type Server struct {
	scopes atomic.Pointer[string]
	http   *httptest.Server
	done   chan struct{}

	mu        sync.Mutex
	messages  []*Message
	files     map[string]*File
	users     map[string]User
	shared    map[string]bool
	converted map[string]bool
	faults    map[string]func() Fault
	calls     map[string]int
	lastTS    int64
	webhook   string
	sockets   []*socket
}

// New starts a server on loopback.
func New() *Server {
	s := &Server{
		done: make(chan struct{}), files: map[string]*File{}, users: map[string]User{},
		faults: map[string]func() Fault{}, calls: map[string]int{},
		shared: map[string]bool{}, converted: map[string]bool{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/api/{method}", s.serveAPI)
	mux.HandleFunc("GET /files/{id}", s.serveFile)
	mux.HandleFunc("POST /upload/{id}", s.serveUpload)
	mux.HandleFunc("GET /socket", s.serveSocket)
	s.http = httptest.NewServer(mux)
	return s
}

// URL is the value for slack.api_url.
func (s *Server) URL() string { return s.http.URL + "/api/" }

// Close stops the server.
func (s *Server) Close() {
	close(s.done)
	s.CutSocket()
	s.http.Close()
}

// SetUser describes an account.
func (s *Server) SetUser(u User) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users[u.ID] = u
}

// Fail has fault decide each call of a method. It must not call the server.
func (s *Server) Fail(method string, fault func() Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[method] = fault
}

// FailNext fails the next calls of a method, one with each fault.
func (s *Server) FailNext(method string, faults ...Fault) {
	s.Fail(method, func() (next Fault) {
		if len(faults) > 0 {
			next, faults = faults[0], faults[1:]
		}
		return next
	})
}

// Calls counts the calls of a method.
func (s *Server) Calls(method string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[method]
}

// Messages returns the messages that keep accepts, oldest first.
func (s *Server) Messages(keep func(Message) bool) (list []Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.messages {
		if keep(*m) {
			list = append(list, *m)
		}
	}
	return list
}

// Replies returns what the app said in the thread that parent began.
func (s *Server) Replies(parent Message) []Message {
	return s.Messages(func(m Message) bool { return m.BotID == BotID && m.ThreadTS == parent.TS })
}

// Add puts a message in the workspace without telling the app.
func (s *Server) Add(m Message) Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.add(m)
}

func (s *Server) add(m Message) Message {
	m.Type, m.At = "message", time.Now()
	if m.TS == "" {
		m.TS = s.nextTS()
	}
	m.Files = slices.Clone(m.Files)
	for i, f := range m.Files {
		if f.ID == "" {
			m.Files[i] = *s.addFile(f)
		}
	}
	if parent := s.find(m.Channel, m.ThreadTS); parent != nil {
		parent.Latest = m.TS
	}
	stored := m
	s.messages = append(s.messages, &stored)
	return m
}

func (s *Server) addFile(f File) *File {
	f.ID = "F" + strings.ReplaceAll(s.nextTS(), ".", "")
	f.URL, f.Size = s.http.URL+"/files/"+f.ID, max(f.Size, len(f.Content))
	s.files[f.ID] = &f
	return &f
}

func (s *Server) nextTS() string {
	s.lastTS = max(s.lastTS+1, time.Now().UnixMicro())
	return fmt.Sprintf("%d.%06d", s.lastTS/1e6, s.lastTS%1e6)
}

func (s *Server) find(channel, ts string) *Message {
	for _, m := range slices.Backward(s.messages) {
		if m.TS == ts && m.Channel == channel {
			return m
		}
	}
	return nil
}
