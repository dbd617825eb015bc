// Package heartbeat tells Temporal that an activity's process is alive.
package heartbeat

import (
	"context"
	"time"

	"go.temporal.io/sdk/activity"
)

// Keep heartbeats, often enough for the activity's timeout, until the returned function is called.
func Keep(ctx context.Context) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		for tick := time.Tick(activity.GetInfo(ctx).HeartbeatTimeout / 4); ; {
			select {
			case <-tick:
				activity.RecordHeartbeat(ctx)
			case <-ctx.Done():
				return
			}
		}
	}()
	return stop
}
