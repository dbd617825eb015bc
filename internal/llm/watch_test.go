package llm

import (
	"context"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/testing/standin/fakemodel"
)

// drip answers without a network, with one line each minute, and then falls silent.
type drip struct {
	line  string
	times int
}

func (d drip) Do(req *http.Request) (*http.Response, error) {
	r, w := io.Pipe()
	go func() {
		defer func() { _ = w.CloseWithError(req.Context().Err()) }()
		for range d.times {
			select {
			case <-time.After(time.Minute):
				_, _ = io.WriteString(w, d.line)
			case <-req.Context().Done():
				return
			}
		}
		<-req.Context().Done()
	}()
	return &http.Response{StatusCode: http.StatusOK, Body: r}, nil
}

func (d drip) model() Model {
	return &client{model: config.Model{BaseURL: "http://127.0.0.1", Name: "m"}, http: d}
}

func TestACallIsBoundedInTime(t *testing.T) {
	word := stream(deltaEvent(`{"content":"a"}`))
	for name, c := range map[string]struct {
		drip  drip
		after time.Duration
		cause string
	}{
		"silence":          {drip{}, silenceLimit, causeStall},
		"only keep-alives": {drip{": keep-alive\n\n", 60}, keepAliveLimit, causeStall},
		"silence midway":   {drip{word, 10}, 10*time.Minute + silenceLimit, causeStall},
		"slow and endless": {drip{word, 60}, defaultTimeout, causeSlow},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				answer, err := c.drip.model().Complete(t.Context(), hello)
				assert.Equal(t, c.cause, failureOf(t, err).Cause)
				assert.Positive(t, answer.Usage.Prompt)
				assert.Equal(t, c.after, time.Since(start))
			})
		})
	}
}

func TestEndedContextIsNotAFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		answer, err := drip{}.model().Complete(ctx, hello)
		require.Equal(t, context.DeadlineExceeded, err)
		assert.Positive(t, answer.Usage.Prompt, "the provider may bill a call that we left")
	})
}

// onEachProtocol gives test a model that always answers in one way.
func onEachProtocol(t *testing.T, response fakemodel.Response, test func(*testing.T, Model)) {
	for _, protocol := range []string{chatProtocol, responsesProtocol, anthropicProtocol} {
		t.Run(protocol, func(t *testing.T) {
			server := fakemodel.New(func(context.Context, fakemodel.Request) fakemodel.Response { return response })
			defer server.Close()
			if protocol == anthropicProtocol {
				server.SetVendor(fakemodel.Anthropic)
			}
			test(t, New(config.Model{BaseURL: server.URL, Name: "m", Protocol: protocol}))
		})
	}
}

func TestAnEndlessAnswerIsCutAndCounted(t *testing.T) {
	for _, endless := range fakemodel.EveryEndless {
		t.Run(string(endless), func(t *testing.T) {
			onEachProtocol(t, fakemodel.Response{Endless: endless}, func(t *testing.T, model Model) {
				answer, err := model.Complete(t.Context(), Request{Messages: hello.Messages, Allowance: 1})
				assert.Equal(t, causeEndless, failureOf(t, err).Cause)
				assert.InEpsilon(t, leastTokens, answer.Usage.Completion, 0.4)
				assert.True(t, answer.Usage.Estimated)
			})
		})
	}
}

func TestWithNoBudgetAnEndlessAnswerIsStillCut(t *testing.T) {
	onEachProtocol(t, fakemodel.Response{Endless: fakemodel.EndlessText}, func(t *testing.T, model Model) {
		answer, err := model.Complete(t.Context(), hello)
		assert.Equal(t, Runaway, failureOf(t, err).Fault)
		assert.InEpsilon(t, mostTokens, answer.Usage.Completion, 0.05)
	})
}

func TestEndlessAnswersLeaveMemoryFlat(t *testing.T) {
	liveHeap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	onEachProtocol(t, fakemodel.Response{Endless: fakemodel.EndlessLine}, func(t *testing.T, model Model) {
		before := liveHeap()
		for range 10 {
			_, err := model.Complete(t.Context(), hello)
			require.Equal(t, Runaway, failureOf(t, err).Fault)
		}
		assert.Less(t, liveHeap()-before, 4<<20, "each of those answers was larger")
	})
}

func TestTheLongestRealAnswerIsWhole(t *testing.T) {
	text := strings.Repeat("word", 128_000)
	onEachProtocol(t, fakemodel.Response{Text: text}, func(t *testing.T, model Model) {
		answer, err := model.Complete(t.Context(), hello)
		require.NoError(t, err)
		assert.Len(t, answer.Message.Text, len(text))
		assert.False(t, answer.Usage.Estimated)
	})
}

func TestWhatTheProviderDoesNotCountIsEstimated(t *testing.T) {
	const tokens = 3000
	text := strings.Repeat("字", tokens)
	call := fakemodel.Use("write", map[string]string{"text": text})
	for name, response := range map[string]fakemodel.Response{
		"no usage":            {Text: text, NoUsage: true},
		"no usage for a call": {Calls: []fakemodel.Call{call}, NoUsage: true},
		"cut off":             {Text: text, Fail: &fakemodel.Failure{CutStream: true}},
	} {
		t.Run(name, func(t *testing.T) {
			onEachProtocol(t, response, func(t *testing.T, model Model) {
				answer, err := model.Complete(t.Context(), Request{Messages: []Message{{Role: User, Text: text}}})
				assert.Equal(t, response.Fail != nil, err != nil, err)
				assert.InEpsilon(t, tokens, answer.Usage.Prompt, 0.3)
				assert.InEpsilon(t, tokens, answer.Usage.Completion, 0.1)
				assert.True(t, answer.Usage.Estimated)
			})
		})
	}
}

func TestAFailureCostsOnlyIfTheModelWorked(t *testing.T) {
	const failed = `{"error":{"message":"Overloaded"}}`
	filtered := stream(`{"usage":{"prompt_tokens":70,"completion_tokens":9}}`, finishEvent("content_filter"))
	for name, c := range map[string]struct {
		status int
		body   string
		want   Usage
	}{
		"an outage":             {http.StatusServiceUnavailable, failed, Usage{}},
		"an error at the start": {http.StatusOK, stream(failed), Usage{}},
		"an error midway": {
			http.StatusOK, stream(deltaEvent(`{"content":"one two"}`), failed),
			Usage{Prompt: 5, Completion: 2, Estimated: true},
		},
		"a filtered answer": {http.StatusOK, filtered, Usage{Prompt: 70, Completion: 9}},
	} {
		answer, err := New(serve(t, c.status, c.body).model).Complete(t.Context(), hello)
		require.Error(t, err, name)
		assert.Equal(t, c.want, answer.Usage, name)
	}
}
