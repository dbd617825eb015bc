package endpointagent

import (
	"context"
	"slices"

	"superagent/internal/machine/control"
)

// obeyStops ends the jobs of the tasks that the owner has stopped at the machine, and then tells the server.
// Until that has heard, the order stands, and the task's calls are refused.
func (a *Agent) obeyStops(ctx context.Context) {
	stops := a.control.Stops()
	for _, stop := range stops {
		for _, e := range a.jobsOf(stop.Task) {
			e.interrupt()
		}
	}
	for _, stop := range stops {
		ctx, cancel := context.WithTimeout(ctx, stopPatience)
		if a.options.Link.Cancel(ctx, stop.Call) == nil {
			a.control.DropStop(stop.Task)
		}
		cancel()
	}
}

func (a *Agent) stoppedByOwner(task string) bool {
	return slices.ContainsFunc(a.control.Stops(), func(o control.Origin) bool { return o.Task == task })
}

// jobsOf returns a task's running jobs, its subagents' included.
func (a *Agent) jobsOf(task string) []*entry {
	return slices.DeleteFunc(a.journal.entries(), func(e *entry) bool {
		j, running := e.job()
		return !running || j.Task != task
	})
}
