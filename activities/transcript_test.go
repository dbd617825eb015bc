package activities

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/llm"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/temporal/wire"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/teststore"
	"superagent/internal/work"
)

// ramble is a random life of some agents, whose steps are the real ones against a strict model server.
type ramble struct {
	*testing.T
	*Activities
	random *rand.Rand
	heard  int
	// late holds attempts that were frozen earlier, and answer after whatever has happened since.
	late []transcript
	cuts int
}

func TestEveryCallKeepsItsResultWhereverATranscriptIsCut(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			s := teststore.Open(t)
			r := &ramble{T: t, random: rand.New(rand.NewPCG(seed, 0))}
			server := fakemodel.New(r.answer)
			defer server.Close()
			model := config.Model{BaseURL: server.URL, Name: "random", ContextTokens: 3000}
			r.Activities = New(config.Server{Models: config.Models{Router: model, Task: model}}, s, Services{},
				slog.New(slog.DiscardHandler))
			for range 150 {
				r.move()
			}
			require.Empty(t, server.Violations())
			require.Greater(t, r.cuts, 100, "the walk is long enough to mean something")
		})
	}
}

func oneOf[T any](r *ramble, from ...T) T { return from[r.random.IntN(len(from))] }

func (r *ramble) do(fn func(*store.Tx)) { require.NoError(r, r.store.Do(r.Context(), fn)) }

func (r *ramble) answer(_ context.Context, request fakemodel.Request) (response fakemodel.Response) {
	switch r.random.IntN(20) {
	case 0:
		return fakemodel.TooLong()
	case 1:
		return fakemodel.ContentRefused()
	case 2:
		response.Cut = true
	}
	response.Text = oneOf(r, "", "Thinking.")
	for range r.random.IntN(4) * min(len(request.Tools), 1) {
		call := oneOf(r,
			fakemodel.Use("run", machine.RunArgs{Command: fmt.Sprint("echo ", r.random.Int())}),
			fakemodel.Use("run", machine.RunArgs{Command: "true"}),
			fakemodel.Use("report", map[string]string{
				"status": oneOf(r, "progress", "question", "done"), "text": "So far.",
			}),
			fakemodel.Call{Name: "run", Args: `{"command":`},
			fakemodel.Call{Name: "no such tool"})
		call.ID = oneOf(r, "", "", "call_same")
		response.Calls = append(response.Calls, call)
	}
	return response
}

func (r *ramble) move() {
	var task store.Task
	r.do(func(tx *store.Tx) {
		if tasks := tx.Tasks.Page(store.Latest, 1); len(tasks) > 0 {
			task = tasks[0]
		}
	})
	switch choice := r.random.IntN(16); {
	case task.Status != store.Active:
		r.do(func(tx *store.Tx) { r.instruct(tx, task) })
	case choice < 7:
		r.step(oneOf(r, task.ID, task.ID, task.ID, store.Router))
	case choice < 10:
		r.do(func(tx *store.Tx) { r.report(tx, task) })
	case choice < 13:
		r.do(func(tx *store.Tx) { r.hear(tx) })
	case choice == 13:
		r.do(func(tx *store.Tx) { work.Cancel(tx, task, "Stop.") })
	case choice == 14:
		r.do(func(tx *store.Tx) {
			work.Park(tx, wire.Parking{Agent: task.ID, Cause: "an outage"})
			work.Resume(tx, "it is over")
		})
	case len(r.late) > 0:
		r.complete(r.late[0])
		r.late = r.late[1:]
	}
}

func (r *ramble) hear(tx *store.Tx) store.Trigger {
	r.heard++
	return work.Settings{}.Admit(tx, work.Event{
		Key: fmt.Sprint(r.heard), Kind: store.Message,
		Text: strings.Repeat("word ", r.random.IntN(200)), Addressed: true, At: tx.Now,
		Thread: store.Thread{Source: "slack", Place: "C1", Ref: "1.0"}, Author: work.Author{Handle: "slack:U1"},
	})
}

// instruct starts the task, or opens it again with its transcript.
func (r *ramble) instruct(tx *store.Tx, task store.Task) {
	trigger := r.hear(tx)
	m, _ := tx.Mail.To(store.Router, trigger.ID)
	m.Step = max(tx.Agents.Get(store.Router).Step, 1)
	tx.Mail.Save(m)
	if task.ID != "" {
		require.NoError(r, work.Steer(tx, store.Router, task.ID, []string{trigger.ID}, "", "Again."))
		return
	}
	_, err := work.Dispatch(tx, store.Router, work.Order{Triggers: []string{trigger.ID}, Title: "Work"})
	require.NoError(r, err)
}

// report has the machine start or end some of the task's calls.
func (r *ramble) report(tx *store.Tx, task store.Task) {
	for _, call := range tx.Calls.Unfinished(task.ID) {
		_, err := work.Confirm(tx, nil, call.Machine, call.ID)
		update := machine.Update{
			State:   oneOf(r, machine.Running, machine.Done),
			Outcome: "exit 0", Output: strings.Repeat("out ", r.random.IntN(300)),
		}
		require.NoError(r, errors.Join(err, work.Update(tx, nil, call.Machine, call.ID, update)))
	}
}

func (r *ramble) step(agent string) {
	t, err := r.freeze(r.Context(), agent, r.roleOf(agent).room())
	require.NoError(r, err)
	if t.agent.Seal == "" {
		return
	}
	r.cutEverywhere(agent)
	if r.random.IntN(5) == 0 {
		r.late = append(r.late, t)
	} else {
		r.complete(t)
	}
}

func (r *ramble) complete(t transcript) {
	if _, err := r.attempt(r.Context(), r.roleOf(t.agent.ID), t); faultOf(err) == "" && !errors.Is(err, errReshaped) {
		require.NoError(r, err)
	}
}

// cutEverywhere loads the transcript as it would be after a compaction at each of its steps.
func (r *ramble) cutEverywhere(id string) {
	undo := errors.New("undo")
	require.ErrorIs(r, r.store.Write(r.Context(), func(tx *store.Tx) error {
		agent := tx.Agents.Get(id)
		for ; agent.Compacted <= agent.Step; agent.Compacted++ {
			tx.Agents.Save(agent)
			t, err := loadTranscript(tx, id)
			require.NoError(r, err)
			require.Len(r, t.past, agent.Step-agent.Compacted)
			r.requirePaired(t.messages())
			r.cuts++
		}
		return undo
	}), undo)
}

func (r *ramble) requirePaired(messages []llm.Message) {
	var owed []llm.Call
	for _, m := range messages {
		if m.Role != llm.ToolResult {
			require.Empty(r, owed, "calls without results")
			owed = m.Calls
			continue
		}
		require.NotEmpty(r, owed, "a result without a call")
		require.Equal(r, owed[0].ID, m.CallID)
		require.NotEmpty(r, m.Text, "a result that says nothing")
		owed = owed[1:]
	}
	require.Empty(r, owed, "calls without results")
}
