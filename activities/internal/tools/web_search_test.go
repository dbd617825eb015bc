package tools

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakesearch"
	"superagent/internal/testing/teststore"
	"superagent/internal/view"
)

func TestWebSearchIsOfferedWithAProviderToWorkThatSomeoneAskedFor(t *testing.T) {
	var kit Kit
	assert.Equal(t, "unknown", toolNamed(kit.ForTask(), view.WebSearchTool, 0).Name)
	kit.Config.WebSearch.Provider = config.Brave
	db := teststore.Open(t)
	require.NoError(t, db.Do(t.Context(), func(tx *store.Tx) {
		for _, unasked := range []bool{false, true} {
			u := &use{tx: tx, agent: tx.Tasks.Add(store.Task{Speculative: unasked}).ID}
			_, err := toolNamed(kit.ForTask(), view.WebSearchTool, 0).run(u, `{"query":"go"}`)
			assert.Equal(t, unasked, err != nil, err)
		}
	}))
}

func TestAWebSearchOutwaitsOnlyAShortRateLimitAndItsResultsAreUntrusted(t *testing.T) {
	fake := fakesearch.New()
	defer fake.Close()
	var kit Kit
	kit.Config.WebSearch = config.WebSearch{Provider: config.Brave, URL: fake.URL, APIKey: fakesearch.Key}
	call := store.Call{Tool: view.WebSearchTool, Args: `{"query":"go"}`}
	var retried *service.Error

	fake.Busy.Store(true)
	call.At = store.Now()
	_, err := Serve(t.Context(), kit.ForTask(), call)
	require.ErrorAs(t, err, &retried)
	fake.Busy.Store(true)
	call.At = call.At.Add(-time.Minute)
	_, err = Serve(t.Context(), kit.ForTask(), call)
	require.ErrorContains(t, err, "rate limit")
	require.NotErrorAs(t, err, &retried)

	call.Output, err = Serve(t.Context(), kit.ForTask(), call)
	require.NoError(t, err)
	assert.Contains(t, call.Output, "1. Q&A\nhttps://found.example/1\nAbout go\n\n2. ")
	assert.True(t, view.Job(call).Untrusted)
}
