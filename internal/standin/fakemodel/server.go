// Package fakemodel stands in for a model service that speaks OpenAI's chat
// completions and Responses protocols. A script supplies the answers; the
// server refuses what real services refuse.
package fakemodel

import (
	"context"
	"hash/maphash"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"
)

const (
	maxRequestBytes = 32 << 20
	bytesPerToken   = 4
)

// Vendor selects the extra habits and demands of one provider.
type Vendor int

// The vendors that the server can imitate.
const (
	// OpenAI, the default, refuses the fields of other vendors. It alone serves Responses.
	OpenAI Vendor = iota
	// DeepSeek sends reasoning_content and wants it back on every assistant message. It refuses images.
	DeepSeek
	// Gemini signs the first call of a batch, wants the signature back, and sends empty call ids.
	Gemini
	// Mistral wants call ids of nine letters and digits, and no user message straight after a tool's.
	Mistral
)

// Server is a model service on loopback.
type Server struct {
	// URL is the base URL, ending in /v1.
	URL string

	http *httptest.Server
	stop context.CancelFunc
	seed maphash.Seed

	mu         sync.Mutex
	script     Script
	key        string
	vendor     Vendor
	requests   []Request
	violations []string
	prefixes   map[uint64]bool
	// texts keeps one copy of each text, since every request repeats its history.
	texts map[string]string
}

// New starts a server that answers with script.
func New(script Script) *Server {
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{script: script, stop: stop, seed: maphash.MakeSeed(), prefixes: map[uint64]bool{}, texts: map[string]string{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) { s.complete(w, r, readChat) })
	mux.HandleFunc("POST /v1/responses", func(w http.ResponseWriter, r *http.Request) { s.complete(w, r, readResponses) })
	s.http = httptest.NewUnstartedServer(mux)
	s.http.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	s.http.Start()
	s.URL = s.http.URL + "/v1"
	return s
}

// Close ends the context of running scripts and waits for them.
func (s *Server) Close() {
	s.stop()
	s.http.Close()
}

// SetScript replaces the script for later requests.
func (s *Server) SetScript(script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// SetKey makes the server demand this bearer key. An empty key admits everyone.
func (s *Server) SetKey(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.key = key
}

// SetVendor makes the server imitate v.
func (s *Server) SetVendor(v Vendor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.vendor = v
}

// Requests lists the requests that reached the script, answered or not, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Violations lists why requests were refused for breaking the protocol.
func (s *Server) Violations() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.violations)
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request, read func([]byte, Vendor) (*wireRequest, error)) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		writeFailure(w, failure(http.StatusRequestEntityTooLarge, "invalid_request_error", "request_too_large", err.Error()).Fail)
		return
	}
	s.mu.Lock()
	script, key, vendor := s.script, s.key, s.vendor
	s.mu.Unlock()
	if key != "" && r.Header.Get("Authorization") != "Bearer "+key {
		writeFailure(w, WrongKey().Fail)
		return
	}

	in, err := read(body, vendor)
	if err != nil {
		s.mu.Lock()
		s.violations = append(s.violations, err.Error())
		s.mu.Unlock()
		writeFailure(w, failure(http.StatusBadRequest, "invalid_request_error", "invalid_request_error", err.Error()).Fail)
		return
	}

	out := reply{vendor: vendor, request: in}
	out.prompt, out.cached = s.countTokens(in)
	var req Request
	req, out.serial = s.record(in, len(body))
	out.Response = script(r.Context(), req)
	if r.Context().Err() != nil {
		panic(http.ErrAbortHandler)
	}
	out.write(w)
}

// record keeps the request and returns it with its serial number.
func (s *Server) record(in *wireRequest, size int) (Request, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	req := Request{Model: in.Model, Bytes: size, At: time.Now()}
	for _, t := range in.Tools {
		req.Tools = append(req.Tools, s.intern(t.Function.Name))
	}
	for _, m := range in.Messages {
		if m.Role == "system" || m.Role == "developer" {
			req.System = s.intern(req.System + m.text())
			continue
		}
		msg := Message{Role: s.intern(m.Role), Text: s.intern(m.text()), CallID: s.intern(m.CallID)}
		if m.Content != nil {
			msg.Images = m.Content.Images
		}
		for _, c := range m.Calls {
			msg.Calls = append(msg.Calls, Call{ID: s.intern(c.ID), Name: s.intern(c.Function.Name), Args: s.intern(c.Function.Arguments)})
		}
		req.Messages = append(req.Messages, msg)
	}
	s.requests = append(s.requests, req)
	return req, len(s.requests)
}

func (s *Server) intern(text string) string {
	if kept, ok := s.texts[text]; ok {
		return kept
	}
	s.texts[text] = text
	return text
}

// countTokens counts as cached the tools and whole messages with which an
// earlier request to the same model began.
func (s *Server) countTokens(in *wireRequest) (prompt, cached int) {
	parts := []string{in.Model + encode(in.Tools)}
	for _, m := range in.Messages {
		parts = append(parts, encode(m))
	}
	var prefix maphash.Hash
	prefix.SetSeed(s.seed)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, part := range parts {
		_, _ = prefix.WriteString(part)
		prompt += len(part) / bytesPerToken
		if s.prefixes[prefix.Sum64()] {
			cached = prompt
		}
		s.prefixes[prefix.Sum64()] = true
	}
	return prompt, cached
}
