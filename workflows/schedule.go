package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"superagent/internal/temporal/wire"
)

// Schedule sleeps until a reminder is due and fires it. For something that recurs, it
// has a Temporal Schedule made, or deleted once it is cancelled, and ends.
func Schedule(ctx workflow.Context, id string) error {
	wakes := workflow.GetSignalChannel(ctx, wire.WakeSignal)
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
	for {
		drain(wakes)
		var dueIn time.Duration
		if err := workflow.ExecuteActivity(ctx, wire.KeepScheduleActivity, id).Get(ctx, &dueIn); err != nil {
			return err
		}
		if dueIn == 0 && wakes.Len() == 0 {
			return nil
		}
		if _, err := await(ctx, dueIn, "until it is due", func() bool { return wakes.Len() > 0 }); err != nil {
			return err
		}
	}
}

var scheduledStart = temporal.NewSearchAttributeKeyTime("TemporalScheduledStartTime")

// Occurrence is what a Temporal Schedule starts each time that a recurring schedule is due.
func Occurrence(ctx workflow.Context, id string) error {
	at, _ := workflow.GetTypedSearchAttributes(ctx).GetTime(scheduledStart)
	return inStore(ctx, wire.FireActivity, wire.Firing{Schedule: id, At: at}).Get(ctx, nil)
}
