package llm

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"superagent/internal/config"
	"superagent/internal/testing/standin/fakemodel"
)

func TestFailures(t *testing.T) {
	says := func(message string) string { return `{"error":{"message":"` + message + `"}}` }
	partial := deltaEvent(`{"content":"hi"}`)
	for name, c := range map[string]struct {
		status int
		body   string
		fault  Fault
		cause  string
	}{
		"wrong key":         {401, says("Bad key " + testKey), Blocked, causeKey},
		"masked key":        {401, says("Incorrect API key provided: sk-test-****6789."), Blocked, causeKey},
		"key at the cut":    {500, strings.Repeat("x", longestDetail-10) + testKey, Transient, causeOutage},
		"gemini key":        {400, "[" + says("API key not valid.") + "]", Blocked, causeKey},
		"no balance":        {402, says("Insufficient Balance"), Blocked, causeBalance},
		"quota":             {429, `{"error":{"type":"insufficient_quota"}}`, Blocked, causeBalance},
		"gemini rate limit": {429, says("You exceeded your current quota"), Transient, causeRate},
		"forbidden":         {403, "", Blocked, causeAccess},
		"unknown model":     {400, says("Model Not Exist"), Blocked, causeModel},
		"ollama model":      {404, `{"error":"model 'x' not found"}`, Blocked, causeModel},
		"redirect":          {301, "", Blocked, causeAddress},
		"bad setting":       {400, says("Invalid max_tokens value"), Blocked, causeSettings},
		"openai overflow":   {400, `{"error":{"code":"context_length_exceeded"}}`, Overflow, causeOverflow},
		"vllm overflow": {
			400, `{"object":"error","message":"max_tokens is too large. ` +
				`This model's maximum context length is 8 tokens"}`, Overflow, causeOverflow,
		},
		"llama.cpp overflow": {
			500, `{"error":{"code":500,"type":"exceed_context_size_error"}}`, Overflow, causeOverflow,
		},
		"llama.cpp full":     {500, fakemodel.ContextFull().Fail.Body, Overflow, causeOverflow},
		"full in stream":     {200, stream(partial, fakemodel.ContextFull().Fail.Body), Overflow, causeOverflow},
		"anthropic overflow": {400, says("prompt is too long"), Overflow, causeOverflow},
		"too large":          {413, "<html>", Overflow, causeOverflow},
		"filter":             {400, says("Content Exists Risk"), Refused, causeFilter},
		"other refusal":      {400, says("no"), Refused, causeRefused},
		"gateway":            {502, "<html>Bad Gateway</html>", Transient, causeOutage},
		"error in a 200":     {200, `{"error":{"code":402,"message":"pay"}}`, Blocked, causeBalance},
		"page in a 200":      {200, "<html>\n" + testKey, Transient, causeGarbled},
		"no choices":         {200, `{"choices":[]}`, Transient, causeCut},
		"empty body":         {200, "", Transient, causeCut},
		"half a body":        {200, `{"choices":[{"mess`, Transient, causeGarbled},
		"no finish reason":   {200, stream(partial, "[DONE]"), Transient, causeCut},
		"overflow in stream": {200, ": wait\n\n" + stream(says("prompt is too long")), Overflow, causeOverflow},
		"error mid-stream":   {200, stream(partial, says("oops "+testKey)), Transient, causeOutage},
		"filtered answer":    {200, stream(partial, finishEvent("content_filter")), Refused, causeFilter},
		"out of resources":   {200, stream(partial, finishEvent("insufficient_system_resource")), Transient, causeCut},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, c.status, c.body)
			_, err := New(server.model).Complete(t.Context(), hello)
			failure := failureOf(t, err)
			assert.Equal(t, c.fault, failure.Fault)
			assert.Equal(t, c.cause, failure.Cause)
			assert.NotContains(t, err.Error(), "sk-test")
			assert.Len(t, server.sent, 1)
		})
	}
}

func TestRetryAfter(t *testing.T) {
	wait := func(status int, name, value string) time.Duration {
		_, err := New(serve(t, status, `{"error":"busy"}`, name, value).model).Complete(t.Context(), hello)
		return failureOf(t, err).RetryAfter
	}
	assert.Equal(t, 7*time.Second, wait(429, "Retry-After", "7"))
	assert.Equal(t, 7*time.Second, wait(200, "Retry-After", "7"))
	assert.Equal(t, 250*time.Millisecond, wait(429, "Retry-After-Ms", "250"))
	assert.Equal(t, longestRetryAfter, wait(429, "Retry-After", "1e30"))
	assert.Zero(t, wait(429, "Retry-After", "-1"))
	date := time.Now().Add(10 * time.Minute).UTC().Format(http.TimeFormat)
	assert.InDelta(t, 10, wait(503, "Retry-After", date).Minutes(), 1)
}

func TestUnreachable(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		panic(http.ErrAbortHandler)
	}))
	defer server.Close()
	_, err := New(config.Model{BaseURL: server.URL + "/" + testKey, APIKey: testKey, Name: "m"}).Complete(t.Context(),
		hello)
	assert.Equal(t, Transient, failureOf(t, err).Fault)
	assert.NotContains(t, err.Error(), testKey)

	_, err = New(config.Model{Name: "m"}).Complete(t.Context(), hello)
	assert.Equal(t, Blocked, failureOf(t, err).Fault)
}
