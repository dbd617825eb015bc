package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"superagent/internal/temporal/wire"
)

// looksPerRun shares a Schedule's start, which costs more than a timer does, among many looks.
const looksPerRun = 60

// Watchdog looks for faults once each interval, until all is quiet. However a run ends, its Schedule starts the next.
func Watchdog(ctx workflow.Context) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 5 * time.Minute,
		HeartbeatTimeout:    wire.StepHeartbeat,
		RetryPolicy:         &temporal.RetryPolicy{MaximumInterval: time.Minute},
		Summary:             "look for faults and mend them",
	})
	for look := 1; ; look++ {
		var patrolled wire.Patrolled
		err := workflow.ExecuteActivity(ctx, wire.PatrolActivity).Get(ctx, &patrolled)
		if err != nil || look == looksPerRun || patrolled.Quiet {
			return err
		}
		if err := workflow.Sleep(ctx, patrolled.Next); err != nil {
			return err
		}
	}
}

// Inquiry answers what maintainers have asked the Watchdog in one thread, in order.
func Inquiry(ctx workflow.Context, thread string) error {
	wakes := workflow.GetSignalChannel(ctx, wire.WakeSignal)
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 15 * time.Minute,
		HeartbeatTimeout:    wire.StepHeartbeat,
		RetryPolicy:         &temporal.RetryPolicy{MaximumInterval: time.Minute},
		Summary:             "answer the next question",
	})
	for more := true; more || wakes.Len() > 0; {
		drain(wakes)
		if err := workflow.ExecuteActivity(ctx, wire.AnswerActivity, thread).Get(ctx, &more); err != nil {
			return err
		}
	}
	return nil
}
