package llm

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnswers(t *testing.T) {
	call := func(fields string) string { return deltaEvent(`{"tool_calls":[{` + fields + `}]}`) }
	say := func(text string) string { return deltaEvent(`{"content":"` + text + `"}`) }
	stop := finishEvent("stop")
	for name, c := range map[string]struct {
		body, text string
		calls      []string
		cut        bool
	}{
		"nothing said":      {body: stream(stop)},
		"no last newline":   {body: stream(say("hi")) + "data:" + stop, text: "hi"},
		"carriage returns":  {body: strings.ReplaceAll(stream(say("hi"), stop), "\n", "\r\n"), text: "hi"},
		"many keep-alives":  {body: strings.Repeat(": keep-alive\n\n", 1000) + stream(say("hi"), stop), text: "hi"},
		"null error":        {body: stream(`{"error":null,"choices":[{"delta":{"content":"hi"}}]}`, stop), text: "hi"},
		"refusal":           {body: stream(deltaEvent(`{"refusal":"no"}`), stop), text: "no"},
		"split think tags":  {body: stream(say("<thi"), say("nk>hm</th"), say("ink> hi"), stop), text: "hi"},
		"cut while in tags": {body: stream(say("<think>hm"), finishEvent("length")), cut: true},
		"tags as a subject": {body: stream(say("Use <think>x</think>"), stop), text: "Use <think>x</think>"},
		"object arguments": {
			body: stream(call(`"function":{"name":"a","arguments":{"n":1}}`), stop), calls: []string{`a{"n":1}`},
		},
		"cut arguments": {
			body:  stream(call(`"function":{"name":"a","arguments":"{\"n"}`), finishEvent("length")),
			calls: []string{`a{"n`}, cut: true,
		},
		"one index and no ids": {
			body: stream(call(`"index":0,"function":{"name":"a","arguments":"{}"}`),
				call(`"index":0,"function":{"name":"a","arguments":"{}"}`), stop),
			calls: []string{"a{}", "a{}"},
		},
		"id and name on every piece": {
			body: stream(call(`"id":"x","function":{"name":"a","arguments":"{"}`),
				call(`"id":"x","function":{"name":"a","arguments":"}"}`), stop),
			calls: []string{"a{}"},
		},
		"interleaved calls": {
			body: stream(call(`"index":0,"function":{"name":"a"}`), call(`"index":1,"function":{"name":"b"}`),
				call(`"index":0,"function":{"arguments":"{\"n\":1}"}`), stop),
			calls: []string{`a{"n":1}`, "b{}"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			answer, err := New(serve(t, http.StatusOK, c.body).model).Complete(t.Context(), hello)
			require.NoError(t, err)
			assert.Equal(t, c.text, answer.Message.Text)
			assert.Equal(t, c.calls, spelled(answer.Message.Calls))
			assert.Equal(t, c.cut, answer.Cut)
		})
	}
}

func TestTheReasoningFieldIsJoinedIfItIsText(t *testing.T) {
	for echo, deltas := range map[string][]string{
		`{"model":"some-model","reasoning":"ab"}`: {`{"reasoning":"a"}`, `{"reasoning":null}`, `{"reasoning":"b"}`},
		"": {`{"reasoning":{"effort":"low"}}`, `{"reasoning":""}`},
	} {
		var events []string
		for _, delta := range deltas {
			events = append(events, deltaEvent(delta))
		}
		body := stream(append(events, finishEvent("stop"))...)
		answer, err := New(serve(t, http.StatusOK, body).model).Complete(t.Context(), hello)
		require.NoError(t, err)
		assert.Equal(t, echo, string(answer.Message.Echo))
	}
}

func TestReasoningDetailsAreJoined(t *testing.T) {
	piece := func(fields string) string { return deltaEvent(`{"reasoning_details":[{` + fields + `}]}`) }
	body := stream(
		piece(`"type":"reasoning.text","index":0,"text":"a","signature":""`),
		piece(`"type":"reasoning.text","index":0,"text":"b","novel":1`),
		piece(`"type":"reasoning.text","index":0,"signature":"s"`),
		piece(`"type":"reasoning.encrypted","index":0,"data":"d"`),
		finishEvent("stop"))
	answer, err := New(serve(t, http.StatusOK, body).model).Complete(t.Context(), hello)
	require.NoError(t, err)
	assert.JSONEq(t, `{"model":"some-model","reasoning_details":[
		{"type":"reasoning.text","index":0,"text":"ab","signature":"s","novel":1},
		{"type":"reasoning.encrypted","index":0,"data":"d"}]}`, string(answer.Message.Echo))
}
