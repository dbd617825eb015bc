package llm

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var withTool = Request{System: hello.System, Messages: hello.Messages, Tools: []Tool{{Name: "look"}}}

func TestSettingsOnTheWire(t *testing.T) {
	for _, c := range []struct {
		name, reasoning string
		req             Request
		has, lacks      string
	}{
		{"deepseek-v4-pro", "", withTool, `"max_tokens":99`, "reasoning_effort"},
		{"deepseek-flash", "none", withTool, `"thinking":{"type":"disabled"}`, "reasoning_effort"},
		{"gpt-6-luna", "", withTool, `"reasoning_effort":"none"`, "max_tokens"},
		{"gpt-6-sol", "high", withTool, `"reasoning_effort":"none"`, "thinking"},
		{"gpt-6-sol", "high", hello, `"reasoning_effort":"high"`, "tools"},
		{"gpt-5.6", "", withTool, `"reasoning_effort":"none"`, "max_tokens"},
		{"o3", "", withTool, `"max_completion_tokens":99`, "reasoning_effort"},
	} {
		t.Run(c.name, func(t *testing.T) {
			server := serve(t, http.StatusOK, stream(finishEvent("stop")))
			server.model.Name, server.model.Reasoning, server.model.MaxOutputTokens = c.name, c.reasoning, 99
			_, err := New(server.model).Complete(t.Context(), c.req)
			require.NoError(t, err)
			sent := <-server.sent
			assert.Contains(t, sent, c.has)
			assert.NotContains(t, sent, c.lacks)
		})
	}
}

func TestModelWithoutChatToolsIsBlocked(t *testing.T) {
	server := serve(t, http.StatusOK, "")
	server.model.Name = "gpt-6-astra"
	_, err := New(server.model).Complete(t.Context(), withTool)
	assert.Equal(t, Blocked, failureOf(t, err).Fault)
	assert.Empty(t, server.sent)
}

func TestObjectionIsMetOnceThenBlocks(t *testing.T) {
	for objection, mended := range map[string]string{
		"'messages[0].role' does not support 'system' with this model.":       `[{"role":"user","content":"Be brief.\n\nhello"}]`,
		"'max_tokens' is not supported. Use 'max_completion_tokens' instead.": `"max_completion_tokens":99`,
		"Function tools with reasoning_effort are not supported":              `"reasoning_effort":"none"`,
		"Unknown field stream_options":                                        `"stream":true,"tools"`,
	} {
		server := serve(t, http.StatusBadRequest, `{"error":{"message":"`+objection+`"}}`)
		server.model.MaxOutputTokens = 99
		model := New(server.model)

		_, err := model.Complete(t.Context(), withTool)
		assert.Equal(t, Transient, failureOf(t, err).Fault, objection)
		assert.NotContains(t, <-server.sent, mended)

		_, err = model.Complete(t.Context(), withTool)
		assert.Equal(t, Blocked, failureOf(t, err).Fault, objection)
		assert.Contains(t, <-server.sent, mended)
	}
}
