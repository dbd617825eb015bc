package contract

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/llm"
	"superagent/internal/testing/standin/fakemodel"
)

// Model checks a wire protocol. connect returns a model that speaks it to a stand-in provider.
func Model(t *testing.T, connect func(provider *fakemodel.Server) llm.Model) {
	request := llm.Request{
		System: "Be brief.", Messages: []llm.Message{{Role: llm.User, Text: "What is in the folder?"}},
		Tools: []llm.Tool{{Name: "look", Schema: json.RawMessage(`{"type":"object","properties":{}}`)}},
	}
	answering := func(t *testing.T, r fakemodel.Response) llm.Model {
		provider := fakemodel.New(func(context.Context, fakemodel.Request) fakemodel.Response { return r })
		t.Cleanup(func() {
			provider.Close()
			assert.Empty(t, provider.Violations())
		})
		return connect(provider)
	}
	t.Run("a step has text, calls and usage, and its transcript is taken back", func(t *testing.T) {
		model := answering(t, fakemodel.Response{
			Text: "Looking.", Calls: []fakemodel.Call{{Name: "look", Args: `{"at":"é"}`}},
		})
		first, err := model.Complete(t.Context(), request)
		require.NoError(t, err)
		require.Len(t, first.Message.Calls, 1)
		call := first.Message.Calls[0]
		assert.Equal(t, "Looking.", first.Message.Text)
		assert.JSONEq(t, `{"at":"é"}`, call.Args)
		assert.Positive(t, min(first.Usage.Prompt, first.Usage.Completion))

		next := request
		next.Messages = []llm.Message{
			request.Messages[0], first.Message, {Role: llm.ToolResult, CallID: call.ID, Text: "Nothing."},
		}
		second, err := model.Complete(t.Context(), next)
		require.NoError(t, err)
		assert.NotEqual(t, call.ID, second.Message.Calls[0].ID)
		assert.Greater(t, second.Usage.Prompt, first.Usage.Prompt)
	})
	t.Run("an answer that ran out of tokens says so", func(t *testing.T) {
		answer, err := answering(t, fakemodel.Response{Text: "Half", Cut: true}).Complete(t.Context(), request)
		require.NoError(t, err)
		assert.True(t, answer.Cut)
	})
	for _, failure := range []struct {
		name     string
		response fakemodel.Response
		want     llm.Fault
		wait     time.Duration
	}{
		{"a wrong key", fakemodel.WrongKey(), llm.Blocked, 0},
		{"no balance", fakemodel.NoBalance(), llm.Blocked, 0},
		{"an outage", fakemodel.Outage(), llm.Transient, 0},
		{"a rate limit", fakemodel.RateLimited(time.Minute), llm.Transient, time.Minute},
		{"a cut stream", fakemodel.Response{Text: "Half", Fail: &fakemodel.Failure{CutStream: true}}, llm.Transient, 0},
		{"too long a prompt", fakemodel.TooLong(), llm.Overflow, 0},
		{"a filter", fakemodel.ContentRefused(), llm.Refused, 0},
	} {
		t.Run(failure.name+" is classified", func(t *testing.T) {
			_, err := answering(t, failure.response).Complete(t.Context(), request)
			var got *llm.Error
			require.ErrorAs(t, err, &got)
			assert.Equal(t, failure.want, got.Fault)
			assert.Equal(t, failure.wait, got.RetryAfter)
		})
	}
}
