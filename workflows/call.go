package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"superagent/internal/machine"
	"superagent/internal/temporal/wire"
)

// call sends an activity to a machine, once in each run. It waits in the
// machine's queue for as long as the machine sleeps. It is never cancelled
// through Temporal: the machine asks the store just before it acts.
func (a *agent) call(ctx workflow.Context, call wire.Call, then *wire.Agenda) {
	if a.begun[call] {
		return
	}
	a.begun[call] = true
	heartbeat := machine.HeartbeatTimeout
	if call.Activity == machine.WaitActivity {
		heartbeat = machine.WaitHeartbeat
	}
	answered := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:              call.Queue,
		ScheduleToCloseTimeout: wire.CallExpiry,
		HeartbeatTimeout:       heartbeat,
		RetryPolicy:            &temporal.RetryPolicy{MaximumInterval: 10 * time.Second},
		Summary:                call.Tool + " " + call.ID,
	}), call.Activity, call.ID)

	a.beside(ctx, func(ctx workflow.Context) (*wire.Agenda, error) {
		var said string
		err := answered.Get(ctx, &said)
		switch {
		case err == nil && machine.HasEnded(said):
			return then, nil
		case err == nil || temporal.IsCanceledError(err):
			return nil, nil
		}
		failure := wire.CallFailure{Call: call, Expired: temporal.IsTimeoutError(err)}
		return nil, inStore(ctx, wire.FailCallActivity, failure).Get(ctx, nil)
	})
}
