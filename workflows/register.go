package workflows

import (
	"go.temporal.io/sdk/workflow"

	"superagent/internal/temporal/wire"
)

// RegisterAgents registers the workflows of the queue agents. Running workflows know them by these names.
func RegisterAgents(r Registry) {
	r.RegisterWorkflowWithOptions(Router, named(wire.RouterWorkflow))
	r.RegisterWorkflowWithOptions(Task, named(wire.TaskWorkflow))
	r.RegisterWorkflowWithOptions(Outbox, named(wire.OutboxWorkflow))
	r.RegisterWorkflowWithOptions(Schedule, named(wire.ScheduleWorkflow))
	r.RegisterWorkflowWithOptions(Occurrence, named(wire.OccurrenceWorkflow))
}

// RegisterWatchdog registers those of the Watchdog's queue.
func RegisterWatchdog(r Registry) {
	r.RegisterWorkflowWithOptions(Watchdog, named(wire.WatchdogWorkflow))
	r.RegisterWorkflowWithOptions(Inquiry, named(wire.InquiryWorkflow))
}

// Registry is a worker, or a replayer of histories.
type Registry interface {
	RegisterWorkflowWithOptions(fn any, options workflow.RegisterOptions)
}

func named(name string) workflow.RegisterOptions { return workflow.RegisterOptions{Name: name} }
