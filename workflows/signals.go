package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"
)

// drain discards waiting signals. They only say "look at the store", and whoever
// calls drain looks next, in this run or at the start of the following one.
func drain(signals workflow.ReceiveChannel) {
	for signals.Len() > 0 {
		signals.ReceiveAsync(nil)
	}
}

// await waits until ready, or for atMost if that is above zero.
func await(ctx workflow.Context, atMost time.Duration, why string, ready func() bool) (bool, error) {
	if atMost <= 0 || ready() {
		return true, workflow.Await(ctx, ready)
	}
	timerCtx, stopTimer := workflow.WithCancel(ctx)
	defer stopTimer()
	timer := workflow.NewTimerWithOptions(timerCtx, atMost, workflow.TimerOptions{Summary: why})
	err := workflow.Await(ctx, func() bool { return ready() || timer.IsReady() })
	return ready(), err
}
