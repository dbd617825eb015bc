package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/testing/standin/fakemodel"
)

const claude = "claude-sonnet-5-6"

// anthropicStream names each event after its type.
func anthropicStream(events ...string) (body string) {
	for _, event := range events {
		var head struct{ Type string }
		_ = json.Unmarshal([]byte(event), &head)
		body += "event: " + head.Type + "\ndata: " + event + "\n\n"
	}
	return body
}

const messageStart = `{"type":"message_start","message":{"role":"assistant","content":[],` +
	`"usage":{"input_tokens":5,"cache_read_input_tokens":100,"cache_creation_input_tokens":20}}}`

func wholeBlock(index int, block string) string {
	return anthropicStream(fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, index, block),
		fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, index))
}

func stopsFor(reason string) string {
	return anthropicStream(`{"type":"message_delta","delta":{"stop_reason":"`+reason+`"},"usage":{"output_tokens":7}}`,
		`{"type":"message_stop"}`)
}

var (
	interleavedBlocks = []string{
		`{"type":"thinking","thinking":"","signature":"one","novel":1}`,
		`{"type":"text","text":"Looking."}`,
		`{"type":"tool_use","id":"toolu_1","name":"look","input":{}}`,
		`{"type":"redacted_thinking","data":"two"}`,
		`{"type":"tool_use","id":"toolu_2","name":"look","input":{"at":1}}`,
	}
	interleaved = func() string {
		body := anthropicStream(messageStart)
		for i, block := range interleavedBlocks {
			body += wholeBlock(i, block)
		}
		return body + stopsFor("tool_use")
	}()
)

func serveAnthropic(t *testing.T, status int, body string, header ...string) canned {
	server := serve(t, status, body, header...)
	server.model.Protocol = anthropicProtocol
	return server
}

// goOn has the model answer, and adds the answer and what follows it to req.
func goOn(t *testing.T, model Model, req *Request) Answer {
	t.Helper()
	answer, err := model.Complete(t.Context(), *req)
	require.NoError(t, err)
	req.Messages = append(slices.Clone(req.Messages), answer.Message)
	for _, c := range answer.Message.Calls {
		req.Messages = append(req.Messages, Message{Role: ToolResult, CallID: c.ID, Text: "seen"})
	}
	req.Messages = append(req.Messages, Message{Role: User, Text: "go on"})
	return answer
}

func TestAnthropicsAnswerGoesBackAsItCame(t *testing.T) {
	server, req := serveAnthropic(t, http.StatusOK, interleaved), withTool
	model := New(server.model)
	answer := goOn(t, model, &req)
	assert.Equal(t, "Looking.", answer.Message.Text)
	assert.Equal(t, []string{"look{}", `look{"at":1}`}, spelled(answer.Message.Calls))
	assert.Equal(t, Usage{Prompt: 125, Cached: 100, CacheWrites: 20, Completion: 7}, answer.Usage)

	<-server.sent
	goOn(t, model, &req)
	var sent struct {
		Messages []struct{ Content json.RawMessage }
	}
	require.NoError(t, json.Unmarshal([]byte(<-server.sent), &sent))
	assert.JSONEq(t, "["+strings.Join(interleavedBlocks, ",")+"]", string(sent.Messages[1].Content))
}

func TestThinkingIsLeftBehindOnceWhatItFollowedHasChanged(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Request)
		model  string
		kept   []bool
	}{
		"nothing":       {func(*Request) {}, claude, []bool{true, true, true}},
		"the model":     {func(*Request) {}, "claude-haiku-5-5", []bool{false, false, false}},
		"the prompt":    {func(r *Request) { r.System += " Be kind." }, claude, []bool{false, false, false}},
		"the tools":     {func(r *Request) { r.Tools = []Tool{{Name: "other"}} }, claude, []bool{false, false, false}},
		"a compaction":  {func(r *Request) { r.Messages = r.Messages[2:] }, claude, []bool{false, false}},
		"a picture":     {func(r *Request) { r.Messages[2].Images = nil }, claude, []bool{true, false, false}},
		"the last word": {func(r *Request) { r.Messages[6].Text = "stop" }, claude, []bool{true, true, true}},
	} {
		t.Run(name, func(t *testing.T) {
			_, model := standIn(t, fakemodel.Anthropic, claude)
			req := withTool
			goOn(t, model, &req)
			req.Messages[2].Images = []Image{{"image/png", []byte("pixels")}}
			goOn(t, model, &req)
			goOn(t, model, &req)

			c.change(&req)
			server, model := standIn(t, fakemodel.Anthropic, c.model)
			goOn(t, model, &req)
			assert.Equal(t, c.kept, reasoned(server))
			goOn(t, model, &req)
			assert.Equal(t, append(c.kept, true), reasoned(server), "newer thinking holds")
		})
	}
}

func TestThinkingThatIsRefusedAllTheSameIsNotSentAgain(t *testing.T) {
	server, model := standIn(t, fakemodel.Anthropic, claude)
	req := withTool
	goOn(t, model, &req)
	echo := &req.Messages[1].Echo
	*echo = json.RawMessage(strings.Replace(string(*echo), `"signature":"`, `"signature":"x`, 1))

	_, err := model.Complete(t.Context(), req)
	assert.Equal(t, causeForm, failureOf(t, err).Cause)
	assert.ErrorContains(t, err, "bound to a different conversation")
	goOn(t, model, &req)
	assert.Equal(t, []bool{false}, reasoned(server))
}

func TestAnthropicReadsEachRequestFromTheCacheInTheNext(t *testing.T) {
	server, model := standIn(t, fakemodel.Anthropic, claude)
	server.SetScript(func(context.Context, fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{Calls: slices.Repeat([]fakemodel.Call{{Name: "look"}}, 30)} // past the lookback
	})
	req := withTool
	req.Conversation = "task_1"
	var before Usage
	for range 3 {
		used := goOn(t, model, &req).Usage
		assert.Equal(t, before.Prompt, used.Cached)
		assert.Equal(t, used.Prompt-used.Cached, used.CacheWrites)
		before = used
	}

	once := withTool
	once.Messages = []Message{{Role: User, Text: "Summarise this."}}
	used := goOn(t, model, &once).Usage
	assert.Positive(t, used.Cached, "the tools and the system prompt are shared")
	assert.Zero(t, used.CacheWrites, "what is asked only once is not worth a write")
}

func TestEachClaudeIsAskedToThinkInTheWayItTakes(t *testing.T) {
	for _, c := range []struct {
		name, reasoning string
		refusals        int
		thinks          bool
	}{
		{claude, "", 0, true},
		{claude, "minimal", 0, true},
		{claude, "high", 0, true},
		{claude, "none", 1, true},
		{"claude-haiku-5-5", "none", 0, false},
		{"claude-opus-5-6", "none", 1, true},
		{"claude-haiku-4-5", "", 0, false},
		{"claude-haiku-4-5", "max", 1, true},
	} {
		_, model := standInFor(t, fakemodel.Anthropic, config.Model{Name: c.name, Reasoning: c.reasoning})
		for range c.refusals {
			_, err := model.Complete(t.Context(), hello)
			assert.Equal(t, causeForm, failureOf(t, err).Cause, c)
		}
		answer, err := model.Complete(t.Context(), hello)
		require.NoError(t, err, c)
		assert.Equal(t, c.thinks, answer.Message.Echo != nil, c)
	}
	_, model := standInFor(t, fakemodel.Anthropic, config.Model{Name: claude, Reasoning: "lots"})
	_, err := model.Complete(t.Context(), hello)
	assert.Equal(t, causeSettings, failureOf(t, err).Cause)
}

func TestACallThatAnthropicCutOffHasNoValidArguments(t *testing.T) {
	for _, args := range []string{"", `{"at":`} {
		server, model := standIn(t, fakemodel.Anthropic, claude)
		server.SetScript(func(context.Context, fakemodel.Request) fakemodel.Response {
			return fakemodel.Response{Cut: true, Calls: []fakemodel.Call{{Name: "look"}, {Name: "look", Args: args}}}
		})
		req := withTool
		answer := goOn(t, model, &req)
		assert.True(t, answer.Cut)
		assert.Equal(t, "{}", answer.Message.Calls[0].Args)
		assert.False(t, json.Valid([]byte(answer.Message.Calls[1].Args)))
		goOn(t, model, &req)
	}
}

func TestAnthropicsFailures(t *testing.T) {
	says := func(kind, message string) string {
		return `{"type":"error","error":{"type":"` + kind + `","message":"` + message + `"}}`
	}
	const invalid = "invalid_request_error"
	begun, overloaded := anthropicStream(messageStart), fakemodel.Overloaded().Fail
	for name, c := range map[string]struct {
		status int
		body   string
		fault  Fault
		cause  string
	}{
		"wrong key": {401, says("authentication_error", "invalid x-api-key "+testKey), Blocked, causeKey},
		"no credit": {400, says(invalid, "Your credit balance is too low"), Blocked, causeBalance},
		"spend limit": {
			400, says(invalid, "You have reached your specified API usage limits."), Blocked, causeBalance,
		},
		"unknown model":   {404, says("not_found_error", "model: x"), Blocked, causeModel},
		"too long":        {400, says(invalid, "prompt is too long: 9 tokens > 8 maximum"), Overflow, causeOverflow},
		"rate limit":      {429, says("rate_limit_error", "Slow down"), Transient, causeRate},
		"overloaded":      {overloaded.Status, overloaded.Body, Transient, causeOutage},
		"error in stream": {200, begun + anthropicStream(overloaded.Body), Transient, causeOutage},
		"cut stream":      {200, begun, Transient, causeCut},
		"garbled stream":  {200, begun + "event: message_delta\ndata: {\n\n", Transient, causeGarbled},
		"refusal":         {200, begun + stopsFor("refusal"), Refused, causeFilter},
	} {
		t.Run(name, func(t *testing.T) {
			server := serveAnthropic(t, c.status, c.body, "Retry-After", "7")
			_, err := New(server.model).Complete(t.Context(), hello)
			failure := failureOf(t, err)
			assert.Equal(t, c.fault, failure.Fault)
			assert.Equal(t, c.cause, failure.Cause)
			assert.NotContains(t, err.Error(), testKey)
			assert.Len(t, server.sent, 1, "the library makes no retries of its own")
			if c.status != http.StatusOK {
				assert.Equal(t, 7*time.Second, failure.RetryAfter)
			}
		})
	}
}

func TestAnthropicsKeyInTheEnvironmentGoesToNoOtherServer(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", testKey)
	server, _ := standIn(t, fakemodel.Anthropic, claude)
	_, err := New(config.Model{BaseURL: server.URL, Name: claude, Protocol: anthropicProtocol}).Complete(t.Context(),
		hello)
	assert.Equal(t, causeKey, failureOf(t, err).Cause)
}
