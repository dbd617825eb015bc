package watchdog

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"superagent/internal/temporal/wire"
)

// ScheduleID names the Temporal Schedule that starts the Watchdog's runs.
const ScheduleID = "watchdog"

const (
	// runIntervals is how long a run may last. It ends one that has got stuck, since nothing watches the Watchdog.
	runIntervals = 90
	// restIntervals lie between the runs that the lookout has not asked for.
	restIntervals = 30
)

// KeepSchedule makes the Temporal Schedule agree with the settings. Its first run is a whole period from now.
func (w *Watchdog) KeepSchedule(ctx context.Context) error {
	every := restIntervals * w.interval().Truncate(time.Second)
	spec := client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{
		Every: every, Offset: (time.Duration(time.Now().Unix()) * time.Second) % every,
	}}}
	// It has no summary: that would be encrypted once, and the Schedule outlives keys.
	action := &client.ScheduleWorkflowAction{
		ID: ScheduleID, Workflow: wire.WatchdogWorkflow,
		TaskQueue: wire.WatchdogQueue, WorkflowRunTimeout: runIntervals * w.interval(),
	}
	schedules := w.Temporal.ScheduleClient()
	_, err := schedules.Create(ctx, client.ScheduleOptions{
		ID: ScheduleID, Spec: spec, Action: action, Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP,
		CatchupWindow: time.Minute,
	})
	if !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return err
	}
	var running []client.ScheduleWorkflowExecution
	err = schedules.GetHandle(ctx, ScheduleID).Update(ctx, client.ScheduleUpdateOptions{
		DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			s := in.Description.Schedule
			if len(s.Spec.Intervals) == 1 && s.Spec.Intervals[0].Every == every {
				return nil, temporal.ErrSkipScheduleUpdate
			}
			s.Spec, s.Action, running = &spec, action, in.Description.Info.RunningWorkflows
			return &client.ScheduleUpdate{Schedule: &s}, nil
		},
	})
	for _, run := range running { // it may be asleep for the old interval
		err = errors.Join(err,
			unlessMissing(w.Temporal.TerminateWorkflow(ctx, run.WorkflowID, "", "watchdog.interval has changed")))
	}
	return err
}

// startRun has the Schedule start a run now, unless one is running or an operator has paused it.
func (w *Watchdog) startRun(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, temporalTime)
	defer cancel()
	schedule := w.Temporal.ScheduleClient().GetHandle(ctx, ScheduleID)
	described, err := schedule.Describe(ctx)
	if err != nil || described.Schedule.State.Paused {
		return err
	}
	return schedule.Trigger(ctx, client.ScheduleTriggerOptions{Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP})
}
