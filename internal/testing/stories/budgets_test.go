package stories

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
)

// busyFor has each task make some different calls, and then report.
func (tm *team) busyFor(steps int) {
	tm.script(func(_ context.Context, t turn) *answer {
		if n := len(t.Messages) / 2; t.IsTask() && n < steps {
			return do(scripted.Use("search", args{"query": fmt.Sprint("clue", n)}))
		} else if t.IsTask() {
			return do(scripted.Report("done", "Found it."))
		}
		return nil
	})
}

func TestATaskPausesAtItsBudgetAndItsRequesterCanRaiseIt(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]settings{
		"steps": {"budgets.task.steps": 3}, "tokens": {"budgets.task.tokens": 6000},
		"money": {"budgets.task.money": 6, "model.price": settings{"input": 1000, "output": 1000}},
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t, limit)
			tm.busyFor(4)
			thread := tm.mention(ana, "run: think hard")
			tm.requireOnly(thread, "used up its budget")
			spent := tm.awaitWaiting("a higher budget").Usage.Steps
			assert.Len(t, tm.turns(turn.IsTask), spent)
			tm.followUp(thread, ben, "continue")
			tm.settle()
			assert.Len(t, tm.turns(turn.IsTask), spent, "a bystander cannot raise it")
			tm.followUp(thread, ana, "Continue.")
			tm.await("more steps", func() bool { return len(tm.turns(turn.IsTask)) > spent })
			tm.restart(settings{"budgets.task": settings{"steps": 100}})
			tm.awaitReply(thread, "Found it.")
		})
	}
}

func TestDailyBudgetsNeedAMaintainer(t *testing.T) {
	tm := newTeam(t, settings{"budgets.person.steps": 2, "budgets.day.steps": 7, "maintainers": []string{ben}})
	tm.keepToOneDay()
	tm.busyFor(2)
	thread := tm.mention(ana, "run: think hard")
	tm.requireOnly(thread, "your model budget for today")
	tm.followUp(thread, ben, "continue")
	tm.requireOnly(thread, "your model budget for today", "Found it.")
	for range 2 {
		tm.requireOnly(tm.mention(ana, "hello"), "hello")
	}
	late := tm.mention(ana, "one more")
	tm.awaitReply(late, "the team's model budget")
	assert.Len(t, tm.model.Requests(), 7)
	require.NoError(t, tm.api.Raise(t.Context(), "everything"))
	tm.requireOnly(late, "the team's model budget", "one more")
}

func TestATightLoopIsCaughtWithinTenCalls(t *testing.T) {
	t.Parallel()
	for name, period := range map[string]int{"repeating": 1, "alternating": 2} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t)
			tm.script(func(_ context.Context, t turn) *answer {
				if t.IsTask() {
					return do(scripted.Run(fmt.Sprint("echo ", len(tm.turns(turn.IsTask))%period)))
				}
				return nil
			})
			tm.requireOnly(tm.mention(ana, "run: in circles"), "kept repeating the same calls")
			tm.awaitTurn(turn.IsTask, "nudge", "You keep making the same calls")
			assert.LessOrEqual(t, len(tm.turns(turn.IsTask)), 10)
		})
	}
}

func TestPauseAndResumeLoseNothing(t *testing.T) {
	tm := newTeam(t)
	running := tm.mention(ana, "run: "+untilReleased)
	tm.awaitWaiting("the job")
	out, err := tm.command("", "superagent", "pause", "--config", tm.file())
	require.NoError(t, err, out)
	calls := len(tm.model.Requests())
	waiting := tm.mention(ben, "run: echo later")
	tm.awaitReply(waiting, "paused")
	tm.release()
	tm.await("the job to end", func() bool {
		return len(read(tm, func(tx *store.Tx) []store.Call { return tx.Calls.Unfinished(tm.tasks()[0].ID) })) == 0
	})
	tm.restart(nil)
	assert.Len(t, tm.model.Requests(), calls)
	out, err = tm.command("", "superagent", "resume", "--config", tm.file())
	require.NoError(t, err, out)
	tm.requireOnly(running, "exit 0")
	tm.requireOnly(waiting, "paused", "later")
}

func TestEmptySummariesAreCharged(t *testing.T) {
	tm := newTeam(t, settings{"budgets.day.steps": 2})
	tm.requireOnly(tm.mention(ana, "hello"), "hello")
	tm.script(func(_ context.Context, t turn) *answer {
		if len(t.Tools) == 0 {
			return &answer{Text: " "}
		}
		return new(fakemodel.TooLong())
	})
	tm.awaitReply(tm.mention(ana, "again"), "the team's model budget")
	assert.Len(t, tm.turns(func(t turn) bool { return len(t.Tools) == 0 }), 1)
}

func TestTalkCannotUseUpWhatRequestsNeed(t *testing.T) {
	tm := newTeam(t, withRules(), settings{"budgets.unasked.steps": 1})
	tm.guestSays("first")
	tm.settle()
	tm.guestSays("second")
	assert.Contains(t, tm.awaitTrigger("second").Reason, "budget for unasked work")
	tm.requireOnly(tm.say(message{Channel: bugs, User: ana, Text: fakeslack.Mention + " hello"}), "hello")
	assert.Equal(t, 2, tm.routerCalls())
}
