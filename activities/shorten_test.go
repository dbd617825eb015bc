package activities

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/testsuite"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/testing/teststore"
	"superagent/internal/work"
)

func TestARoutersTranscriptIsShortenedAfterItsAnswerAndNotBefore(t *testing.T) {
	s := teststore.Open(t)
	r, summaries := &ramble{T: t}, 0
	server := fakemodel.New(func(ctx context.Context, request fakemodel.Request) fakemodel.Response {
		if len(request.Tools) == 0 {
			owed, err := store.Get(ctx, s, func(tx *store.Tx) []store.Mail { return tx.Mail.Open() })
			assert.NoError(t, err)
			assert.Empty(t, owed, "somebody waits for the summary")
			summaries++
			if summaries == 1 {
				return fakemodel.WrongKey()
			}
		}
		return scripted.Plain(scripted.Read(request))
	})
	defer server.Close()
	model := config.Model{BaseURL: server.URL, Name: "scripted", ContextTokens: 1_000_000}
	cfg := config.Server{Models: config.Models{Router: model}}
	r.Activities = New(cfg, s, Services{}, slog.New(slog.DiscardHandler))
	for i := range 60 {
		r.do(func(tx *store.Tx) {
			work.Settings{}.Admit(tx, work.Event{
				Key: fmt.Sprint(i), Kind: store.Message, Text: strings.Repeat("Words. ", 500), Addressed: true,
				At: tx.Now, Thread: store.Thread{Source: "slack", Place: "C1", Ref: "1.0"},
				Author: work.Author{Handle: "slack:U1"},
			})
		})
		env := new(testsuite.WorkflowTestSuite).NewTestActivityEnvironment()
		env.RegisterActivity(r.Step)
		_, err := env.ExecuteActivity(r.Step, store.Router)
		require.NoError(t, err, "a summary that fails is no failure of the step")
	}
	assert.GreaterOrEqual(t, summaries, 3)
	assert.Less(t, summaries, 6, "each one costs the provider's cache")
	for _, request := range server.Requests() {
		assert.Less(t, request.Bytes, routerRoom*3/2)
	}
	assert.Empty(t, server.Violations())
}
