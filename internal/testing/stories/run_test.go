package stories

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemirror"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
)

// inOneAnswer has a task make all its calls at once, and report when it has seen the last one end.
func (tm *team) inOneAnswer(calls ...fakemodel.Call) func() []store.Call {
	made := func() []store.Call {
		return read(tm, func(tx *store.Tx) []store.Call { return tx.Calls.OfStep(tx.Tasks.Active(1)[0].ID, 1) })
	}
	results := make(chan []store.Call, 1)
	tm.script(func(_ context.Context, t turn) *answer {
		switch {
		case !t.IsTask():
			return nil
		case t.Has("task", ""):
			return do(calls...)
		case made()[len(calls)-1].State != store.Finished:
			return &answer{Text: "Waiting."}
		}
		results <- made()
		return do(scripted.Report("done", "All tried."))
	})
	thread := tm.mention(ana, "run: the list")
	return func() []store.Call {
		tm.awaitReply(thread, "All tried.")
		return <-results
	}
}

func TestTheCallsOfOneAnswerRunInOrderHoweverSlowTheFirst(t *testing.T) {
	tm := newTeam(t)
	results := tm.inOneAnswer(scripted.Run("until test -e go; do sleep 0.1; done; echo first >> order; exit 1"),
		scripted.Run("echo second >> order"))
	tm.awaitWaiting("the job") // it has outlasted the few seconds for which a call is waited for
	tm.inRoot("touch go")
	assert.Equal(t, "exit 0", results()[1].Outcome)
	assert.Equal(t, "first\nsecond", tm.written("order"))
}

func TestATaskQueriesItsDevServerAndLeavesNoProcessBehind(t *testing.T) {
	tm := prepareSandbox(t, "node", "curl")
	tm.start()
	calls := tm.inOneAnswer(
		scripted.Use("run", args{
			"background": true, "command": `flock held node -e 'http.createServer((_, w) => w.end("up")).listen(3000)'`,
		}),
		scripted.Run("curl -fs --retry 60 --retry-delay 1 --retry-connrefused 127.0.0.1:3000"),
	)()
	assert.Equal(t, store.Running, calls[0].State)
	assert.Equal(t, "up", calls[1].Output)
	tm.inRoot("flock -w 60 held true")
}

func TestAHostIsAllowedForATaskWithOneClick(t *testing.T) {
	tm, outside := prepareSandbox(t, "curl"), fakemirror.New()
	defer outside.Close()
	tm.set(settings{
		"local_machine.env": []string{"http_proxy=" + outside.Proxy()},
		"people":            []settings{{"name": "operator", "slack": ana}},
	})
	tm.start()
	visit := func(host string) fakemodel.Call { return scripted.Run("curl -fsS " + host) }
	results := tm.inOneAnswer(visit(fakemirror.Elsewhere), visit(fakemirror.Elsewhere), visit(fakemirror.Further))

	card := tm.awaitCard("reach " + fakemirror.Elsewhere)
	tm.awaitWaiting("an approval")
	require.NoError(t, tm.slack.Click(card, ben, "Always"))
	assert.Equal(t, fakemirror.Elsewhere, tm.awaitApproval().Host, "it is not ben's machine")
	require.NoError(t, tm.slack.Click(card, ana, "This task"))
	tm.awaitCard("reach " + fakemirror.Further)
	require.NoError(t, tm.api.Decide(t.Context(), tm.awaitApproval().ID, false))

	calls := results()
	assert.False(t, slices.ContainsFunc(calls[:2], func(c store.Call) bool { return c.Failed }))
	assert.Contains(t, calls[2].Output, "owner said no to "+fakemirror.Further)
	assert.Equal(t, 2, outside.Served("GET"))
}
