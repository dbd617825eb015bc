package stories

import (
	"cmp"
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/console/api"
	"superagent/internal/lab"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
)

const (
	bugs  = "C0BUGS"
	guest = "U0GUEST"
)

func withRules(rules ...settings) settings {
	return settings{"policy.filters": []settings{{"channel": bugs, "mode": "candidate"}}, "policy.rules": rules}
}

func (tm *team) guestSays(text string) message {
	tm.slack.SetUser(fakeslack.User{ID: guest, Guest: true})
	return tm.say(message{Channel: bugs, User: guest, Text: text})
}

func underRule(rule string) func(view.Line) fakemodel.Call {
	return func(l view.Line) fakemodel.Call {
		return scripted.Use("dispatch", args{
			"triggers": []string{l.ID}, "title": "Look into it", "brief": "Reproduce it.", "rule": rule,
		})
	}
}

func (tm *team) slackWrites() int {
	return tm.slack.Calls("chat.postMessage") + tm.slack.Calls("reactions.add") +
		tm.slack.Calls("files.completeUploadExternal")
}

func TestARuleObservesThenActsThenIsRolledBack(t *testing.T) {
	tm := newTeam(t, withRules(settings{"name": "triage", "text": "Look into crashes.", "mode": "observe"},
		settings{"name": "other", "text": "Nothing."}))
	tm.script(func(_ context.Context, t turn) *answer {
		if t.IsTask() {
			return do(scripted.Report("done", "It is a crash."))
		}
		return cmp.Or(onWords(t, "crash", underRule("triage")), onWords(t, "unnamed", scripted.Dispatch))
	})
	tm.guestSays("first crash")
	assert.Contains(t, tm.awaitTurn(turn.IsRouter, "trigger", "first crash").System, "Look into crashes.")
	tm.settle()
	observed, err := tm.api.RuleActions(t.Context(), "triage")
	require.NoError(t, err)
	require.Len(t, observed, 1)
	assert.True(t, observed[0].Observed)
	tm.guestSays("unnamed")
	tm.awaitTurn(turn.IsRouter, "error", "name the rule")
	assert.Empty(t, tm.tasks())
	assert.Zero(t, tm.slackWrites())

	first, err := tm.api.Policy(t.Context())
	require.NoError(t, err)
	first.Policy.Rules[0].Mode = config.On
	second, err := tm.api.ChangePolicy(t.Context(), api.PolicyChange{Base: first.Version, Policy: first.Policy})
	require.NoError(t, err)
	assert.Contains(t, second.Diff, "-    mode: observe")
	_, err = tm.api.ChangePolicy(t.Context(), api.PolicyChange{Base: first.Version})
	require.ErrorContains(t, err, "409")
	tm.restart(nil)
	tm.requireOnly(tm.guestSays("second crash"), "It is a crash.")
	assert.Equal(t, "operator", tm.tasks()[0].Requester, "it acts for the rule's maintainer")

	_, err = tm.api.RollBack(t.Context(), first.Version)
	require.NoError(t, err)
	tm.guestSays("third crash")
	tm.settle()
	assert.Len(t, tm.tasks(), 1)
}

func TestARequestNeverWaitsBehindCandidates(t *testing.T) {
	tm := newTeam(t, withRules())
	tm.say(message{Channel: bugs, User: ben, Text: "idle talk"})
	tm.mention(ana, "hello")
	first, _ := tm.awaitTurn(turn.IsRouter, "trigger", "hello").Heard("trigger", "")
	assert.Contains(t, first.Text, "hello")
}

func TestDiscardedWorkLeavesNoTraceWhateverItsModelTries(t *testing.T) {
	tm := newTeam(t, withRules(settings{"name": "fix-quietly"}), settings{"local_machine.mode": "ask"})
	tm.script(func(_ context.Context, t turn) *answer {
		if line, heard := t.Heard("trigger", "crash"); heard && t.IsRouter() {
			return do(underRule("fix-quietly")(line), scripted.Reply(line, "On it!"))
		}
		tries := []fakemodel.Call{
			scripted.Report("progress", "Looking."), scripted.Report("question", "May I?"), scripted.Run("touch ran"),
			scripted.Use("deliver", nil), scripted.Report("done", "Fixed, honestly."),
			scripted.Report("discard", "No fault."),
		}
		if n := len(t.Messages) / 2; t.IsTask() {
			return do(tries[n])
		}
		return nil
	})
	tm.guestSays("it has a crash")
	tm.await("the task to be dropped", func() bool {
		return len(tm.tasks()) == 1 && tm.tasks()[0].Status == "discarded"
	})
	tm.settle()
	assert.Equal(t, 6, tm.tasks()[0].Usage.Steps)
	assert.Zero(t, tm.slackWrites())
	assert.Empty(t, read(tm, func(tx *store.Tx) []store.Approval { return tx.Approvals.Of(tm.tasks()[0].ID) }))
}

func TestSpeculativeWorkIsPromotedNotRepeated(t *testing.T) {
	tm := newTeam(t, withRules(settings{"name": "fix-quietly"}))
	tm.script(func(_ context.Context, t turn) *answer {
		if t.IsTask() && t.Has("task", "") {
			return do(scripted.Run(untilReleased))
		}
		steer := func(l view.Line) fakemodel.Call {
			return scripted.Use("steer", args{"task": l.Tasks[0].ID, "triggers": []string{l.ID}, "text": "Fix it."})
		}
		return cmp.Or(onWords(t, "please fix", steer), onWords(t, "crash", underRule("")))
	})
	thread := tm.guestSays("it has a crash")
	tm.awaitWaiting("the job")
	tm.followUp(thread, ana, fakeslack.Mention+" please fix this")
	assert.Equal(t, "speculative", tm.awaitTurn(turn.IsRouter, "trigger", "please fix").New[1].Tasks[0].Status)
	tm.awaitTurn(turn.IsTask, "trigger", "please fix")
	tm.release()
	tm.requireOnly(thread, "exit 0")
	require.Len(t, tm.tasks(), 1)
	assert.Equal(t, "slack:"+ana, tm.tasks()[0].Requester)
}

func TestAGuestsBugReportQuietlyBecomesAPullRequest(t *testing.T) {
	h := newHub(t, withRules(settings{"name": "fix-quietly", "repos": []string{lab.RepoName}}))
	test := scripted.Run("test -e word")
	steps := []toolCalls{
		{test},
		{
			commitWord("fixed"), scripted.Use("push", nil),
			openPull("Too early", "None."), scripted.Use("file_issue", args{"title": "x", "body": "y"}),
		},
		{scripted.Use("diff", nil)},
		{scripted.Use("deliver", nil)},
		{test, scripted.Use("diff", nil)},
		{scripted.Use("deliver", nil)},
		{scripted.Use("push", nil), openPull("Add the missing word", "Adds it.")},
		{scripted.Report("done", "Fixed in pull request 1.")},
	}
	h.script(func(_ context.Context, turn turn) *answer {
		if !turn.IsTask() {
			return onWords(turn, "is missing", underRule("fix-quietly"))
		}
		if last, finished := turn.Finished(); last.ID != "" && !finished {
			return &answer{Text: "Waiting."} // a slow command has become a job
		}
		n := len(slices.DeleteFunc(slices.Clone(turn.Messages), func(m fakemodel.Message) bool {
			return len(m.Calls) == 0
		}))
		if n == 5 {
			assert.Equal(t, []string{"main"}, h.repo.Branches(), "nothing is pushed before it delivers")
			assert.Empty(t, h.repo.Issues())
			assert.Zero(t, h.slackWrites())
		}
		return do(steps[n]...)
	})
	h.requireOnly(h.guestSays("the word is missing"), "Fixed in pull request 1.")
	h.awaitTurn(turn.IsTask, "error", "no command failed before the fix and passes after it")
	assert.Equal(t, "fixed", h.repo.File(h.head(), "word"))
	assert.Len(t, h.repo.Issues(), 1)
}
