package activities

import (
	"context"
	"errors"
	"time"

	"superagent/activities/internal/tools"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/temporal/heartbeat"
	"superagent/internal/work"
)

const serveTime = 2 * time.Minute

// Serve does the server's part of a call, such as a request to a forge.
func (a *Activities) Serve(ctx context.Context, id string) error {
	defer heartbeat.Keep(ctx)()
	var call store.Call
	err := a.store.Do(ctx, func(tx *store.Tx) {
		call = tx.Calls.Get(id)
		if call.Service && call.State == store.Queued {
			call.State = store.Starting
			tx.Calls.Save(call)
		}
	})
	if err != nil || !call.Service || call.State == store.Finished {
		return err
	}
	output, failure := "", errors.New("it was stopped, and may or may not have taken effect")
	if !call.Stopping {
		ctx, cancel := context.WithTimeout(ctx, serveTime)
		defer cancel()
		output, failure = tools.Serve(ctx, a.task.tools, call)
	}
	if passing, ok := errors.AsType[*service.Error](failure); ok && !passing.Final {
		return retryIn(passing.RetryAfter, passing.Error())
	}
	return a.store.Do(context.WithoutCancel(ctx), func(tx *store.Tx) { work.Served(tx, id, output, failure) })
}
