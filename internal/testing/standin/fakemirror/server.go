// Package fakemirror stands in for a company's package mirror, and for the proxy behind which it lies.
// Both are on loopback. The mirror has a certificate of its own and wants a password, and its name resolves nowhere.
package fakemirror

import (
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// Where the mirror is, and who may read it. FilesHost keeps its wheels, for anyone.
const (
	Host, FilesHost = "mirror.example.com", "files.example.com"
	User, Password  = "ana", "planted-mirror-password"
)

// Elsewhere and Further are public addresses, from the range kept for documentation,
// for which the proxy answers itself.
const Elsewhere, Further = "203.0.113.7", "203.0.113.8"

// Server is the mirror and its proxy.
type Server struct {
	mirror, proxy *httptest.Server
	socks         net.Listener
	files         map[string][]byte

	mu   sync.Mutex
	seen []string
}

// New starts both.
func New() *Server {
	s := &Server{files: packages()}
	s.mirror, s.proxy = httptest.NewTLSServer(http.HandlerFunc(s.serve)), httptest.NewServer(http.HandlerFunc(s.pass))
	s.listenSOCKS()
	return s
}

// Close ends both.
func (s *Server) Close() {
	s.mirror.Close()
	s.proxy.Close()
	_ = s.socks.Close()
}

// Proxy is the value for HTTPS_PROXY.
func (s *Server) Proxy() string { return s.proxy.URL }

// Certificate is the mirror's, in PEM.
func (s *Server) Certificate() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.mirror.Certificate().Raw})
}

// Served counts the requests that were answered, and whose method, host and path hold some text.
func (s *Server) Served(text string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(s.seen), func(request string) bool {
		return !strings.Contains(request, text)
	}))
}

func (s *Server) note(r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen = append(s.seen, r.Method+" "+r.Host+r.URL.Path)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	user, password, _ := r.BasicAuth()
	file, found := s.files[r.Host+r.URL.Path]
	switch known := user == User && password == Password ||
		strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") == Password; {
	case r.Host == Host && !known:
		http.Error(w, "who are you?", http.StatusUnauthorized)
	case r.Host != Host && r.Header.Get("Authorization") != "":
		http.Error(w, "that credential is not for this host", http.StatusBadRequest)
	case r.URL.Path == "/npm/moved":
		http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
	case !found:
		http.NotFound(w, r)
	default:
		s.note(r)
		if r.Host == FilesHost { // pip keeps only what it is told that it may
			w.Header().Set("Cache-Control", "max-age=31536000, immutable")
		}
		_, _ = w.Write(file)
	}
}

// pass dials only the mirror, whatever it is asked for.
func (s *Server) pass(w http.ResponseWriter, r *http.Request) {
	switch host, port, _ := net.SplitHostPort(r.Host); {
	case r.Header.Get("Authorization") != "":
		http.Error(w, "that credential is not for this host", http.StatusBadRequest)
	case r.Method == http.MethodGet && (r.Host == Elsewhere || r.Host == Further):
		s.note(r)
		_, _ = io.WriteString(w, "hello from "+r.Host)
	case r.Method == http.MethodConnect && isOurs(host) && port == "443":
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		s.splice(near)
	default:
		http.Error(w, "no route", http.StatusBadGateway)
	}
}

func isOurs(host string) bool { return host == Host || host == FilesHost }

// splice joins a connection to the mirror.
func (s *Server) splice(near net.Conn) {
	far, err := net.DialTCP("tcp", nil, s.mirror.Listener.Addr().(*net.TCPAddr))
	if err != nil {
		return
	}
	defer far.Close()
	go func() {
		_, _ = io.Copy(far, near)
		_ = far.Close()
	}()
	_, _ = io.Copy(near, far)
}
