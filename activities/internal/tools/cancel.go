package tools

import (
	"strings"

	"superagent/internal/store"
	"superagent/internal/work"
)

type cancelArgs struct {
	Task string `json:"task"`
}

func cancel(u *use, args cancelArgs) (result, error) {
	end := work.CancelForRouter
	if strings.HasPrefix(args.Task, store.SchedulePrefix) {
		end = work.UnscheduleForRouter
	}
	if err := end(u.tx, u.agent, args.Task); err != nil {
		for _, thread := range work.ThreadsServed(u.tx, u.agent) {
			u.unkept[thread] = true // any of their replies may say that it has stopped
		}
		return result{}, err
	}
	return done(args.Task)
}
