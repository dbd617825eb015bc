package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
)

var (
	host, _ = os.Hostname()
	// identity is how Temporal names this process's workers. In a container, each start may have the same pid.
	identity = fmt.Sprintf("%d@%s@%.6s", os.Getpid(), host, rand.Text())

	errOrphaned = temporal.NewApplicationErrorWithOptions("its worker's process has ended", "Orphaned",
		temporal.ApplicationErrorOptions{NextRetryDelay: time.Millisecond})
)

// RetryOrphans fails the attempts at a workflow's activities that a process on this computer took and did not live
// to finish. Temporal then retries them at once, rather than after their heartbeats have been missed.
func RetryOrphans(ctx context.Context, c client.Client, namespace, workflow string) error {
	described, err := c.DescribeWorkflowExecution(ctx, workflow, "")
	for _, a := range described.GetPendingActivities() {
		if a.GetState() == enums.PENDING_ACTIVITY_STATE_STARTED && hasEnded(a.GetLastWorkerIdentity()) {
			run := described.GetWorkflowExecutionInfo().GetExecution().GetRunId()
			err = errors.Join(err,
				c.CompleteActivityByID(ctx, namespace, workflow, run, a.GetActivityId(), nil, errOrphaned))
		}
	}
	if _, over := errors.AsType[*serviceerror.NotFound](err); over {
		return nil
	}
	return err
}

func hasEnded(worker string) bool {
	number, rest, _ := strings.Cut(worker, "@")
	pid, err := strconv.Atoi(number)
	if worker == identity || err != nil || pid <= 0 || !strings.HasPrefix(rest, host+"@") {
		return false
	}
	return pid == os.Getpid() || errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}
