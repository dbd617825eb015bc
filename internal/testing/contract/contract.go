// Package contract says what a service must do to stand behind a seam. Each service's tests run its suite,
// against a stand-in or the real server. The suites use the real intake, store and Outbox activity, and no Temporal.
package contract

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/activities"
	"superagent/internal/config"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/testing/teststore"
	"superagent/webhooks"
)

// server is as much of a server as a connector meets.
type server struct {
	*testing.T
	store     *store.Store
	connector webhooks.Connector
	acts      *activities.Activities
	url       string
}

// unhurried drops the Outbox's deadlines, which a busy machine can miss. No Temporal is here to try again.
type unhurried struct{ service.Sender }

func (u unhurried) Send(ctx context.Context, m service.Message) (string, error) {
	return u.Sender.Send(context.WithoutCancel(ctx), m)
}

func (u unhurried) React(ctx context.Context, to service.Address, ref string) error {
	return u.Sender.React(context.WithoutCancel(ctx), to, ref)
}

func start(t *testing.T, cfg config.Server, connect webhooks.Connect) *server {
	db := teststore.Open(t)
	log := slog.New(slog.DiscardHandler)
	in := webhooks.NewIntake(cfg, db, log)
	require.NoError(t, in.Connect(t.Context(), connect))
	s := &server{T: t, store: db, connector: in.Connectors[0]}
	senders := map[string]service.Sender{s.connector.Service.Source: unhurried{s.connector.Sender}}
	s.acts = activities.New(cfg, db, activities.Services{Senders: senders}, log)
	mux := http.NewServeMux()
	for pattern, handler := range s.connector.Routes {
		mux.Handle(pattern, handler)
	}
	web := httptest.NewServer(mux)
	s.url = web.URL
	var loops sync.WaitGroup
	for _, loop := range append(s.connector.Loops, in.RetryHeld) {
		loops.Go(func() { loop(t.Context()) })
	}
	t.Cleanup(func() {
		web.Close()
		loops.Wait()
	})
	return s
}

func (s *server) do(fn func(*store.Tx)) { require.NoError(s, s.store.Do(s.Context(), fn)) }

func (s *server) await(what string, ready func(*store.Tx) bool) {
	require.Eventually(s, func() bool {
		done, err := store.Get(s.Context(), s.store, ready)
		return done && err == nil
	}, time.Minute, 5*time.Millisecond, "gave up waiting for %s", what)
}

// heard waits for the first trigger with some words.
func (s *server) heard(words string) (trigger store.Trigger, thread store.Thread) {
	s.await(words, func(tx *store.Tx) bool {
		found := saying(tx, words)
		if len(found) > 0 {
			trigger = found[len(found)-1]
			thread = tx.Threads.Get(trigger.Thread)
		}
		return len(found) > 0
	})
	return trigger, thread
}

func saying(tx *store.Tx, words string) []store.Trigger {
	return slices.DeleteFunc(tx.Triggers.Page(store.Latest, 100), func(t store.Trigger) bool {
		return !strings.Contains(t.Text, words)
	})
}

// flush does the Outboxes' work.
func (s *server) flush() {
	for {
		waiting, err := store.Get(s.Context(), s.store, func(tx *store.Tx) []store.Post { return tx.Posts.Waiting(1) })
		require.NoError(s, err)
		if len(waiting) == 0 {
			return
		}
		delivered, err := s.acts.SendPost(s.Context(), waiting[0].Thread)
		require.NoError(s, err)
		require.Contains(s, delivered.Outcome, string(store.Sent))
	}
}

// sendTwice sends a post as the Outbox does when it has lost the answer to its first attempt.
func (s *server) sendTwice(thread store.Thread, text string) {
	m := service.Message{
		ID: "post_twice", To: service.Address{Place: thread.Place, Thread: thread.Ref}, Text: text, Created: time.Now(),
	}
	first, err := s.connector.Sender.Send(s.Context(), m)
	require.NoError(s, err)
	m.Doubtful = true
	second, err := s.connector.Sender.Send(s.Context(), m)
	require.NoError(s, err)
	assert.Equal(s, first, second)
}

// refusesStrangers checks that no route takes a request that the service has not vouched for.
func (s *server) refusesStrangers() {
	for pattern := range s.connector.Routes {
		method, path, _ := strings.Cut(pattern, " ")
		answer := httptest.NewRecorder()
		s.connector.Routes[pattern].ServeHTTP(answer,
			httptest.NewRequestWithContext(s.Context(), method, path, strings.NewReader("{}")))
		assert.Equal(s, http.StatusUnauthorized, answer.Code, pattern)
	}
}
