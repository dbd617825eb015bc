package stories

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"superagent/internal/store"
	"superagent/internal/testing/standin/fakeslack"
)

func TestAnUnreadMailboxIsSignalledAgain(t *testing.T) {
	// a signal that takes longer is followed by a restart
	tm := newTeam(t, watched, settings{"watchdog.interval": "4s"})
	thread := tm.mention(ana, "run: "+untilReleased)
	task := tm.awaitWaiting("the job")
	tm.settle()
	tm.await("its workflow to be at rest", func() bool {
		described, err := tm.temporal.DescribeWorkflowExecution(t.Context(), task.ID, "")
		return err == nil && described.GetPendingWorkflowTask() == nil && len(described.GetPendingActivities()) == 1
	})
	tm.tamper(func(tx *store.Tx) {
		tx.Mail.Add(store.Mail{
			Agent: task.ID, Kind: store.SteerMail, Urgency: store.Normal, Note: "its signal was lost",
		})
	})
	tm.awaitTurn(turn.IsTask, "steer", "its signal was lost")
	tm.requireOneIncident("is stuck")
	assert.Equal(t, "Signalled it again.", tm.incidentsOf("workflow")[0].Action)
	tm.release()
	tm.requireOnly(thread, "exit 0")
}

func TestAWorkflowThatKeepsFailingIsStartedAfresh(t *testing.T) {
	tm := newTeam(t, watched)
	tm.requireOnly(tm.mention(ana, "before"), "before")
	tm.awaitCalm()
	_, err := tm.temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{
		ID: "router", TaskQueue: "agents",
		WorkflowTaskTimeout:      time.Second, // a worker reports only the first failure, and lets the rest time out
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING,
	}, "RouterOfAnotherVersion")
	require.NoError(t, err)
	thread := tm.mention(ana, "after")
	tm.requireOneIncident("keeps failing its workflow tasks")
	tm.requireOnly(thread, "after")
}

func TestAQueueWithNoPollerIsAnIncident(t *testing.T) {
	tm := prepare(t, watched)
	tm.start("intake", "console", "agents", "watchdog")
	thread := tm.mention(ana, "hello")
	tm.awaitNotice("No worker polls the task queue llm/router")
	tm.restart(nil)
	tm.requireOnly(thread, "hello")
	tm.requireOneIncident("queue llm/router")
}

func TestPostsThatDoNotLeaveAreIncidents(t *testing.T) {
	tm := newTeam(t, watched)
	thread := tm.mention(ana, "hello")
	tm.requireOnly(thread, "hello")
	id := tm.triggers()[0].Thread
	tm.awaitCalm()
	tm.settle()
	tm.awaitClosed("outbox/" + id)
	lost := store.Post{Key: "lost", Thread: id, Kind: store.Notice, State: store.Pending, Text: "held up"}
	tm.tamper(func(tx *store.Tx) { lost, _ = tx.Posts.Add(lost) })
	tm.requireOneIncident("Posts to slack are not leaving. The oldest is " + lost.ID)
	tm.requireOnly(thread, "hello", "held up")

	tm.awaitCalm() // or a notice might meet the refusal
	tm.slack.FailNext("chat.postMessage", fakeslack.Fault{Error: "is_archived"})
	tm.mention(ana, "again")
	tm.awaitNotice("refused for good")
	tm.awaitLooks(2)
	assert.Len(t, tm.notices("is_archived"), 1)
}

func TestEventsThatAreHeldAreAnIncident(t *testing.T) {
	tm := newTeam(t, watched)
	tm.slack.Fail("users.info", func() fakeslack.Fault { return fakeslack.Fault{Status: 503} })
	thread, err := tm.slack.Say(message{Channel: general, User: ana, Text: fakeslack.Mention + " hello"})
	require.NoError(t, err)
	tm.awaitNotice("Events from slack wait unread")
	tm.slack.Fail("users.info", nil)
	tm.requireOnly(thread, "hello")
	tm.requireOneIncident("wait unread")
}

func TestARequestWithNoAnswerIsAnIncident(t *testing.T) {
	tm, slow := newTeam(t, watched), make(gate)
	tm.script(func(ctx context.Context, _ turn) *answer { slow.pass(ctx); return nil })
	thread := tm.mention(ana, "hello")
	tm.awaitNotice("still waiting for its model")
	close(slow)
	tm.requireOnly(thread, "hello")
	tm.requireOneIncident("still waiting for its model")

	tm.tamper(func(tx *store.Tx) {
		m, _ := tx.Mail.To(store.Router, tx.Triggers.Page(store.Latest, 1)[0].ID)
		m.Open, m.Debt = true, store.Owed
		tx.Mail.Save(m)
	})
	tm.awaitTurn(turn.IsRouter, "nudge", "People are still waiting")
	tm.requireOneIncident("the Router is idle")
}

func TestALostReminderFires(t *testing.T) {
	tm := newTeam(t, watched)
	tm.requireOnly(tm.mention(ana, "hello"), "hello")
	tm.tamper(func(tx *store.Tx) {
		asked := tx.Triggers.Page(store.Latest, 1)[0]
		tx.Schedules.Add(store.Schedule{
			Source: asked.ID, Thread: asked.Thread, Person: asked.Person,
			Due: tx.Now, Zone: "UTC", Text: "water the plants",
		})
	})
	tm.awaitTurn(turn.IsRouter, "trigger", "water the plants")
	tm.requireOneIncident("has not fired")
}
