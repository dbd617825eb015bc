package work

import (
	"encoding/json"
	"fmt"
	"slices"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/temporal/wire"
)

// OpenPullTool is the tool that opens a task's pull request.
const OpenPullTool = "open_pull_request"

// nextActivities lists what each call needs next. Those of one answer run one after another.
func nextActivities(calls []store.Call) (next []wire.Call) {
	var ready []store.Call // those whose turn has come within their own answer
	for i, c := range calls {
		activity, queue := machine.StartActivity, machine.Queue(c.Machine)
		if c.Service {
			activity, queue = wire.ServeActivity, wire.AgentsQueue
		}
		inTurn := !slices.ContainsFunc(calls[:i], func(earlier store.Call) bool {
			return earlier.Step == c.Step && !serving(earlier)
		})
		held := !inTurn || slices.ContainsFunc(ready, func(earlier store.Call) bool { return startsBefore(earlier, c) })
		if inTurn {
			ready = append(ready, c)
		}
		switch {
		case c.Stopping && !c.Service:
			activity = machine.StopActivity
		case c.State == store.Running:
			activity = machine.WaitActivity
		case c.State == store.Asking || held:
			continue
		}
		next = append(next, wire.Call{ID: c.ID, Tool: c.Tool, Activity: activity, Queue: queue, Round: c.Round})
	}
	return next
}

// startsBefore has the calls of different answers start in order on each machine. They pass by an approval.
func startsBefore(earlier, c store.Call) bool {
	return earlier.Machine == c.Machine && earlier.State != store.Running && earlier.State != store.Asking
}

// serving reports whether a call is a background job that is under way, and may never end.
func serving(c store.Call) bool {
	var args machine.RunArgs
	return c.State == store.Running && c.Tool == machine.RunTool &&
		json.Unmarshal([]byte(c.Args), &args) == nil && args.Background
}

// SkipDependents ends the calls of an answer that would publish what an earlier one failed to do
// or, after a failed checkout, would work in the wrong place.
func SkipDependents(tx *store.Tx, agent string, step int) {
	var failed store.Call
	for _, c := range tx.Calls.OfStep(agent, step) {
		depends := c.Tool == machine.PushTool || c.Tool == machine.MergeTool || c.Tool == OpenPullTool ||
			failed.Tool == machine.CheckoutTool
		switch {
		case c.State == store.Finished && c.Failed && failed.Tool != machine.CheckoutTool:
			failed = c
		case c.State == store.Queued && failed.ID != "" && depends && !c.IsChore():
			settleCall(tx, c, "not run", fmt.Sprintf("It was left out because %s (%s), earlier in the same answer, "+
				"did not succeed.", failed.ID, failed.Tool), true)
		}
	}
}
