// Package fakemodel stands in for a model service that speaks OpenAI's chat
// completions and Responses protocols, and Anthropic's. A script supplies the
// answers; the server refuses what real services refuse.
package fakemodel

import (
	"context"
	"hash/maphash"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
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
	// OpenAI, the default, refuses the fields of other vendors. Only it and Azure serve Responses.
	OpenAI Vendor = iota
	// DeepSeek sends reasoning_content and wants it back on every assistant message.
	// Only deepseek-flash takes images.
	DeepSeek
	// Gemini signs the first call of a batch, wants the signature back, and sends empty call ids.
	Gemini
	// Mistral wants call ids of nine letters and digits, and no user message straight after a tool's.
	Mistral
	// VLLM sends its reasoning in the field reasoning, as Ollama does.
	VLLM
	// Azure is OpenAI under /openai, where the dated APIs want api-version and the header api-key.
	Azure
	// Anthropic serves only its own protocol. It caches what is marked, and binds thinking to all that came before.
	Anthropic
)

// reader checks a request in one protocol.
type reader func(body []byte, v Vendor) (*wireRequest, error)

var routes = map[string]reader{
	"/v1/chat/completions": readChat,
	"/v1/responses":        readResponses,
	"/v1/messages":         readAnthropic,

	"/openai/v1/chat/completions":                 readChat,
	"/openai/deployments/{name}/chat/completions": readChat,
	"/openai/v1/responses":                        readResponses,
	"/openai/responses":                           readResponses,
}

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
	marked     map[string]bool
	// texts keeps one copy of each text, since every request repeats its history.
	texts map[string]string
}

// New starts a server that answers with script.
func New(script Script) *Server {
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{
		script: script, stop: stop, seed: maphash.MakeSeed(),
		prefixes: map[uint64]bool{}, marked: map[string]bool{}, texts: map[string]string{},
	}
	mux := http.NewServeMux()
	for path, read := range routes {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) { s.complete(w, r, read) })
	}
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

// SetKey makes the server demand this key. An empty key admits everyone.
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

func (s *Server) complete(w http.ResponseWriter, r *http.Request, read reader) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		writeFailure(w,
			failure(http.StatusRequestEntityTooLarge, "invalid_request_error", "request_too_large", err.Error()).Fail)
		return
	}
	s.mu.Lock()
	script, key, vendor := s.script, s.key, s.vendor
	s.mu.Unlock()
	if refusal := turnAway(r, vendor, key); refusal != nil {
		writeFailure(w, refusal)
		return
	}

	in, err := read(body, vendor)
	if err != nil {
		s.mu.Lock()
		s.violations = append(s.violations, err.Error())
		s.mu.Unlock()
		writeFailure(w, invalid(vendor, err))
		return
	}

	out := reply{vendor: vendor, request: in, usage: s.countTokens(in)}
	var req Request
	req, out.serial = s.record(in, len(body))
	out.Response = script(r.Context(), req)
	if r.Context().Err() != nil {
		panic(http.ErrAbortHandler)
	}
	if out.Endless != "" {
		out.writeEndless(r.Context(), w)
		return
	}
	out.write(w)
}

// record keeps the request and returns it with its serial number.
func (s *Server) record(in *wireRequest, size int) (Request, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	req := Request{Model: in.Model, CacheKey: in.CacheKey, Bytes: size, At: time.Now()}
	for _, t := range in.Tools {
		req.Tools = append(req.Tools, s.intern(t.Function.Name))
	}
	for _, m := range in.Messages {
		if m.Role == "system" || m.Role == "developer" {
			req.System = s.intern(req.System + m.text())
			continue
		}
		msg := Message{Role: s.intern(m.Role), Text: s.intern(m.text()), CallID: s.intern(m.CallID)}
		msg.Reasoned = m.Thought != nil
		if m.Content != nil {
			msg.Images = m.Content.Images
		}
		for _, c := range m.Calls {
			msg.Calls = append(msg.Calls, Call{
				ID: s.intern(c.ID), Name: s.intern(c.Function.Name), Args: s.intern(c.Function.Arguments),
			})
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

// usage counts a prompt's tokens, and those of them that were read from the cache or written to it.
type usage struct{ prompt, cached, written int }

// billsWrites names OpenAI's models that report cache writes.
var billsWrites = regexp.MustCompile(`^gpt-(5\.[6-9]|[6-9])`)

// countTokens counts as cached the tools and whole messages with which an
// earlier request to the same model began.
func (s *Server) countTokens(in *wireRequest) (used usage) {
	if in.prefixes != nil {
		return s.countMarkedTokens(in.prefixes)
	}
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
		used.prompt += len(part) / bytesPerToken
		if s.prefixes[prefix.Sum64()] {
			used.cached = used.prompt
		}
		s.prefixes[prefix.Sum64()] = true
	}
	if billsWrites.MatchString(in.Model) {
		used.written = used.prompt - used.cached
	}
	return used
}
