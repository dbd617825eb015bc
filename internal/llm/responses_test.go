package llm

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/testing/standin/fakemodel"
)

const (
	thoughtItem = `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"secret","novel":1}`
	textItem    = `{"type":"message","id":"msg_1","phase":"commentary","content":[{"type":"output_text","text":"hi"}]}`
	callItem    = `{"type":"function_call","id":"fc_1","call_id":"c1","name":"look","arguments":"{}"}`
)

func completedEvent(items ...string) string {
	return `{"type":"response.completed","response":{"error":null,"output":[` + strings.Join(items, ",") + `]}}`
}

func serveResponses(t *testing.T, body string) canned {
	server := serve(t, http.StatusOK, body)
	server.model.Protocol = "responses"
	return server
}

// scripted starts a stand-in that always gives response, and a model on it with m's settings.
func scripted(t *testing.T, m config.Model, response fakemodel.Response) (*fakemodel.Server, Model) {
	server := fakemodel.New(func(context.Context, fakemodel.Request) fakemodel.Response { return response })
	t.Cleanup(server.Close)
	m.BaseURL = server.URL
	return server, New(m)
}

// pathSpy notes a request's path and sends nothing.
type pathSpy struct{ path string }

func (s *pathSpy) Do(req *http.Request) (*http.Response, error) {
	s.path = req.URL.Path
	return nil, io.ErrClosedPipe
}

func TestChoiceOfProtocol(t *testing.T) {
	for _, c := range []struct{ host, protocol, path string }{
		{openAIHost, "", "/v1/responses"},
		{openAIHost, "chat", "/v1/chat/completions"},
		{"127.0.0.1", "", "/v1/chat/completions"},
		{"127.0.0.1", "responses", "/v1/responses"},
		{"127.0.0.1", "grpc", ""},
	} {
		var spy pathSpy
		model := &client{
			model: config.Model{BaseURL: "https://" + c.host + "/v1", Name: "m", Protocol: c.protocol}, http: &spy,
		}
		_, err := model.Complete(t.Context(), hello)
		assert.Equal(t, c.path, spy.path)
		assert.Equal(t, c.path == "", failureOf(t, err).Fault == Blocked)
	}
}

func TestResponsesOnTheWire(t *testing.T) {
	later := strings.Replace(thoughtItem, "rs_1", "rs_2", 1)
	server := serveResponses(t, stream(completedEvent(thoughtItem, textItem, later, callItem, thoughtItem)))
	server.model.Name, server.model.Reasoning, server.model.MaxOutputTokens = "gpt-6-astra", "high", 99
	model := New(server.model)
	answer, err := model.Complete(t.Context(), withTool)
	require.NoError(t, err)
	<-server.sent

	req := withTool
	req.Messages = []Message{hello.Messages[0], answer.Message, {Role: ToolResult, CallID: "c1", Text: "seen"}}
	_, err = model.Complete(t.Context(), req)
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"model":"gpt-6-astra","instructions":"Be brief.","stream":true,"store":false,"max_output_tokens":99,
		"include":["reasoning.encrypted_content"],"reasoning":{"effort":"high"},
		"tools":[{"type":"function","name":"look","strict":false,"parameters":{"type":"object","properties":{}}}],
		"input":[
			{"type":"message","role":"user","content":[{"type":"input_text","text":"hello"}]},
			`+thoughtItem+`,
			{"type":"message","role":"assistant","id":"msg_1","phase":"commentary","content":[{"type":"output_text","text":"hi"}]},
			`+later+`,`+callItem+`,
			{"type":"function_call_output","call_id":"c1","output":"seen"}]}`, <-server.sent)
}

func TestResponsesAnswers(t *testing.T) {
	plain := `{"type":"message","content":[{"type":"output_text","text":"hi"}]}`
	hi := Message{Role: Assistant, Text: "hi"}
	for name, c := range map[string]struct {
		body string
		want Answer
	}{
		"items only in their own events": {
			stream(`{"type":"response.output_item.done","item":`+plain+`}`, completedEvent()), Answer{Message: hi},
		},
		"reasoning in the clear": {
			stream(completedEvent(`{"type":"reasoning","id":"rs_1"}`, plain)), Answer{Message: hi},
		},
		"refusal": {
			stream(completedEvent(`{"type":"message","content":[{"type":"refusal","refusal":"hi"}]}`)),
			Answer{Message: hi},
		},
		"not a stream": {
			`{"status":"completed","error":null,"output":[` + plain + `],
			"usage":{"input_tokens":9,"input_tokens_details":{"cached_tokens":4},"output_tokens":2}}`,
			Answer{Message: hi, Usage: Usage{9, 4, 2, 0, false}},
		},
		"cut while reasoning": {
			stream(`{"type":"response.incomplete",` +
				`"response":{"incomplete_details":{"reason":"max_output_tokens"},"output":[` + thoughtItem + `]}}`),
			Answer{Message: Message{Role: Assistant}, Cut: true},
		},
	} {
		answer, err := New(serveResponses(t, c.body).model).Complete(t.Context(), hello)
		require.NoError(t, err, name)
		if c.want.Usage == (Usage{}) {
			c.want.Usage = Usage{
				Prompt: promptTokens(hello), Completion: max(answer.Usage.Completion, 1), Estimated: true,
			}
		}
		assert.Equal(t, c.want, answer, name)
	}
}

func TestFailuresInsideAResponse(t *testing.T) {
	for event, cause := range map[string]string{
		`{"type":"error","code":"rate_limit_exceeded","message":"wait"}`:                               causeRate,
		`{"type":"error","error":{"code":"context_length_exceeded"}}`:                                  causeOverflow,
		`{"type":"response.failed","response":{"error":{"code":"insufficient_quota"}}}`:                causeBalance,
		`{"type":"response.failed","response":{"error":{"message":"` + testKey + `"}}}`:                causeOutage,
		`{"type":"response.failed","response":{}}`:                                                     causeCut,
		`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"content_filter"}}}`: causeFilter,
		`{"type":"response.created","response":{"output":[]}}`:                                         causeCut,
		`{"type":`:          causeGarbled,
		completedEvent("7"): causeGarbled,
	} {
		_, err := New(serveResponses(t, stream(event)).model).Complete(t.Context(), hello)
		assert.Equal(t, cause, failureOf(t, err).Cause, event)
		assert.NotContains(t, err.Error(), testKey)
	}
}

func TestProtocolsAgree(t *testing.T) {
	for _, response := range []fakemodel.Response{
		fakemodel.WrongKey(), fakemodel.NoBalance(), fakemodel.Outage(), fakemodel.RateLimited(time.Minute),
		fakemodel.TooLong(), fakemodel.ContentRefused(),
		{Text: "hi", Fail: &fakemodel.Failure{CutStream: true}}, {Text: "hi", Cut: true},
	} {
		_, chat := scripted(t, config.Model{Name: "m"}, response)
		_, responses := scripted(t, config.Model{Name: "m", Protocol: "responses"}, response)
		want, wantErr := chat.Complete(t.Context(), hello)
		got, err := responses.Complete(t.Context(), hello)
		assert.Equal(t, wantErr, err)
		assert.Equal(t, want.Cut, got.Cut)
	}
}

func TestConversationChangesProtocol(t *testing.T) {
	settings := config.Model{Name: "gpt-6-sol", Protocol: "responses"}
	server, model := scripted(t, settings, fakemodel.Response{})
	transcripts := []Request{converseWith(t, server, model)}
	for name, vendor := range vendors {
		transcripts = append(transcripts, converse(t, name))
		_, chat := standIn(t, vendor, name)
		_, err := chat.Complete(t.Context(), transcripts[0])
		assert.NoError(t, err, name)
	}
	for _, settings.Name = range []string{"gpt-6-sol", "gpt-6-astra"} {
		for _, req := range transcripts {
			server, model := scripted(t, settings, fakemodel.Response{})
			_, err := model.Complete(t.Context(), req)
			require.NoError(t, err)
			assert.Len(t, server.Requests()[0].Messages, len(req.Messages))
		}
	}
}

func TestReasoningThatNoLongerDecryptsIsDropped(t *testing.T) {
	_, model := scripted(t, config.Model{Name: "m", Protocol: "responses"}, fakemodel.Response{})
	echo := json.RawMessage(`{"model":"m","item_id":"msg_1","reasoning_items":[` + strings.Replace(thoughtItem,
		`,"novel":1`, "", 1) + `]}`)
	req := Request{Messages: []Message{hello.Messages[0], {Role: Assistant, Text: "hi", Echo: echo}, hello.Messages[0]}}
	_, err := model.Complete(t.Context(), req)
	assert.Equal(t, Transient, failureOf(t, err).Fault)
	assert.ErrorContains(t, err, "could not be verified")
	_, err = model.Complete(t.Context(), req)
	assert.NoError(t, err)
}

func TestResponsesStall(t *testing.T) {
	for d, after := range map[drip]time.Duration{
		{}:                                   silenceLimit,
		{stream(`{"type":"keepalive"}`), 60}: keepAliveLimit,
		{stream(`{"type":"response.output_text.delta"}`), 13}: 13*time.Minute + silenceLimit,
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			model := &client{
				model: config.Model{BaseURL: "http://127.0.0.1", Name: "m", Protocol: "responses"}, http: d,
			}
			_, err := model.Complete(t.Context(), hello)
			assert.Equal(t, causeStall, failureOf(t, err).Cause)
			assert.Equal(t, after, time.Since(start))
		})
	}
}
