package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
)

// Clear terminates the workflows of some task queues, and deletes the schedules whose ids have a prefix.
func Clear(ctx context.Context, c client.Client, queues []string, schedulePrefix, reason string) error {
	request := &workflowservice.ListWorkflowExecutionsRequest{
		Query: fmt.Sprintf("ExecutionStatus = 'Running' AND TaskQueue IN ('%s')", strings.Join(queues, "', '")),
	}
	for more := true; more; more = len(request.NextPageToken) > 0 {
		page, err := c.ListWorkflow(ctx, request)
		if err != nil {
			return err
		}
		for _, w := range page.GetExecutions() {
			if err := unlessGone(c.TerminateWorkflow(ctx, w.GetExecution().GetWorkflowId(), "", reason)); err != nil {
				return err
			}
		}
		request.NextPageToken = page.GetNextPageToken()
	}
	schedules, err := c.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	for err == nil && schedules.HasNext() {
		var s *client.ScheduleListEntry
		if s, err = schedules.Next(); err == nil && strings.HasPrefix(s.ID, schedulePrefix) {
			err = unlessGone(c.ScheduleClient().GetHandle(ctx, s.ID).Delete(ctx))
		}
	}
	return err
}

func unlessGone(err error) error {
	if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
		return nil
	}
	return err
}
