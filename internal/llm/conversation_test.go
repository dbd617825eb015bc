package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/testing/standin/fakemodel"
)

var vendors = map[string]fakemodel.Vendor{
	"gpt-6-sol":            fakemodel.OpenAI,
	"deepseek-v4-pro":      fakemodel.DeepSeek,
	"gemini-3-pro":         fakemodel.Gemini,
	"mistral-large-latest": fakemodel.Mistral,
	"qwen3":                fakemodel.VLLM,
	"claude-sonnet-5-6":    fakemodel.Anthropic,
}

var awkwardTurns = []fakemodel.Response{
	{Text: "Looking.", Calls: []fakemodel.Call{{Name: "look", Args: `{"at":"é"}`}, {Name: "look"}}},
	{Calls: []fakemodel.Call{{ID: "same", Name: "look", Args: `{"at":`}, {ID: "same", Name: "made.up", Args: "[1]"}}},
	{Calls: []fakemodel.Call{{ID: "functions.look:0", Name: "look"}}},
	{},
	{Calls: []fakemodel.Call{{ID: "same", Name: "look"}, {ID: strings.Repeat("long", 20), Name: "look"}}},
	{Text: "Done."},
}

func standIn(t *testing.T, vendor fakemodel.Vendor, name string) (*fakemodel.Server, Model) {
	return standInFor(t, vendor, config.Model{Name: name})
}

// standInFor takes m.BaseURL as a path on the stand-in.
func standInFor(t *testing.T, vendor fakemodel.Vendor, m config.Model) (*fakemodel.Server, Model) {
	server := fakemodel.New(func(context.Context, fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{Text: "ok"}
	})
	t.Cleanup(server.Close)
	server.SetVendor(vendor)
	server.SetKey(testKey)
	m.BaseURL, m.APIKey = strings.TrimSuffix(server.URL, "/v1")+cmp.Or(m.BaseURL, "/v1"), testKey
	if vendor == fakemodel.Anthropic {
		m.Protocol = anthropicProtocol
	}
	return server, New(m)
}

func converse(t *testing.T, name string) Request {
	server, model := standIn(t, vendors[name], name)
	return converseWith(t, server, model)
}

func converseWith(t *testing.T, server *fakemodel.Server, model Model) Request {
	req := withTool
	req.Conversation = "task_1"
	ids := map[string]bool{"": true}
	for i, turn := range awkwardTurns {
		server.SetScript(func(context.Context, fakemodel.Request) fakemodel.Response { return turn })
		answer, err := model.Complete(t.Context(), req)
		require.NoError(t, err)
		assert.Equal(t, turn.Text, answer.Message.Text)
		assert.Equal(t, i > 0, answer.Usage.Cached > 0)
		require.Len(t, answer.Message.Calls, len(turn.Calls))

		stored, err := json.Marshal(answer.Message)
		require.NoError(t, err)
		var message Message
		require.NoError(t, json.Unmarshal(stored, &message))
		req.Messages = append(req.Messages, message)
		for _, c := range message.Calls {
			assert.False(t, ids[c.ID], "id %q", c.ID)
			ids[c.ID] = true
			req.Messages = append(req.Messages, Message{Role: ToolResult, CallID: c.ID})
		}
		req.Messages = append(req.Messages, Message{Role: User, Text: "go on"})
	}
	assert.Empty(t, server.Violations())
	return req
}

func TestConversation(t *testing.T) {
	for name := range vendors {
		t.Run(name, func(t *testing.T) {
			req := converse(t, name)
			assert.Equal(t, []string{`look{"at":`, "made.up[1]"}, spelled(req.Messages[5].Calls))

			for next, vendor := range vendors {
				server, model := standIn(t, vendor, next)
				_, err := model.Complete(t.Context(), req)
				assert.NoError(t, err, "carrying on with %s", next)
				assert.Empty(t, server.Violations())
			}
		})
	}
}

func TestVendorBehindAnAliasIsLearned(t *testing.T) {
	req := converse(t, "gpt-6-sol")
	for _, vendor := range []fakemodel.Vendor{fakemodel.DeepSeek, fakemodel.Gemini, fakemodel.Mistral} {
		_, model := standIn(t, vendor, "alias")
		_, err := model.Complete(t.Context(), req)
		assert.Equal(t, Transient, failureOf(t, err).Fault)
		_, err = model.Complete(t.Context(), req)
		assert.NoError(t, err)
	}
}

func TestHostThatRefusesEchoesIsLearned(t *testing.T) {
	req := converse(t, "deepseek-v4-pro")
	_, model := standIn(t, fakemodel.OpenAI, "deepseek-v4-pro")
	_, err := model.Complete(t.Context(), req)
	assert.Equal(t, Transient, failureOf(t, err).Fault)
	_, err = model.Complete(t.Context(), req)
	assert.NoError(t, err)
}

func TestVLLMsReasoningGoesBackUnlessItIsRefused(t *testing.T) {
	req := converse(t, "qwen3")
	server, model := standIn(t, fakemodel.VLLM, "qwen3")
	_, err := model.Complete(t.Context(), req)
	require.NoError(t, err)
	assert.Equal(t, slices.Repeat([]bool{true}, len(awkwardTurns)), reasoned(server))

	_, model = standIn(t, fakemodel.OpenAI, "qwen3")
	_, err = model.Complete(t.Context(), req)
	assert.Equal(t, causeForm, failureOf(t, err).Cause)
	_, err = model.Complete(t.Context(), req)
	assert.NoError(t, err)
}

// reasoned says, for each answer in the last request, whether its reasoning came with it.
func reasoned(server *fakemodel.Server) (each []bool) {
	for _, m := range lastRequest(server).Messages {
		if m.Role == "assistant" {
			each = append(each, m.Reasoned)
		}
	}
	return each
}

func lastRequest(server *fakemodel.Server) fakemodel.Request {
	requests := server.Requests()
	return requests[len(requests)-1]
}
