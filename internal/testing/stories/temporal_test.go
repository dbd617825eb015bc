package stories

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"

	"superagent/internal/store"
	"superagent/internal/temporal/cluster"
	"superagent/internal/temporal/wire"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/work"
)

func (tm *team) history(workflow string) (events []*history.HistoryEvent) {
	for it := tm.temporal.GetWorkflowHistory(tm.Context(), workflow, "", false,
		enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); it.HasNext(); {
		event, err := it.Next()
		require.NoError(tm, err)
		events = append(events, event)
	}
	return events
}

// historyText holds every payload of a workflow's history as it is.
func (tm *team) historyText(workflow string) string {
	raw, err := proto.Marshal(&history.History{Events: tm.history(workflow)})
	require.NoError(tm, err)
	return string(raw)
}

// awaitHistory waits, since what an activity does can be seen before its result is recorded.
func (tm *team) awaitHistory(workflow, words string) {
	tm.Helper()
	tm.await(words+" in the history of "+workflow, func() bool {
		return strings.Contains(tm.historyText(workflow), words)
	})
}

func (tm *team) awaitClosed(workflow string) {
	tm.await(workflow+" to close", func() bool {
		described, err := tm.temporal.DescribeWorkflowExecution(tm.Context(), workflow, "")
		return err == nil &&
			described.GetWorkflowExecutionInfo().GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_COMPLETED
	})
}

func TestAnOperatorCanFollowARequestThroughHistories(t *testing.T) {
	tm := newTeam(t)
	tm.requireOnly(tm.mention(ana, "run: echo private-words"), "private-words")
	task, trigger := tm.tasks()[0], tm.triggers()[0]
	tm.awaitClosed(task.ID)
	tm.awaitHistory("router", "reply "+task.Thread)
	tm.awaitHistory("outbox/"+task.Thread, "post_")

	router, worked, outbox := tm.historyText("router"), tm.historyText(task.ID), tm.historyText("outbox/"+task.Thread)
	for _, clue := range []string{trigger.ID, "dispatch " + task.ID} {
		assert.Contains(t, router, clue)
	}
	for _, clue := range []string{task.Title, "machine/local", "run job_", "exit 0", "outbox/" + task.Thread} {
		assert.Contains(t, worked, clue)
	}
	assert.False(t, strings.Contains(router+worked+outbox, "private-words"), "histories hold ids, not content")
	assert.Equal(t, "router", tm.history(
		task.ID)[0].GetWorkflowExecutionStartedEventAttributes().GetParentWorkflowExecution().GetWorkflowId())
}

func TestTerminatedWorkflowsStartAgainFromTheStore(t *testing.T) {
	tm := newTeam(t)
	thread := tm.mention(ana, "run: echo once >> ran; "+untilReleased)
	task := tm.awaitWaiting("the job")
	require.NoError(t, tm.temporal.TerminateWorkflow(t.Context(), task.ID, "", "test"))
	require.NoError(t, tm.temporal.TerminateWorkflow(t.Context(), "router", "", "test"))
	tm.followUp(thread, ana, "any news?")
	tm.awaitTurn(turn.IsTask, "trigger", "any news?")
	tm.release()
	tm.requireOnly(thread, "exit 0")
	assert.Equal(t, "once", tm.written("ran"))
}

func TestAnAttemptThatOutlivesItsWorkflowCommitsOnce(t *testing.T) {
	tm, slow := newTeam(t), make(gate)
	tm.script(func(ctx context.Context, t turn) *answer {
		line, ok := t.Heard("trigger", "first")
		if !ok {
			return nil
		}
		slow.pass(ctx)
		return do(scripted.Reply(line, "Answer of "+t.At.String()))
	})
	thread := tm.mention(ana, "first")
	tm.awaitTurn(turn.IsRouter, "trigger", "first")
	require.NoError(t, tm.temporal.TerminateWorkflow(t.Context(), "router", "", "test"))
	second := tm.mention(ben, "second")
	tm.await("a second attempt at the step", func() bool { return tm.routerCalls() == 2 })
	assert.False(t, tm.turns(turn.IsRouter)[1].Has("trigger", "second"), "a step's input is frozen")
	close(slow)
	tm.requireOnly(thread, "Answer of")
	tm.requireOnly(second, "second")
}

func TestCancellingAWorkflowEndsItsTask(t *testing.T) {
	tm := newTeam(t)
	thread := tm.mention(ana, "run: echo $$ > job; sleep 600")
	task, job := tm.awaitWaiting("the job"), tm.pid("job")
	require.NoError(t, tm.temporal.CancelWorkflow(t.Context(), task.ID, ""))
	tm.requireOnly(thread, "Stopped")
	tm.awaitClosed(task.ID)
	assert.False(t, alive(job))
}

func TestIntakeNeedsNoTemporal(t *testing.T) {
	tm := prepare(t, settings{"temporal.address": spareAddr(t)})
	tm.start("intake")
	thread := tm.mention(ana, "hello")
	tm.restart(settings{"temporal.address": temporalAddress})
	tm.requireOnly(thread, "hello")
}

func TestAnOperatorCanFindATaskAndAskHowItStands(t *testing.T) {
	tm := newTeam(t)
	require.NoError(t, cluster.AddLabels(t.Context(), tm.temporal, tm.config().Temporal.Namespace))
	tm.await("the search attributes", func() bool {
		has, _ := cluster.HasLabels(t.Context(), tm.temporal)
		return has
	})
	tm.restart(nil) // rather than wait a minute for the server to look again
	tm.await("the server to see them", func() bool {
		return read(tm, func(tx *store.Tx) string { return tx.Marks.Get(work.LabelsMark) }) != ""
	})
	tm.script(func(_ context.Context, t turn) *answer {
		if t.IsTask() && t.Has("job", "counted") {
			return do(scripted.Report("question", "Which one?"))
		}
		return nil
	})
	tm.mention(ana, "run: echo counted")
	task := tm.awaitWaiting("an answer")
	const query = "SuperagentAudience = 'team' AND SuperagentAsker = 'slack:U0ANA' AND SuperagentMachine = 'local' " +
		"AND SuperagentState = 'waiting:answer'"
	tm.await("the task to be found", func() bool {
		found, err := tm.temporal.ListWorkflow(t.Context(),
			&workflowservice.ListWorkflowExecutionsRequest{Query: query})
		return err == nil && len(found.Executions) == 1 && found.Executions[0].Execution.WorkflowId == task.ID
	})
	for id, want := range map[string]string{task.ID: "waiting for an answer", "router": "listening"} {
		tm.await(id+" to be "+want, func() bool {
			var agenda wire.Agenda
			value, err := tm.temporal.QueryWorkflow(t.Context(), id, "", wire.StatusQuery)
			return err == nil && value.Get(&agenda) == nil && agenda.Status == want
		})
	}
	tm.awaitHistory("router", "step 1: read "+tm.triggers()[0].ID)
	tm.awaitHistory(task.ID, "step 2: read its results")
}
