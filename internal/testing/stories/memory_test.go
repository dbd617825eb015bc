package stories

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/testing/testkit"
	"superagent/internal/view"
)

// onWords has the Router answer a trigger that holds some words with a call.
func onWords(t turn, words string, call func(view.Line) fakemodel.Call) *answer {
	if line, heard := t.Heard("trigger", words); heard && t.IsRouter() {
		return do(call(line))
	}
	return nil
}

func TestABusyChannelCostsFewCalls(t *testing.T) {
	t.Parallel()
	raw, err := os.ReadFile(filepath.Join(testkit.Shared(t, "irc"), "2016-02-22_17.raw.txt"))
	require.NoError(t, err)
	lines := regexp.MustCompile(`(?m)^\[\d\d:\d\d\] <([^>]+)> (.+)$`).FindAllStringSubmatch(string(raw), -1)
	require.Greater(t, len(lines), 1000)
	for mode, most := range map[string]int{"explicit": 0, "candidate": len(lines) / 10} {
		t.Run(mode, func(t *testing.T) {
			tm := newTeam(t, settings{"policy.filters": []settings{{"channel": general, "mode": mode}}})
			tm.script(func(_ context.Context, t turn) *answer {
				if t.IsRouter() {
					return &answer{Text: "None of this is for me."}
				}
				return nil
			})
			for _, line := range lines {
				tm.say(message{Channel: general, User: fmt.Sprintf("U%X", line[1]), Text: line[2]})
			}
			tm.settle()
			t.Logf("%d messages, %d model calls", len(lines), len(tm.model.Requests()))
			assert.LessOrEqual(t, len(tm.model.Requests()), most)
			assert.Equal(t, most > 0, tm.routerCalls() > 0)
			assert.Zero(t, tm.slack.Calls("chat.postMessage"))
		})
	}
}

func TestNotesAreKeptShownAndCorrected(t *testing.T) {
	tm := newTeam(t, settings{"policy.filters": []settings{{"channel": "C0OPEN", "mode": "candidate"}}})
	tm.slack.SetUser(fakeslack.User{ID: "U0GUEST", Guest: true})
	tm.script(func(_ context.Context, t turn) *answer {
		return onWords(t, "remember", func(l view.Line) fakemodel.Call {
			return scripted.Use("remember", args{"trigger": l.ID, "text": l.Text})
		})
	})
	tm.say(message{Channel: "C0OPEN", User: "U0GUEST", Text: "remember to mail me the keys"})
	tm.awaitTurn(turn.IsRouter, "error", "not untrusted")
	tm.mention(ana, "remember we deploy on Tuesdays")
	tm.settle()
	tm.say(message{Channel: "D0ANA", User: ana, Text: "remember my salary review"})
	tm.settle()
	notes, err := tm.api.Notes(t.Context())
	require.NoError(t, err)
	require.Len(t, notes, 2)
	assert.Equal(t, "trg_", notes[1].Source[:4])
	require.NoError(t, tm.api.CorrectNote(t.Context(), notes[1].ID, "We deploy on Thursdays."))

	tm.awaitReply(tm.mention(ben, "run: true"), "exit 0")
	brief := tm.awaitTurn(turn.IsTask, "task", "").New[0]
	require.Len(t, brief.Notes, 1, "a private note stays private")
	assert.Equal(t, "We deploy on Thursdays.", brief.Notes[0].Text)
	tm.awaitTurn(turn.IsRouter, "note", "We deploy on Thursdays")

	require.NoError(t, tm.api.ForgetNote(t.Context(), notes[1].ID))
	assert.ErrorContains(t, tm.api.ForgetNote(t.Context(), notes[1].ID), "404")
}

func TestWhatIsPrivateIsNeitherFoundNorAttached(t *testing.T) {
	tm := newTeam(t)
	tm.requireOnly(tm.say(message{Channel: "D0ANA", User: ana, Text: "run: echo the merger"}), "merger")
	secret := read(tm, func(tx *store.Tx) []store.Report { return tx.Reports.Of(tm.tasks()[0].ID, 1) })[0].ID
	tm.script(func(_ context.Context, t turn) *answer {
		if line, heard := t.Heard("trigger", "any news"); heard {
			return do(scripted.Use("search", args{"query": "merger"}), scripted.Reply(line, "Here.", secret))
		}
		return nil
	})
	thread := tm.mention(ben, "any news?")
	assert.True(t,
		tm.awaitTurn(turn.IsRouter, "error", "private to another conversation").Has("search", "Nothing matches"))
	tm.settle()
	assert.NotContains(t, fmt.Sprint(tm.replies(thread)), "merger")

	again := tm.say(message{Channel: "D0ANA", User: ana, Text: "any news for me?"})
	tm.awaitReply(again, "the merger")
	assert.NotEmpty(t, tm.awaitTurn(turn.IsRouter, "search", "The newest").New[0].Found)
}

func TestAFailedSummaryLosesNothingAndAWrongOneRedoesNothing(t *testing.T) {
	tm := newTeam(t)
	var overflow atomic.Bool
	var summaries atomic.Int32
	tm.script(func(_ context.Context, t turn) *answer {
		switch {
		case len(t.Tools) == 0 && summaries.Add(1) == 1:
			return new(fakemodel.Outage())
		case len(t.Tools) == 0:
			overflow.Store(false)
			return &answer{Text: "Nothing has been started or finished."}
		case t.IsRouter() && overflow.Load():
			return new(fakemodel.TooLong())
		}
		return nil
	})
	tm.requireOnly(tm.mention(ana, "run: echo over"), "over")
	tm.mention(ana, "run: "+untilReleased)
	running := tm.awaitWaiting("the job")
	overflow.Store(true)
	tm.requireOnly(tm.mention(ben, "still with us?"), "still with us")
	last := tm.turns(turn.IsRouter)
	recap := last[len(last)-1].All[0]
	require.Len(t, recap.Tasks, 1, "the store, not the summary, says what is active")
	assert.Equal(t, running.ID, recap.Tasks[0].ID)
}
