package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"superagent/internal/temporal/wire"
)

// linger keeps an idle Outbox open, since Temporal limits how fast an id restarts.
const linger = time.Minute

// Outbox delivers one thread's posts in order, for as long as that takes.
func Outbox(ctx workflow.Context, thread string) error {
	wakes := workflow.GetSignalChannel(ctx, wire.WakeSignal)
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: wire.PostClaim,
		RetryPolicy:         &temporal.RetryPolicy{MaximumInterval: 30 * time.Second},
		Summary:             "send the next post",
	})
	for {
		drain(wakes)
		if workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
			return workflow.NewContinueAsNewError(ctx, wire.OutboxWorkflow, thread)
		}
		var delivered wire.Delivered
		if err := workflow.ExecuteActivity(ctx, wire.DeliverActivity, thread).Get(ctx, &delivered); err != nil {
			return err
		}
		more, err := await(ctx, linger, "linger", func() bool { return delivered.More || wakes.Len() > 0 })
		if !more || err != nil {
			return err
		}
	}
}
