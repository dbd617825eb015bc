// Package fakegithub stands in for GitHub Enterprise Server in tests and demos.
// It serves the REST API and real git repositories, sends signed webhooks,
// refuses what GitHub refuses, and fails on demand.
//
// The methods of Repo are what people and CI do. Each returns once its webhooks
// have been answered, and panics if it is asked for something impossible.
package fakegithub

import (
	"crypto/rsa"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// The agent's credentials and identities.
const (
	// Token is fine-grained, so it cannot read check runs.
	Token         = "github_pat_stand-in"
	WebhookSecret = "stand-in-webhook-secret"
	AppID         = 4242
	// Login is the token's account, and AppLogin the App's.
	Login    = "superagent"
	AppLogin = Login + "[bot]"
)

const apiPath = "/api/v3"

// Server is one GitHub, on which the agent may write to every repository but forks.
type Server struct {
	http *httptest.Server
	// blobs is the other host, which serves logs.
	blobs  *httptest.Server
	dir    string
	done   chan struct{}
	echoes sync.WaitGroup
	appKey func() *rsa.PrivateKey

	mu         sync.Mutex
	repos      map[string]*Repo
	lastID     int64
	tokens     map[string]grant
	tokenLife  time.Duration
	faults     map[Op]func() Fault
	calls      map[Op]int
	unchanged  int
	violations []string
	logs       map[string]string
	uploads    [][]byte
	webhook    string
	form       bool
	// unsent holds the webhooks of the change in hand.
	unsent []hook
}

// New starts a server on loopback, which keeps its repositories in dir.
func New(dir string) *Server {
	s := &Server{
		dir: dir, done: make(chan struct{}), appKey: sync.OnceValue(newKey), repos: map[string]*Repo{}, lastID: 1 << 32,
		tokens: map[string]grant{}, tokenLife: time.Hour,
		faults: map[Op]func() Fault{}, calls: map[Op]int{}, logs: map[string]string{},
	}
	mux := http.NewServeMux()
	for _, r := range routes {
		method, path, _ := strings.Cut(r.pattern, " ")
		mux.HandleFunc(method+" "+apiPath+strings.Replace(path, "~", "/repos/{owner}/{repo}", 1),
			s.faulty(r.op, s.api(r.serve)))
	}
	mux.HandleFunc("GET /{owner}/{repo}/info/refs", s.faulty(GitRefs, s.serveGit))
	mux.HandleFunc("POST /{owner}/{repo}/git-upload-pack", s.faulty(GitFetch, s.serveGit))
	mux.HandleFunc("POST /{owner}/{repo}/git-receive-pack", s.faulty(GitPush, s.serveGit))
	mux.HandleFunc("GET /storage/{id}", s.faulty(GetUpload, s.serveUpload))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.locked(func() { s.violations = append(s.violations, "no such route: "+r.Method+" "+r.URL.Path) })
		notFound.write(w)
	})
	s.http, s.blobs = httptest.NewServer(mux), httptest.NewServer(http.HandlerFunc(s.serveLog))
	return s
}

// URL is the value for github.api_url.
func (s *Server) URL() string { return s.http.URL + apiPath }

// Close stops the server.
func (s *Server) Close() {
	close(s.done)
	s.http.Close()
	s.blobs.Close()
	s.echoes.Wait()
}

// Violations lists the requests that no correct client makes.
func (s *Server) Violations() (list []string) {
	s.locked(func() { list = slices.Clone(s.violations) })
	return list
}

// Unchanged counts the conditional requests that were answered 304.
func (s *Server) Unchanged() (n int) {
	s.locked(func() { n = s.unchanged })
	return n
}

func (s *Server) locked(fn func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fn()
}

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

// now has no fractions, like all of GitHub's times.
func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
