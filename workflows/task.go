package workflows

import (
	"errors"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"superagent/internal/temporal/wire"
)

// Task is an agent with its own context and tools, for one piece of work.
// It returns how the task ended; its report reaches the Router through the store.
func Task(ctx workflow.Context, id string, first *wire.Agenda) (string, error) {
	task := newAgent(ctx, id)
	task.changes = append(task.changes, first)
	status, err := task.run(ctx)
	if temporal.IsCanceledError(err) {
		// An operator cancelled the workflow. Stay until its jobs have stopped.
		ctx, _ = workflow.NewDisconnectedContext(ctx)
		if err := inStore(ctx, wire.CancelTaskActivity, id).Get(ctx, nil); err != nil {
			return "", err
		}
		status, err = newAgent(ctx, id).run(ctx)
	}
	if errors.Is(err, errHistoryFull) {
		return "", workflow.NewContinueAsNewError(ctx, wire.TaskWorkflow, id, nil)
	}
	return status, err
}
