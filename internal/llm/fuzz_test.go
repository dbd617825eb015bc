package llm

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"superagent/internal/config"
)

// fixedAnswer answers every request alike, with no network.
type fixedAnswer struct {
	status int
	body   string
}

func (a fixedAnswer) Do(*http.Request) (*http.Response, error) {
	return &http.Response{
		StatusCode: a.status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(a.body)),
	}, nil
}

func FuzzAnswer(f *testing.F) {
	f.Add(uint16(0), stream(deltaEvent(`{"content":"hi","tool_calls":[{"index":0,"id":"a","function":{"name":"run",`+
		`"arguments":"{"}}]}`), finishEvent("stop"), "[DONE]"))
	f.Add(uint16(0), `{"choices":[{"message":{"content":[{"type":"text","text":"hi"}],`+
		`"tool_calls":[{"function":{"name":"run"}}]},"finish_reason":"stop"}]}`)
	f.Add(uint16(0), stream(`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"a",`+
		`"name":"run","arguments":"{}"}}`,
		`{"type":"response.completed","response":{"status":"completed","usage":{"input_tokens":1,"output_tokens":1}}}`))
	f.Add(uint16(229), `{"error":{"message":"`+testKey+`: try again in 2s","code":429}}`)
	f.Add(uint16(0), stream(deltaEvent(`{"content":"hi"}`),
		`{"choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":-5,"completion_tokens":-1}}`))
	f.Add(uint16(0), interleaved)
	f.Fuzz(func(t *testing.T, status uint16, body string) {
		for _, protocol := range []string{"chat", "responses", "anthropic"} {
			model := config.Model{BaseURL: "http://127.0.0.1", APIKey: testKey, Name: "some-model", Protocol: protocol}
			answer, err := (&client{
				model: model, http: fixedAnswer{http.StatusOK + int(status)%400, body},
			}).Complete(t.Context(), hello)
			if err != nil {
				failure := failureOf(t, err)
				require.NotEmpty(t, failure.Fault)
				require.NotContains(t, failure.Error(), testKey)
				require.GreaterOrEqual(t, int64(failure.RetryAfter), int64(0))
				continue
			}
			_, err = json.Marshal(answer.Message)
			require.NoError(t, err, "an answer can be stored")
			require.GreaterOrEqual(t, min(answer.Usage.Prompt, answer.Usage.Cached, answer.Usage.Completion), 0,
				"no answer refunds a budget")
			taken := map[string]bool{"": true}
			for _, call := range answer.Message.Calls {
				require.False(t, taken[call.ID], "each call has an id of its own")
				taken[call.ID] = true
			}
		}
	})
}
