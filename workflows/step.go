package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"superagent/internal/temporal/wire"
)

const lowestPriority = 5

// step has the model read the mailbox and answer. Temporal's retries ride out
// some fifteen seconds of trouble; after that the agent parks on a timer.
func (a *agent) step(ctx workflow.Context, agenda wire.Agenda) {
	a.stepping = true
	var priority temporal.Priority
	if agenda.Low {
		priority.PriorityKey = lowestPriority
	}
	stepped := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:           agenda.StepOn,
		Priority:            priority,
		StartToCloseTimeout: time.Hour,
		HeartbeatTimeout:    wire.StepHeartbeat,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: 5},
		Summary:             agenda.Step,
	}), wire.StepActivity, a.id)

	a.beside(ctx, func(ctx workflow.Context) (*wire.Agenda, error) {
		defer func() { a.stepping = false }()
		var result wire.Stepped
		err := stepped.Get(ctx, &result)
		if err == nil || temporal.IsCanceledError(err) {
			return result.Next, nil
		}
		return nil, inStore(ctx, wire.ParkActivity, a.parking(err)).Get(ctx, nil)
	})
}

func (a *agent) parking(err error) wire.Parking {
	var (
		failure *temporal.ApplicationError
		parking wire.Parking
	)
	if errors.As(err, &failure) && failure.Type() == wire.ModelFailure && failure.Details(&parking) == nil {
		return parking
	}
	return wire.Parking{Agent: a.id, Cause: "the server could not finish a step"}
}
