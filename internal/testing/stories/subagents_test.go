package stories

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
)

// delegating has a task give two subagents a command each, which notes its pid and waits, and sum up their reports.
func delegating(t *testing.T) (*team, message) {
	tm := newTeam(t)
	tm.script(func(_ context.Context, t turn) *answer {
		brief, isSubagent := t.Heard("task", "piece")
		reports := slices.DeleteFunc(slices.Clone(t.All), func(l view.Line) bool { return l.Kind != "report" })
		switch {
		case t.IsRouter():
			return nil
		case isSubagent:
			return do(scripted.Run(fmt.Sprintf("echo $$ > %s; %s; echo result-of-%[1]s", brief.Title, untilReleased)))
		case t.Has("trigger", "split it"):
			return do(scripted.Use("delegate", args{"title": "left", "brief": "A piece."}),
				scripted.Use("delegate", args{"title": "right", "brief": "A piece."}))
		case len(reports) == 2:
			return do(scripted.Report("done",
				fmt.Sprint("Both came back, with ", len(reports[0].Text+reports[1].Text), " characters.")))
		}
		return nil
	})
	thread := tm.mention(ana, "run: split it")
	tm.await("both subagents to be at work at once", func() bool {
		return tm.written("left") != "" && tm.written("right") != ""
	})
	return tm, thread
}

func subagentsOf(tm *team) (parent store.Task, children []store.Task) {
	parent = read(tm, func(tx *store.Tx) store.Task {
		tasks := tx.Tasks.Active(10)
		return tasks[slices.IndexFunc(tasks, func(t store.Task) bool { return t.Parent == "" })]
	})
	return parent, read(tm, func(tx *store.Tx) []store.Task { return tx.Tasks.Subagents(parent.ID) })
}

func TestSubagentsWorkInParallelUnseenByTheRouter(t *testing.T) {
	tm, thread := delegating(t)
	parent, children := subagentsOf(tm)
	tm.release()
	tm.requireOnly(thread, "Both came back")
	tm.awaitTurn(turn.IsTask, "report", "result-of-left")
	tm.awaitTurn(turn.IsTask, "report", "result-of-right")
	require.Len(t, children, 2)
	for _, child := range children {
		assert.NotContains(t, fmt.Sprint(tm.turns(turn.IsRouter)), child.ID)
		started := tm.history(child.ID)[0].GetWorkflowExecutionStartedEventAttributes()
		assert.Equal(t, parent.ID, started.GetParentWorkflowExecution().GetWorkflowId())
	}
	assert.Equal(t, 2, tm.routerCalls())
}

func TestSubagentsAreCancelledWithTheirParent(t *testing.T) {
	tm, thread := delegating(t)
	_, children := subagentsOf(tm)
	tm.followUp(thread, ana, "stop")
	tm.requireOnly(thread, "Stopped")
	for _, child := range children {
		pid := tm.pid(child.Title)
		tm.await(child.Title+"'s command to end", func() bool { return !alive(pid) })
		tm.awaitClosed(child.ID)
		assert.Equal(t, store.Cancelled, read(tm, func(tx *store.Tx) store.Task {
			return tx.Tasks.Get(child.ID)
		}).Status)
	}
}
