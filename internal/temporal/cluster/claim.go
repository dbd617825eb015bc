package cluster

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
)

// A namespace's claim is a workflow that never begins, on a task queue named after the store.
// Any client may start one, only one can exist, and retention never removes it.
const (
	claimID    = "store"
	claimType  = "Claim"
	claimQueue = "store/"
	never      = 100 * 365 * 24 * time.Hour
)

// ErrForeign means that two instances would take each other's work.
var ErrForeign = errors.New("the namespace belongs to another superagent's store")

// ForeignAdvice says what to do about ErrForeign.
const ForeignAdvice = "Check database.url and data_dir, or give this instance a temporal.namespace of its own. " +
	"If the other store is gone for good, run: temporal workflow terminate --workflow-id " + claimID

// Claim makes the namespace a store's, unless it is another's. It returns a name for the
// claim, which changes if Temporal has lost it, and so perhaps every other workflow.
func Claim(ctx context.Context, c client.Client, storeID string) (string, error) {
	claim, err := Claimed(ctx, c, storeID)
	if claim != "" || err != nil {
		return claim, err
	}
	_, err = c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: claimID, TaskQueue: claimQueue + storeID, StartDelay: never,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		StaticSummary:            "Says which store this namespace belongs to. It never runs.",
	}, claimType)
	if err != nil {
		return "", err
	}
	return Claimed(ctx, c, storeID)
}

// Ping reports whether the namespace can be used, whoever has claimed it.
// Temporal Cloud refuses an API key the SDK's CheckHealth, which names no namespace.
func Ping(ctx context.Context, c client.Client) error {
	_, err := c.DescribeWorkflowExecution(ctx, claimID, "")
	return unlessGone(err)
}

// Claimed is Claim that changes nothing. It returns no name if the namespace is nobody's.
func Claimed(ctx context.Context, c client.Client, storeID string) (string, error) {
	described, err := c.DescribeWorkflowExecution(ctx, claimID, "")
	_, missing := errors.AsType[*serviceerror.NotFound](err)
	switch info := described.GetWorkflowExecutionInfo(); {
	case err != nil && !missing:
		return "", err
	case info.GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING:
		return "", nil
	case described.GetExecutionConfig().GetTaskQueue().GetName() != claimQueue+storeID:
		return "", ErrForeign
	default:
		return info.GetExecution().GetRunId(), nil
	}
}
