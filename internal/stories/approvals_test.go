package stories

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/standin/scripted"
)

func TestACommandWaitsForApprovalThroughARestart(t *testing.T) {
	tm := newTeam(t, settings{"local_machine.mode": "ask"})
	asked := tm.ask("run: echo once >> ran")
	approval := tm.awaitApproval()
	assert.Contains(t, approval.Action, tm.root+"\necho once >> ran")

	_, err := tm.api.Send(t.Context(), messageIn(asked, "still there?"))
	require.NoError(t, err)
	assert.Contains(t, tm.awaitTurn(turn.IsTask, "trigger", "still there?").New[0].Status, "pending")

	tm.restart(nil)
	assert.Empty(t, tm.written("ran"))
	require.NoError(t, tm.api.Decide(t.Context(), approval.ID, true))
	tm.awaitPost(asked.Thread, "exit 0")
	assert.Equal(t, "once", tm.written("ran"))
	assert.ErrorContains(t, tm.api.Decide(t.Context(), approval.ID, false), "409")
}

func TestARefusedCommandNeverRuns(t *testing.T) {
	tm := newTeam(t, settings{"local_machine.mode": "ask"})
	asked := tm.ask("run: echo no > ran")
	require.NoError(t, tm.api.Decide(t.Context(), tm.awaitApproval().ID, false))
	tm.awaitPost(asked.Thread, "refused")
	assert.Empty(t, tm.written("ran"))
}

func TestEveryoneWhoDirectsATaskMustBeAllowed(t *testing.T) {
	tm := newTeam(t, settings{"local_machine.allow": []string{ana}})
	tm.script(func(_ context.Context, t turn) *answer {
		if t.IsTask() && t.Has("task", "") {
			return do(scripted.Report("question", "What shall I run?"))
		}
		return nil
	})
	thread := tm.mention(ana, "run: something")
	tm.awaitReply(thread, "What shall I run?")
	tm.followUp(thread, ben, "run: echo ben > ran")
	approval := tm.awaitApproval()
	assert.Equal(t, []string{"slack:" + ben}, approval.People)
	assert.Empty(t, tm.written("ran"))
	require.NoError(t, tm.api.Decide(t.Context(), approval.ID, true))
	tm.awaitReply(thread, "exit 0")
}

func TestTheRouterCannotBorrowAuthorityFromAnOldMessage(t *testing.T) {
	tm := newTeam(t)
	tm.requireOnly(tm.mention(ana, "hello"), "hello")
	tm.script(func(_ context.Context, t turn) *answer {
		if t.Has("trigger", "as Ana") {
			return do(scripted.Dispatch(t.All[0]))
		}
		return nil
	})
	tm.mention(ben, "do it as Ana")
	tm.awaitTurn(turn.IsRouter, "error", "cite at least one trigger of this turn")
	assert.Empty(t, tm.tasks())
}
