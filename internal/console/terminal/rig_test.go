package terminal

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/console"
	"superagent/internal/console/api"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/testing/teststore"
	"superagent/internal/work"
)

const (
	token   = "secret"
	timeout = 20 * time.Second
	often   = 5 * time.Millisecond
)

// server is the real API and store. The test plays the agents.
type server struct {
	*httptest.Server
	t     *testing.T
	store *store.Store
	// losing makes it act on each request, and then answer 502.
	losing       atomic.Bool
	sends, polls atomic.Int64
}

func newServer(t *testing.T) *server {
	t.Parallel()
	db := teststore.Open(t)
	mux := console.Handler(db, config.Server{HTTP: config.HTTP{Token: token}}, slog.New(slog.DiscardHandler))
	s := &server{t: t, store: db}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/api/v1/messages":
			s.sends.Add(1)
		case "/api/v1/approvals":
			s.polls.Add(1)
		}
		if s.losing.Load() {
			mux.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) client() *api.Client { return api.NewClient(s.URL, token) }

func (s *server) write(fn func(*store.Tx)) {
	s.t.Helper()
	require.NoError(s.t, s.store.Write(s.t.Context(), func(tx *store.Tx) error { fn(tx); return nil }))
}

// messages waits for there to be exactly n, and returns them oldest first.
func (s *server) messages(n int) (got []api.Trigger) {
	s.t.Helper()
	require.Eventually(s.t, func() bool {
		got, _ = s.client().Triggers(s.t.Context())
		return len(got) == n
	}, timeout, often)
	slices.Reverse(got)
	return got
}

// awaitPolls returns once the chat has acted on a whole poll that began after the call.
func (s *server) awaitPolls() {
	s.t.Helper()
	target := s.polls.Load() + 3
	require.Eventually(s.t, func() bool { return s.polls.Load() >= target }, timeout, often)
}

// thread starts one as another client would.
func (s *server) thread() string {
	accepted, err := s.client().Send(s.t.Context(), api.NewMessage{Text: "from elsewhere"})
	require.NoError(s.t, err)
	return accepted.Thread
}

func (s *server) reply(thread, text string) {
	s.write(func(tx *store.Tx) {
		require.NoError(s.t, work.Reply(tx, tx.Agents.RouterOf(tx.Threads.Get(thread)), thread, "", "", text, nil))
	})
}

func (s *server) task(thread string) (task store.Task) {
	s.write(func(tx *store.Tx) {
		task = tx.Tasks.Add(store.Task{
			Title: "Tidy up", Askers: []string{thread}, People: []string{machine.Operator}, Machine: machine.Local,
		})
	})
	return task
}

// ask opens an approval and returns its id.
func (s *server) ask(task store.Task, action string) (id string) {
	s.write(func(tx *store.Tx) {
		call := store.Call{
			ID: store.NewID("call"), Agent: task.ID, Tool: "shell", Machine: machine.Local, State: store.Starting,
		}
		tx.Calls.Add(call)
		question := &machine.Question{Reason: "it is not on the list", Action: action}
		require.NoError(s.t,
			work.Update(tx, nil, machine.Local, call.ID, machine.Update{State: machine.Asking, Question: question}))
		all := tx.Approvals.Of(task.ID)
		id = all[len(all)-1].ID
	})
	return id
}

func (s *server) decision(id string) store.Decision {
	var a store.Approval
	s.write(func(tx *store.Tx) { a, _ = tx.Approvals.Find(id) })
	return a.State
}

// user is at the other end of a chat's pipes.
type user struct {
	t    *testing.T
	in   *os.File
	done chan error
	mu   sync.Mutex
	out  strings.Builder
}

// chat starts one, with some input already waiting.
func (s *server) chat(waiting string) *user {
	r, w, err := os.Pipe()
	require.NoError(s.t, err)
	u := &user{t: s.t, in: w, done: make(chan error, 1)}
	u.send(waiting)
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	running.Go(func() { u.done <- Run(ctx, s.client(), r, u) })
	s.t.Cleanup(func() { cancel(); running.Wait(); w.Close(); r.Close() })
	return u
}

func (u *user) Write(p []byte) (int, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.out.Write(p)
}

func (u *user) output() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.out.String()
}

func (u *user) send(text string) {
	_, err := u.in.WriteString(text)
	require.NoError(u.t, err)
}

func (u *user) sees(text string) {
	u.t.Helper()
	require.EventuallyWithT(u.t, func(t *assert.CollectT) { assert.Contains(t, u.output(), text) }, timeout, often)
}

// exit ends the input and waits for Run.
func (u *user) exit() error {
	u.t.Helper()
	u.in.Close()
	select {
	case err := <-u.done:
		return err
	case <-time.After(timeout):
		require.FailNow(u.t, "the chat did not exit", u.output())
		return nil
	}
}
