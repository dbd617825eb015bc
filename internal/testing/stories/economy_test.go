package stories

import (
	"context"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.temporal.io/api/enums/v1"

	"superagent/internal/console/api"
	"superagent/internal/machine"
	"superagent/internal/store"
)

// billed lists the events of a run that Temporal Cloud bills, other than its start.
func (tm *team) billed(workflow string) (events []string) {
	for _, e := range tm.history(workflow) {
		switch kind := e.GetEventType(); kind {
		case enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED:
			events = append(events, e.GetActivityTaskScheduledEventAttributes().GetActivityType().GetName())
		case enums.EVENT_TYPE_MARKER_RECORDED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED,
			enums.EVENT_TYPE_TIMER_STARTED:
			events = append(events, kind.String())
		default:
		}
	}
	return events
}

func TestAQuickTaskCostsOnlyItsStepsAndCalls(t *testing.T) {
	tm := newTeam(t, settings{"local_machine.roots": []string{}})
	var task api.Task
	tm.await("a task whose command was quick", func() bool { // on a busy computer even this one may not be
		reacted := make(gate) // a reply that overtakes the reaction has the Outbox woken twice
		tm.script(func(ctx context.Context, _ turn) *answer { reacted.pass(ctx); return nil })
		thread := tm.mention(ana, "run: true")
		tm.await("the reaction", func() bool {
			left := read(tm, (*store.Tx).Backlog)
			return left.Held+left.Posts+left.Wakeups == 0
		})
		close(reacted)
		tm.requireOnly(thread, "exit 0")
		task = tm.tasks()[0]
		tm.awaitClosed(task.ID)
		return !strings.Contains(tm.historyText(task.ID), strconv.Quote(string(machine.Running)))
	})
	tm.awaitClosed("outbox/" + task.Thread)
	assert.Equal(t, []string{"Step", "StartCall", "Step", "StartCall"}, tm.billed(task.ID))
	assert.Equal(t, []string{"Deliver"}, tm.billed("outbox/"+task.Thread))
}

func TestAStepThatWasKilledIsTriedAgainWithNoWaitForItsHeartbeat(t *testing.T) {
	tm, slow := prepare(t), make(gate)
	server := tm.serve()
	tm.script(func(ctx context.Context, _ turn) *answer { slow.pass(ctx); return nil })
	thread := tm.mention(ana, "hello")
	tm.awaitTurn(turn.IsRouter, "trigger", "hello")
	server.kill()
	close(slow)
	tm.start() // a second binary may take longer to start than the heartbeat to be missed
	tm.requireOnly(thread, "hello")
	tm.awaitHistory("router", "its worker's process has ended")
}
