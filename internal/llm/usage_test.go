package llm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/testing/standin/fakemodel"
)

func TestEachKindOfTokenHasItsPrice(t *testing.T) {
	used := Usage{Prompt: 1110, Cached: 1000, CacheWrites: 100, Completion: 1}
	assert.EqualValues(t, 10*4+1000*4+100*5+20, used.Cost(config.Price{Input: 4, Output: 20}))
	assert.EqualValues(t, 10*4+1000/2+100*8+20,
		used.Cost(config.Price{Input: 4, Cached: 0.5, CacheWrite: 8, Output: 20}))
	assert.Zero(t, used.Cost(config.Price{}))
	assert.Equal(t, Usage{Prompt: 10, Cached: 8, CacheWrites: 2}, Usage{10, 8, -1, 99, false}.sane())
}

func TestOpenAIGetsACacheKeyAndItsWritesAreCounted(t *testing.T) {
	for _, protocol := range []string{chatProtocol, responsesProtocol} {
		server, model := standInFor(t, fakemodel.OpenAI, config.Model{Name: "gpt-6-sol", Protocol: protocol})
		req := withTool
		req.Conversation = "task_1"
		first, second := goOn(t, model, &req).Usage, goOn(t, model, &req).Usage
		assert.Equal(t, "task_1", lastRequest(server).CacheKey)
		assert.Equal(t, first.Prompt, first.CacheWrites)
		assert.Equal(t, second.Prompt-first.Prompt, second.CacheWrites)
	}
}

func TestAHostThatRefusesTheCacheKeyIsLearned(t *testing.T) {
	_, model := standIn(t, fakemodel.Gemini, "gpt-6-sol")
	req := Request{Messages: hello.Messages, Conversation: "task_1"}
	_, err := model.Complete(t.Context(), req)
	assert.Equal(t, causeForm, failureOf(t, err).Cause)
	_, err = model.Complete(t.Context(), req)
	require.NoError(t, err)
}
