package activities

import (
	"bytes"
	"context"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/a2aproject/a2a-go/v2/a2asrv/taskstore"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/service"
	"superagent/internal/service/peers"
	"superagent/internal/store"
	"superagent/internal/testing/teststore"
	"superagent/internal/work"
	"superagent/webhooks"
)

// forgetful is a peer on the SDK's own server, which does not deduplicate. It asks one question, and then is done.
// Every answer to a message is lost on the way back.
type forgetful struct {
	sends, cancels atomic.Int32
	// drops is how many messages are lost on the way there.
	drops    atomic.Int32
	unlisted bool
}

func (*forgetful) Execute(_ context.Context, c *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		say := func(state a2a.TaskState, text string) {
			yield(a2a.NewStatusUpdateEvent(c, state, a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart(text))), nil)
		}
		if c.StoredTask != nil {
			say(a2a.TaskStateCompleted, "On Friday.")
		} else if yield(a2a.NewSubmittedTask(c, c.Message), nil) {
			say(a2a.TaskStateInputRequired, "Which one?")
		}
	}
}

func (p *forgetful) Cancel(_ context.Context, c *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	p.cancels.Add(1)
	return func(yield func(a2a.Event, error) bool) {
		yield(a2a.NewStatusUpdateEvent(c, a2a.TaskStateCanceled, nil), nil)
	}
}

func (p *forgetful) serve(t *testing.T) service.Peer {
	tasks := taskstore.NewInMemory(&taskstore.InMemoryStoreConfig{
		Authenticator: func(context.Context) (string, error) { return "us", nil },
	})
	rpc, mux := a2asrv.NewJSONRPCHandler(a2asrv.NewHandler(p, a2asrv.WithTaskStore(tasks))), http.NewServeMux()
	mux.Handle(a2asrv.WellKnownAgentCardPath, a2asrv.NewStaticAgentCardHandler(&a2a.AgentCard{
		SupportedInterfaces: []*a2a.AgentInterface{a2a.NewAgentInterface("/rpc", a2a.TransportProtocolJSONRPC)},
	}))
	mux.HandleFunc("/rpc", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if p.unlisted {
			body = bytes.ReplaceAll(body, []byte("ListTasks"), []byte("Unknown"))
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		if !bytes.Contains(body, []byte("SendMessage")) {
			rpc.ServeHTTP(w, r)
			return
		}
		if p.drops.Add(-1) < 0 {
			p.sends.Add(1)
			rpc.ServeHTTP(httptest.NewRecorder(), r)
		}
		w.WriteHeader(http.StatusBadGateway)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	c, err := peers.Connect(&webhooks.Intake{
		Config: config.Server{A2A: config.A2A{Peers: []config.Peer{{Name: "team", URL: server.URL}}}},
	})
	require.NoError(t, err)
	return c.Peers["team"]
}

// sending returns attempts at a brief that may cross.
func sending(t *testing.T, p *forgetful) *following {
	db := teststore.Open(t)
	f := &following{store: db, peer: p.serve(t)}
	require.NoError(t, db.Do(t.Context(), func(tx *store.Tx) {
		task := tx.Tasks.Add(store.Task{Askers: []string{tx.Threads.Add(store.Thread{Source: store.API}).ID}})
		f.h = tx.Handoffs.Add(store.Handoff{Task: task.ID, Peer: "team", State: store.Sending, Messages: 1, Text: "Out?"})
	}))
	return f
}

// until makes attempts, with no wait for a claim, until the hand-off is in a state. It returns the task's last mail.
func (f *following) until(t *testing.T, state store.HandoffState) (heard string) {
	require.Eventually(t, func() bool {
		failure := f.move(t.Context())
		assert.NoError(t, f.record(t.Context(), func(tx *store.Tx) {
			if failure != nil {
				work.PeerFailed(tx, f.h, failure)
			}
			f.h = tx.Handoffs.Get(f.h.ID)
			for _, m := range tx.Mail.Unread(f.h.Task, 10) {
				words, _ := tx.Triggers.Find(m.Object)
				heard = m.Note + words.Text
			}
		}))
		return f.h.State == state
	}, time.Minute, 10*time.Millisecond)
	return heard
}

func TestAMessageIsLookedForBeforeItIsSentAgain(t *testing.T) {
	p := &forgetful{}
	f := sending(t, p)
	p.drops.Store(1)
	assert.Contains(t, f.until(t, store.Asked), "Which one?")
	assert.EqualValues(t, 1, p.sends.Load())

	f.h.State, f.h.Messages, f.h.Attempts, f.h.Text = store.Sending, 2, 0, "The shop"
	require.NoError(t, f.record(t.Context(), func(tx *store.Tx) { tx.Handoffs.Save(f.h) }))
	p.drops.Store(1)
	assert.Contains(t, f.until(t, store.Over), "On Friday.")
	assert.EqualValues(t, 2, p.sends.Load())
}

func TestADoubtfulBriefIsNotRepeatedToAPeerThatCannotSay(t *testing.T) {
	p := &forgetful{unlisted: true}
	assert.Contains(t, sending(t, p).until(t, store.Over), "may have arrived")
	assert.EqualValues(t, 1, p.sends.Load())
}

func TestABriefThatKeepsFailingIsGivenUpOn(t *testing.T) {
	p := &forgetful{}
	p.drops.Store(100)
	sending(t, p).until(t, store.Over)
	assert.EqualValues(t, 95, p.drops.Load())
}

func TestWorkWhoseIDNeverCameBackIsFoundAndCancelled(t *testing.T) {
	p := &forgetful{}
	f := sending(t, p)
	require.Error(t, f.move(t.Context()))
	require.NoError(t, f.record(t.Context(), func(tx *store.Tx) {
		work.Cancel(tx, tx.Tasks.Get(f.h.Task), "")
		f.h = tx.Handoffs.Get(f.h.ID)
	}))
	f.until(t, store.Over)
	assert.EqualValues(t, 1, p.cancels.Load())
}
