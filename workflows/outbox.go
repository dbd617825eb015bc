package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"superagent/internal/temporal/wire"
)

// Outbox delivers one thread's posts in order, for as long as that takes. The next post starts it again.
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
		hasMore := func() bool { return delivered.More || wakes.Len() > 0 }
		if delivered.Last && !hasMore() {
			return nil
		}
		// Only a history from before Last waits here.
		if more, err := await(ctx, time.Minute, "linger", hasMore); !more || err != nil {
			return err
		}
	}
}
