package workers

import (
	"context"
	"errors"
	"strings"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"superagent/internal/store"
	"superagent/internal/temporal/wire"
	"superagent/internal/work"
)

// send wakes one target, and clears its wakeups.
func (r *relay) send(ctx context.Context, id string, wakeups []store.Wakeup) (err error) {
	needed := r.acts == nil || !strings.HasPrefix(id, store.ThreadPrefix) || r.react(ctx, id)
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	if needed {
		err = r.signal(ctx, id, r.reasons(ctx, id, wakeups))
	}
	_, missing := errors.AsType[*serviceerror.NotFound](err)
	missing = missing && store.RoleOf(id) == store.TaskRole
	if err != nil && !missing {
		return err
	}
	return r.store.DoFor(ctx, id, func(tx *store.Tx) {
		tx.Wakeups.Clear(id, wakeups[len(wakeups)-1].Seq)
		if missing {
			work.Restart(tx, id)
		}
	})
}

// react sends a thread's reactions, and reports whether its Outbox has anything left to do.
// It has slots of its own, so that a slow chat holds up no signal.
func (r *relay) react(ctx context.Context, thread string) bool {
	r.reacting <- struct{}{}
	defer func() { <-r.reacting }()
	more, err := r.acts.React(ctx, thread)
	return more || err != nil
}

func (r *relay) reasons(ctx context.Context, id string, wakeups []store.Wakeup) (reasons []wire.Reason) {
	for _, w := range wakeups[:min(len(wakeups), maxReasons)] {
		reasons = append(reasons, wire.Reason{ID: w.Object, Summary: w.Summary})
	}
	if role := store.RoleOf(id); r.acts != nil && (role == store.RouterRole || role == store.TaskRole) {
		reasons[len(reasons)-1].Agenda, _ = r.acts.StepDue(ctx, id) // without it, the workflow looks for itself
	}
	return reasons
}

// signal starts a workflow if need be, except a task's, which only its parent starts.
func (r *relay) signal(ctx context.Context, id string, reasons []wire.Reason) (err error) {
	ctx, cancel := context.WithTimeout(ctx, signalTimeout)
	defer cancel()
	options := client.StartWorkflowOptions{TaskQueue: wire.AgentsQueue}
	switch {
	case store.RoleOf(id) == store.RouterRole:
		options.StaticSummary = "Hears one audience, talks to its people, and hands out work"
		_, err = r.temporal.SignalWithStartWorkflow(ctx, id, wire.WakeSignal, reasons, options, wire.RouterWorkflow)
	case strings.HasPrefix(id, store.ThreadPrefix):
		err = r.wakeOutbox(ctx, id, reasons)
	case strings.HasPrefix(id, store.SchedulePrefix):
		options.StaticSummary = "Keeps a schedule"
		_, err = r.temporal.SignalWithStartWorkflow(ctx,
			id, wire.WakeSignal, reasons, options, wire.ScheduleWorkflow, id)
	case strings.HasPrefix(id, wire.InquiryPrefix):
		options.TaskQueue, options.StaticSummary = wire.WatchdogQueue, "Answers maintainers"
		_, err = r.temporal.SignalWithStartWorkflow(ctx, id, wire.WakeSignal, reasons, options, wire.InquiryWorkflow,
			strings.TrimPrefix(id, wire.InquiryPrefix))
	default:
		err = r.temporal.SignalWorkflow(ctx, id, "", wire.WakeSignal, reasons)
	}
	return err
}

// wakeOutbox tries a plain start first. That can be eager: this process's worker takes it up without a poll.
func (r *relay) wakeOutbox(ctx context.Context, thread string, reasons []wire.Reason) error {
	options := client.StartWorkflowOptions{
		ID: wire.OutboxID(thread), TaskQueue: wire.AgentsQueue, StaticSummary: "Posts to " + thread + ", in order",
		StaticDetails: "Started for " + reasons[0].ID, EnableEagerStart: true,
		WorkflowExecutionErrorWhenAlreadyStarted: true,
	}
	_, err := r.temporal.ExecuteWorkflow(ctx, options, wire.OutboxWorkflow, thread)
	if temporal.IsWorkflowExecutionAlreadyStartedError(err) {
		options.EnableEagerStart = false
		_, err = r.temporal.SignalWithStartWorkflow(ctx,
			options.ID, wire.WakeSignal, reasons, options, wire.OutboxWorkflow, thread)
	}
	return err
}
