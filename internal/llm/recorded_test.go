package llm

import (
	"io/fs"
	"net/http"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/testkit"
)

type outcome struct {
	// text is how the answer starts.
	text  string
	calls []string
	usage Usage
	// echo must be in the next request.
	echo   string
	fault  Fault
	detail string
}

var (
	sums       = []string{`add{"a":2,"b":3}`, `multiply{"a":2,"b":3}`}
	spacedSums = []string{`add{"a": 2, "b": 3}`, `multiply{"a": 2, "b": 3}`}
)

var recorded = map[string]outcome{
	"deepseek/parallel_tool_calls_reasoning.json": {
		text: "Let me get your name", calls: []string{"get_player_name{}", "roll_dice{}"},
		usage: Usage{875, 0, 79, 0, false}, echo: `"reasoning_content":"Great, now I have`,
	},
	"deepseek/reasoning.sse": {
		text:  "Hello there! 😊 How can I help you today?",
		usage: Usage{6, 0, 212, 0, false}, echo: `"reasoning_content":"Hmm`,
	},
	"gemini/tool_call_empty_id_signature.json": {
		calls: []string{"get_current_time{}"}, usage: Usage{35, 0, 74, 0, false}, echo: `"thought_signature":"AVSoXO4A`,
	},

	"groq/error_event_mid_stream.sse": {fault: Transient, detail: "Tool call validation failed"},
	"groq/parallel_tool_calls.sse":    {text: "I'll perform both", calls: sums, usage: Usage{201, 0, 58, 0, false}},
	"groq/think_tags.json":            {text: "4", usage: Usage{21, 0, 173, 0, false}},
	"groq/tool_use_failed.400.json":   {fault: Transient, detail: "Tool call validation failed"},

	"llamacpp/tool_call_reasoning.sse": {
		calls: []string{`weather{"location":"Florence, Italy"}`},
		usage: Usage{139, 0, 41, 0, false}, echo: `"reasoning_content":"User wants`,
	},
	"mistral/content_array_thinking.sse": {text: "To cross the street safely", usage: Usage{10, 0, 232, 0, false}},
	"mistral/tool_call_no_type.json": {
		calls: []string{`get_weather{"city": "Paris"}`}, usage: Usage{77, 76, 12, 0, false},
	},
	"ollama/tool_call_reasoning.json": {
		calls: []string{`final_result{"city":"Paris","country":"France"}`},
		usage: Usage{206, 0, 194, 0, false}, echo: `"reasoning":"The conversation: user asked`,
	},

	"openai/parallel_tool_calls.json":  {calls: spacedSums, usage: Usage{110, 0, 50, 0, false}},
	"openai/parallel_tool_calls.sse":   {calls: spacedSums, usage: Usage{106, 0, 50, 0, false}},
	"openai/text_after_tools.json":     {text: "The result of adding", usage: Usage{176, 0, 28, 0, false}},
	"openai/unsupported_role.400.json": {fault: Transient, detail: "does not support 'system'"},

	"openrouter/error_mid_stream.sse": {fault: Transient, detail: "Token limit reached"},
	"openrouter/gemini_parallel_tool_calls.json": {
		calls: sums, usage: Usage{161, 0, 32, 0, false}, echo: `"reasoning_details":[{"data":"EjQKMgEMOdbH2eMj`,
	},
	"openrouter/gemini_parallel_tool_calls.sse": {
		calls: sums, usage: Usage{157, 0, 32, 0, false},
		echo: `"id":"tool_add_kZJN6iFNozVOBiXBMA2Y","index":0,"type":"reasoning.encrypted"}]`,
	},
	"openrouter/rate_limited.429.json": {fault: Transient, detail: "rate-limited upstream"},
	"openrouter/tool_call_optional_parameters.json": {
		text: "I'll search", calls: []string{"find_education_content{}"}, usage: Usage{568, 0, 48, 0, false},
	},
}

func TestRecordedAnswers(t *testing.T) {
	files := os.DirFS(testkit.Shared(t, "llm"))
	var seen int
	require.NoError(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		seen++
		body, err := fs.ReadFile(files, name)
		t.Run(name, func(t *testing.T) { checkRecorded(t, name, string(body)) })
		return err
	}))
	assert.Equal(t, len(recorded), seen)
}

func checkRecorded(t *testing.T, name, body string) {
	want, ok := recorded[name]
	require.True(t, ok, "this file has no expectation")
	status, err := strconv.Atoi(strings.TrimPrefix(path.Ext(strings.TrimSuffix(name, ".json")), "."))
	if err != nil {
		status = http.StatusOK
	}
	server := serve(t, status, body)
	model := New(server.model)

	answer, err := model.Complete(t.Context(), hello)
	if want.fault != "" {
		assert.Equal(t, want.fault, failureOf(t, err).Fault)
		assert.ErrorContains(t, err, want.detail)
		return
	}
	require.NoError(t, err)
	text := answer.Message.Text
	assert.True(t, strings.HasPrefix(text, want.text) && (text == "") == (want.text == ""), text)
	assert.Equal(t, want.calls, spelled(answer.Message.Calls))
	assert.Equal(t, want.usage, answer.Usage)
	assert.False(t, answer.Cut)
	assert.Equal(t, want.echo != "", answer.Message.Echo != nil)
	for _, c := range answer.Message.Calls {
		assert.NotEmpty(t, c.ID)
	}

	<-server.sent
	_, err = model.Complete(t.Context(), Request{Messages: []Message{answer.Message}})
	require.NoError(t, err)
	assert.Contains(t, <-server.sent, want.echo)
}
