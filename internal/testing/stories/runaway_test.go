package stories

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/work"
)

func TestSpendStopsAtTheBudgetWhateverTheModelDoes(t *testing.T) {
	t.Parallel()
	const budget = 15_000
	for name, c := range map[string]struct {
		tokens int64
		model  func(turn) *answer
		told   string
	}{
		"it streams for ever": {
			// This is more than one call may have, so the task parks on the way.
			20 * budget, func(turn) *answer { return &answer{Endless: fakemodel.EndlessText} }, "went on without end",
		},
		"it cuts every stream": {
			budget / 2, func(turn) *answer {
				return &answer{Text: "Half", Fail: &fakemodel.Failure{CutStream: true}}
			}, "cut off",
		},
		"it reports no usage": {
			budget, func(t turn) *answer {
				search := scripted.Use("search", args{"query": fmt.Sprint("clue", len(t.Messages))})
				return &answer{Calls: toolCalls{search}, NoUsage: true}
			}, "used up its budget",
		},
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t, settings{"budgets.task.tokens": c.tokens})
			tm.script(func(_ context.Context, t turn) *answer {
				if t.IsTask() {
					return c.model(t)
				}
				return nil
			})
			thread := tm.mention(ana, "run: think hard")
			task := tm.awaitWaiting("a higher budget")
			tm.requireOnly(thread, c.told)
			spent := read(tm, func(tx *store.Tx) store.Spend { return tx.Spend.Of(task.ID, "") })
			t.Logf("budget %d, spent %d in %d calls", c.tokens, spent.Tokens, spent.Steps)
			assert.Len(t, tm.turns(turn.IsTask), int(spent.Steps))
			assert.GreaterOrEqual(t, spent.Tokens, c.tokens)
			assert.Less(t, spent.Tokens, c.tokens+10_000, "it is passed by no more than one prompt")
			assert.Equal(t, spent.Tokens, spent.Estimated)

			tm.script(func(context.Context, turn) *answer { return nil })
			tm.followUp(thread, ana, "continue")
			tm.await("another call", func() bool { return len(tm.turns(turn.IsTask)) > int(spent.Steps) })
		})
	}
}

func TestTheRoutersEndlessAnswersStopAtTheDaysBudget(t *testing.T) {
	tm := newTeam(t, settings{"budgets.day.tokens": 250_000})
	tm.script(func(context.Context, turn) *answer { return &answer{Endless: fakemodel.EndlessReasoning} })
	thread := tm.mention(ana, "hello")
	tm.awaitReply(thread, "went on without end")
	tm.await("the budget to stop it", func() bool {
		return read(tm, func(tx *store.Tx) bool { return work.Halted(tx, store.Router) && tx.Backlog().Posts == 0 })
	})
	assert.Equal(t, 2, tm.routerCalls())
	assert.Len(t, tm.replies(thread), 1)
}

func TestAVeryLongRequestStartsOneTask(t *testing.T) {
	tm := newTeam(t)
	tm.script(func(_ context.Context, t turn) *answer {
		if t.IsTask() {
			return do(scripted.Report("done", fmt.Sprint("Saw the end: ", t.Has("trigger", "最后一句"))))
		}
		return nil
	})
	tm.requireOnly(tm.mention(ana, strings.Repeat("字", 39_000)+" run: 最后一句"), "Saw the end: true")
	assert.Len(t, tm.tasks(), 1)
}

func TestATaskThatLoopsOnProgressNotesIsStopped(t *testing.T) {
	tm := newTeam(t)
	tm.script(func(_ context.Context, t turn) *answer {
		if t.IsTask() {
			return do(scripted.Report("progress", fmt.Sprint("Note ", len(t.Messages))))
		}
		return nil
	})
	thread := tm.mention(ana, "run: keep me posted")
	tm.awaitReply(thread, "kept repeating the same calls")
	tm.settle()
	assert.Len(t, tm.replies(thread), 4)
	assert.LessOrEqual(t, len(tm.turns(turn.IsTask)), 12)
}
