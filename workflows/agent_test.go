package workflows

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/mock"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"superagent/internal/temporal/wire"
)

// A real server makes steps and starts overlap only under minutes of load, so here the clock is virtual.
func TestARouterThatIsNeverIdleStillContinuesAsNew(t *testing.T) {
	env := new(testsuite.WorkflowTestSuite).NewTestWorkflowEnvironment()
	var looks atomic.Int64
	env.RegisterActivityWithOptions(func(context.Context, string) (wire.Agenda, error) {
		n := looks.Add(1)
		return wire.Agenda{StepOn: "llm", Start: []wire.Start{{Task: fmt.Sprint("task_", n)}}, MaxEvents: 100}, nil
	}, activity.RegisterOptions{Name: wire.LookActivity})
	env.RegisterActivityWithOptions(func(context.Context, []wire.Start) error { return nil },
		activity.RegisterOptions{Name: wire.MarkStartedActivity})
	env.RegisterActivityWithOptions(func(context.Context, string) error { return nil },
		activity.RegisterOptions{Name: wire.StepActivity})
	env.RegisterWorkflowWithOptions(func(workflow.Context, string, *wire.Agenda) error { return nil },
		workflow.RegisterOptions{Name: wire.TaskWorkflow})
	env.OnActivity(wire.StepActivity, mock.Anything, mock.Anything).After(2 * time.Second).Return(nil)
	env.OnActivity(wire.MarkStartedActivity, mock.Anything, mock.Anything).After(3 * time.Second).Return(nil)
	env.SetCurrentHistoryLength(101)
	env.SetWorkflowRunTimeout(20 * time.Second)

	env.ExecuteWorkflow(Router)

	assert.True(t, workflow.IsContinueAsNewError(env.GetWorkflowError()), env.GetWorkflowError())
}
