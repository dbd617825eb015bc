package stories

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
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

func TestABystandersRemarkHoldsNothingUp(t *testing.T) {
	tm := newTeam(t, settings{"local_machine.allow": []string{ana}})
	thread := tm.mention(ana, "run: "+untilReleased)
	tm.awaitWaiting("the job")
	tm.followUp(thread, ben, "nice, run: touch intruded")
	tm.awaitTrigger("intruded") // a slow lookup of Ben would let Ana overtake him
	tm.followUp(thread, ana, "run: echo mine")
	tm.awaitReply(thread, "mine")
	assert.True(t, tm.awaitTurn(turn.IsTask, "trigger", "intruded").New[0].Untrusted)
	assert.Zero(t, read(tm, (*store.Tx).Backlog).Approvals)
}

func TestOnlyThoseWithASayCanCancel(t *testing.T) {
	tm := newTeam(t)
	thread := tm.mention(ana, "run: "+untilReleased)
	task := tm.awaitWaiting("the job")
	tm.script(func(_ context.Context, t turn) *answer {
		if t.IsRouter() && t.Has("trigger", "drop it") {
			return do(scripted.Use("cancel", args{"task": task.ID}))
		}
		return nil
	})
	tm.mention(ben, "drop it")
	tm.awaitTurn(turn.IsRouter, "error", "only those who directed")
	tm.settle()
	tm.mention(ana, "drop it")
	tm.requireOnly(thread, "Stopped")
}

func TestAReportIsNotLostBehindAnotherReply(t *testing.T) {
	tm, slow := newTeam(t), make(gate)
	thread := tm.mention(ana, "run: "+untilReleased)
	tm.awaitWaiting("the job")
	tm.script(func(ctx context.Context, t turn) *answer {
		if t.Has("trigger", "busy") {
			slow.pass(ctx)
		} else if line, heard := t.Heard("trigger", "what day"); heard {
			return do(scripted.Reply(line, "Friday."))
		}
		return nil
	})
	tm.mention(ben, "busy")
	tm.awaitTurn(turn.IsRouter, "trigger", "busy")
	tm.release()
	tm.await("the task to end", func() bool { return tm.tasks()[0].Status == "done" })
	tm.followUp(thread, ana, fakeslack.Mention+" what day is it?")
	tm.awaitTrigger("what day")
	close(slow)
	tm.requireOnly(thread, "Friday", "exit 0")
}

func TestAPrivateChannelIsAnAudienceOfItsOwn(t *testing.T) {
	tm := newTeam(t)
	tm.requireOnly(tm.say(message{Channel: "G0SECRET", User: ana, Text: fakeslack.Mention + " the merger"}), "merger")
	secret := tm.triggers()[0].ID
	tm.script(func(_ context.Context, t turn) *answer {
		if t.Has("trigger", "what was that") {
			return do(scripted.Use("recall", args{"id": secret}))
		}
		return nil
	})
	tm.mention(ben, "what was that?")
	tm.awaitTurn(turn.IsRouter, "error", "private to another conversation")
}
