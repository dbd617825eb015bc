package stories

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
)

func TestAStopThatOvertakesItsRequestStopsIt(t *testing.T) {
	tm, slow := newTeam(t), make(gate)
	late := tm.slack.Add(message{Channel: general, User: ana, Text: fakeslack.Mention + " run: touch ran"})
	tm.followUp(late, ana, "stop")
	tm.settle()
	require.NoError(t, tm.slack.Announce(late))
	tm.requireOnly(late, "Stopped")

	tm.script(func(ctx context.Context, _ turn) *answer { slow.pass(ctx); return nil })
	deciding := tm.mention(ana, "run: touch ran too")
	tm.awaitTurn(turn.IsRouter, "trigger", "ran too")
	tm.followUp(deciding, ana, "stop")
	tm.awaitReply(deciding, "Stopped")
	close(slow)
	tm.followUp(deciding, ana, "run: echo instead")
	tm.requireOnly(deciding, "Stopped", "instead")
	assert.Len(t, tm.tasks(), 1)
}

func TestCancelInAnswerToAQuestionReachesTheTask(t *testing.T) {
	tm := newTeam(t)
	tm.script(func(_ context.Context, t turn) *answer {
		switch {
		case !t.IsTask():
			return nil
		case t.Has("trigger", "cancel"):
			return do(scripted.Report("done", "The order is void."))
		}
		return do(scripted.Report("question", "Retry the order, or cancel it?"))
	})
	thread := tm.mention(ana, "run: see to the order")
	tm.awaitReply(thread, "Retry the order")
	tm.followUp(thread, ana, "cancel")
	tm.requireOnly(thread, "Retry the order", "The order is void.")
}
