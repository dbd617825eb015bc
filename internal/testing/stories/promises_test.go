package stories

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
)

func TestNarrationIsNeverPostedAndCodeKeepsThePromise(t *testing.T) {
	tm := newTeam(t)
	tm.script(func(_ context.Context, t turn) *answer {
		a := scripted.Plain(t)
		a.Text = "Let me think aloud."
		if t.IsRouter() && !t.Has("trigger", "run:") {
			a.Calls = nil
		}
		return &a
	})
	tm.requireOnly(tm.mention(ana, "hello"), "could not work out a reply")
	assert.Equal(t, 2, tm.routerCalls(), "it is reminded once")
	tm.requireOnly(tm.mention(ana, "run: echo forty-two"), "is done: exit 0: forty-two")
	assert.Empty(t, tm.slack.Messages(func(m message) bool { return strings.Contains(m.Text, "aloud") }))
}

func TestATaskThatFallsSilentIsRemindedThenFailed(t *testing.T) {
	tm := newTeam(t)
	tm.script(func(_ context.Context, t turn) *answer {
		if t.IsTask() {
			return &answer{Text: "All finished, I believe."}
		}
		return nil
	})
	tm.requireOnly(tm.mention(ana, "run: true"), "without reporting")
	assert.Len(t, tm.turns(turn.IsTask), 2)
	assert.Equal(t, "failed", tm.tasks()[0].Status)
}

func TestALongReplyIsRefusedNotCut(t *testing.T) {
	t.Parallel()
	for name, long := range map[string]string{
		"English": strings.Repeat("word ", 101), "Chinese": strings.Repeat("字", 168),
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t)
			tm.script(func(_ context.Context, t turn) *answer {
				if t.Has("error", "101 words") {
					return do(scripted.Reply(t.All[0], "In short: yes."))
				}
				return do(scripted.Reply(t.All[0], long))
			})
			tm.requireOnly(tm.mention(ana, "well?"), "In short: yes.")
		})
	}
}

func TestLongThingsAreAttachedVerbatim(t *testing.T) {
	t.Parallel()
	report := strings.Repeat("a <b> & 报告 line\n", 700)
	play := func(t *testing.T) *team {
		tm := newTeam(t)
		tm.script(func(_ context.Context, t turn) *answer {
			if line, ok := t.Heard("report", ""); ok {
				return do(scripted.Reply(line, "<!channel> <@U0BEN> see the **report**.", line.ID))
			}
			if t.IsTask() {
				return do(scripted.Report("done", report))
			}
			return nil
		})
		return tm
	}
	t.Run("as a file", func(t *testing.T) {
		tm := play(t)
		tm.slack.FailNext("files.completeUploadExternal", fakeslack.Fault{Error: "internal_error"})
		thread := tm.mention(ana, "run: the audit")
		tm.awaitReply(thread, "report")
		tm.settle()
		replies := tm.slack.Replies(thread)
		require.Len(t, replies, 2)
		assert.Equal(t, "&lt;!channel&gt; &lt;@U0BEN&gt; see the *report*.", replies[0].Text)
		assert.Equal(t, report, replies[1].Files[0].Content)
	})
	t.Run("in parts, by an app that may not upload", func(t *testing.T) {
		tm := play(t)
		tm.slack.FailNext("files.getUploadURLExternal", fakeslack.Fault{Error: "missing_scope"})
		thread := tm.mention(ana, "run: the audit")
		tm.awaitReply(thread, "report")
		tm.settle()
		shown := strings.NewReplacer("```\n", "", "\n```", "", "&lt;", "<", "&gt;", ">", "&amp;", "&")
		assert.Equal(t, report, shown.Replace(strings.Join(tm.replies(thread)[1:], "")))
	})
}

func TestAPostArrivesOnceWhateverSlackDoes(t *testing.T) {
	t.Parallel()
	for name, faults := range map[string][]fakeslack.Fault{
		"the response is lost":     {{Lost: true}},
		"503 for a while":          {{Status: 503}, {Status: 503}, {Status: 503}},
		"rate limits and mistakes": {{Status: 429}, {Error: "fatal_error"}},
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t)
			tm.slack.FailNext("chat.postMessage", faults...)
			thread := tm.mention(ana, "first")
			tm.awaitTurn(turn.IsRouter, "trigger", "first")
			tm.followUp(thread, ana, fakeslack.Mention+" second")
			tm.requireOnly(thread, "first", "second")
		})
	}
}

func TestAPostThatCanNeverArriveHoldsUpNothing(t *testing.T) {
	tm := newTeam(t)
	tm.slack.FailNext("chat.postMessage", fakeslack.Fault{Error: "restricted_action"})
	thread := tm.mention(ana, "first")
	tm.settle()
	tm.followUp(thread, ana, fakeslack.Mention+" second")
	tm.requireOnly(thread, "second")
}

func TestTasksAndThreadsAreManyToMany(t *testing.T) {
	tm := newTeam(t)
	tm.requireOnly(tm.mention(ben, "the incident thread"), "incident")
	incident, shared := tm.slack.Messages(func(m message) bool { return m.User == ben })[0], tm.triggers()[0].Thread
	var left atomic.Bool
	tm.script(func(_ context.Context, t turn) *answer {
		switch {
		case !t.IsTask():
			return nil
		case t.Has("task", ""):
			return do(scripted.Use("subscribe", args{"thread": shared}), scripted.Report("question", "Watching."))
		case t.Has("trigger", "one of you") && left.CompareAndSwap(false, true):
			return do(scripted.Use("unsubscribe", args{"thread": shared}))
		}
		return &answer{Text: "Noted."}
	})
	tm.requireOnly(tm.mention(ana, "run: watch"), "Watching.")
	tm.requireOnly(tm.mention(ana, "run: watch too"), "Watching.")
	hearers := func(words string) int {
		tm.followUp(incident, ben, words)
		tm.settle()
		return len(tm.turns(func(t turn) bool { return t.IsTask() && t.Has("trigger", words) }))
	}
	assert.Equal(t, 2, hearers("one of you can go"))
	assert.Equal(t, 1, hearers("it is over"))
}

func TestWhatIsNotATasksBusinessGoesBackToTheRouter(t *testing.T) {
	tm, slow := newTeam(t), make(gate)
	tm.script(func(ctx context.Context, t turn) *answer {
		if line, ok := t.Heard("trigger", "lunch"); ok && t.IsTask() {
			return do(scripted.Use("hand_back", args{"triggers": []string{line.ID}}))
		}
		if t.IsTask() && t.Has("job", "finished") {
			slow.pass(ctx)
		}
		return nil
	})
	thread := tm.mention(ana, "run: "+untilReleased+"; echo finished")
	tm.awaitWaiting("the job")
	tm.followUp(thread, ana, fakeslack.Mention+" what is for lunch?")
	tm.requireOnly(thread, "lunch")

	tm.release()
	tm.awaitTurn(turn.IsTask, "job", "finished")
	tm.followUp(thread, ana, fakeslack.Mention+" one more thing")
	close(slow)
	tm.requireOnly(thread, "lunch", "finished", "one more thing")
}

func TestDispatchTakesAlongWhatArrivedMeanwhile(t *testing.T) {
	tm, slow := newTeam(t), make(gate)
	tm.script(func(ctx context.Context, _ turn) *answer { slow.pass(ctx); return nil })
	thread := tm.mention(ana, "run: true")
	tm.awaitTurn(turn.IsRouter, "trigger", "run:")
	tm.followUp(thread, ana, "and be careful")
	tm.awaitNoneHeld()
	close(slow)
	tm.requireOnly(thread, "exit 0")
	assert.True(t, tm.turns(turn.IsTask)[0].Has("trigger", "be careful"))
}

func TestSteeringReopensATaskWithItsTranscript(t *testing.T) {
	tm := newTeam(t)
	thread := tm.mention(ana, "run: echo first-result")
	tm.requireOnly(thread, "first-result")
	tm.awaitClosed(tm.tasks()[0].ID)
	tm.script(func(_ context.Context, t turn) *answer {
		if line, ok := t.Heard("trigger", "now"); ok && t.IsRouter() {
			return do(scripted.Use("steer", args{
				"task": line.Tasks[0].ID, "triggers": []string{line.ID}, "text": "More.",
			}))
		}
		return nil
	})
	tm.followUp(thread, ana, "now run: echo second-result")
	tm.requireOnly(thread, "first-result", "second-result")
	assert.Len(t, tm.tasks(), 1)
	assert.True(t, slices.ContainsFunc(tm.awaitTurn(turn.IsTask, "steer", "More.").All, func(l view.Line) bool {
		return l.Kind == "job" && strings.Contains(l.Text, "first-result")
	}))
}
