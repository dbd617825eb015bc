package workflows

import (
	"errors"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"superagent/internal/temporal/wire"
)

// Router is the agent that talks to one audience and hands out its work. It never
// ends. If it is terminated, the next signal starts it again.
func Router(ctx workflow.Context) error {
	_, err := newAgent(ctx, workflow.GetInfo(ctx).WorkflowExecution.ID).run(ctx)
	if errors.Is(err, errHistoryFull) {
		return workflow.NewContinueAsNewError(ctx, wire.RouterWorkflow)
	}
	return err
}

// startTasks gives each task a child workflow that outlives this run. New,
// reopened and lost tasks all come this way, so "already started" is success.
// If this run ends first, the store still wants them, and the next starts them.
func (a *agent) startTasks(ctx workflow.Context, wanted []wire.Start) {
	var (
		starts   []wire.Start
		children []workflow.ChildWorkflowFuture
	)
	for _, start := range wanted {
		if a.starting[start.Task] {
			continue
		}
		a.starting[start.Task] = true
		starts, children = append(starts, start), append(children, startTask(ctx, start))
	}
	if len(starts) == 0 {
		return
	}
	a.beside(ctx, func(ctx workflow.Context) (*wire.Agenda, error) {
		for _, child := range children {
			err := child.GetChildWorkflowExecution().Get(ctx, nil)
			if err != nil && !temporal.IsWorkflowExecutionAlreadyStartedError(err) {
				return nil, err
			}
		}
		err := inStore(ctx, wire.MarkStartedActivity, starts).Get(ctx, nil)
		for _, start := range starts {
			delete(a.starting, start.Task)
		}
		return nil, err
	})
}

func startTask(ctx workflow.Context, start wire.Start) workflow.ChildWorkflowFuture {
	// Disconnected, so that cancelling the Router does not cancel its tasks.
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:            start.Task,
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
		ParentClosePolicy:     enums.PARENT_CLOSE_POLICY_ABANDON,
		StaticSummary:         start.Title,
		StaticDetails:         start.Details,
		TypedSearchAttributes: startingLabels(start.Labels),
	})
	return workflow.ExecuteChildWorkflow(ctx, wire.TaskWorkflow, start.Task, start.First)
}
