package webhooks

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/testing/testkit"
	"superagent/internal/testing/teststore"
	"superagent/internal/work"
)

// rig is an intake on a clock that the test moves.
type rig struct {
	*testing.T
	*Intake
	now store.Time
}

func newRig(t *testing.T, cfg config.Server, connect Connect) *rig {
	s := teststore.Open(t)
	r := &rig{T: t, Intake: NewIntake(cfg, s, slog.New(slog.DiscardHandler)), now: store.Now()}
	s.Clock = func() store.Time { return r.now }
	require.NoError(t, r.Connect(t.Context(), connect))
	return r
}

func (r *rig) do(fn func(*store.Tx)) { require.NoError(r, r.Store.Do(r.Context(), fn)) }

func (r *rig) triggers() (list []store.Trigger) {
	r.do(func(tx *store.Tx) { list = tx.Triggers.Page(store.Latest, 1000) })
	return list
}

func TestAnEventIsHeldUntilItsSourceAnswers(t *testing.T) {
	down, tries := true, 0
	read := func(_ context.Context, payload []byte) ([]work.Event, error) {
		tries++
		if down {
			return nil, errors.New("no answer")
		}
		return []work.Event{
			{Key: "pager/1", Kind: store.Message, Thread: store.Thread{Source: "pager"}, Text: string(payload)},
		}, nil
	}
	r := newRig(t, config.Server{}, func(*Intake) (Connector, error) {
		return Connector{Service: store.Service{Source: "pager"}, Read: read}, nil
	})
	pass := func(seconds int) {
		for range seconds {
			r.now = r.now.Add(time.Second)
			require.NoError(t, r.retryDue(t.Context(), "pager"))
		}
	}
	require.NoError(t, r.Accept(t.Context(), "pager", []byte("disk full")))
	pass(600)
	assert.Empty(t, r.triggers())
	assert.Less(t, tries, 40, "it backs off")

	down = false
	pass(int(LongestHold / time.Second))
	require.Len(t, r.triggers(), 1)
	assert.Equal(t, "disk full", r.triggers()[0].Text)
	r.do(func(tx *store.Tx) { assert.Zero(t, tx.Backlog().Held) })
}

func TestASourceThatHangsHoldsUpNoOther(t *testing.T) {
	r := newRig(t, config.Server{}, Generic)
	r.Connectors = []Connector{{
		Service: store.Service{Source: "down"},
		Read: func(context.Context, []byte) ([]work.Event, error) {
			<-t.Context().Done() // even past the time for a look-up
			return nil, t.Context().Err()
		},
	}, {
		Service: store.Service{Source: "pager"},
		Read: func(context.Context, []byte) ([]work.Event, error) {
			return []work.Event{{Key: "pager/1", Kind: store.Message, Thread: store.Thread{Source: "pager"}}}, nil
		},
	}}
	r.do(func(tx *store.Tx) {
		tx.Held.Add(store.Held{Source: "down"})
		tx.Held.Add(store.Held{Source: "pager"})
	})
	var loop sync.WaitGroup
	t.Cleanup(loop.Wait)
	loop.Go(func() { r.RetryHeld(t.Context()) })
	require.Eventually(t, func() bool { return len(r.triggers()) == 1 }, time.Minute, 10*time.Millisecond)
}

func TestAnEventThatCannotBeStoredIsNotAcknowledged(t *testing.T) {
	r := newRig(t, config.Server{}, Generic)
	require.NoError(t, r.Store.Close())
	answer := httptest.NewRecorder()
	r.Acknowledge(answer, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", nil), "pager", nil)
	assert.Equal(t, http.StatusServiceUnavailable, answer.Code)
}

func TestOnlyAWebhookIsAcknowledgedBeforeItsTurn(t *testing.T) {
	s, err := store.Open(t.Context(), testkit.Postgres(t), "")
	require.NoError(t, err)
	defer s.Close()
	r := &rig{T: t, Intake: NewIntake(config.Server{}, s, slog.New(slog.DiscardHandler))}
	r.Connectors = []Connector{{
		Service: store.Service{Source: "pager"},
		Read: func(_ context.Context, key []byte) ([]work.Event, error) {
			return []work.Event{{Key: string(key), Kind: store.Message, Thread: store.Thread{Source: "pager"}}}, nil
		},
	}}
	accepted, answer := make(chan error, 1), httptest.NewRecorder()
	r.do(func(tx *store.Tx) { // which has every turn
		go func() { accepted <- r.Accept(t.Context(), "pager", []byte("polled")) }()
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", nil)
		r.Acknowledge(answer, request, "pager", []byte("pushed"))
		assert.Equal(t, http.StatusOK, answer.Code)
		assert.Equal(t, 1, tx.Backlog().Held)
		assert.Empty(t, accepted)
	})
	require.NoError(t, <-accepted)
	require.Eventually(t, func() bool { return len(r.triggers()) == 2 }, time.Minute, 10*time.Millisecond)
}
