package work

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/temporal/wire"
)

// Agenda says what an agent should be doing. A step that is due goes on stepQueue.
func Agenda(tx *store.Tx, id, stepQueue string) wire.Agenda {
	agent := tx.Agents.Get(id)
	calls := tx.Calls.Unfinished(id)
	agenda := wire.Agenda{Status: "listening", Calls: nextActivities(calls)}
	agenda.Start, agenda.Labels = starts(tx, id), labelsOf(tx, id)
	if store.RoleOf(id) == store.TaskRole {
		task := tx.Tasks.Get(id)
		upkeep, chores := machineUpkeep(tx, task, calls), tx.Calls.UnfinishedChores(id)
		handoffs := handoffActivities(tx.Handoffs.Open(id))
		agenda.Calls = slices.Concat(upkeep, agenda.Calls, choreActivities(chores, calls), handoffs)
		if task.Status != store.Active {
			agenda.Status, agenda.Ended = string(task.Status), len(calls)+len(upkeep)+len(chores)+len(handoffs) == 0
			return agenda
		}
		agenda.Status = "waiting for " + cmp.Or(waitingFor(tx, task, calls).String(), "its folder")
		if at, waits := idleDeadline(tx, task); waits {
			agenda.WakeIn = max(at.Sub(tx.Now), time.Second)
		}
	}
	if halt := Halt(tx, id); halt.Kind != NoWait {
		agenda.Status, agenda.WakeIn = "waiting for "+halt.String(), 0
		agenda.Calls = slices.DeleteFunc(agenda.Calls, func(c wire.Call) bool {
			return slices.ContainsFunc(calls, func(call store.Call) bool {
				return call.ID == c.ID && (c.Activity == machine.StartActivity || call.State == store.Queued)
			})
		})
		if agent.OverBudget != "" {
			agenda.WakeIn = max(agent.HeldUntil.Sub(tx.Now), 0)
		}
		return agenda
	}
	switch due, pending := stepDue(tx, agent, calls); {
	case !pending:
	case due <= tx.Now:
		agenda.Step = stepSummary(tx, agent)
		agenda.Status = "thinking"
		agenda.StepOn = stepQueue
		agenda.Low = store.RoleOf(id) == store.TaskRole && hasLowPriority(tx, tx.Tasks.Get(id))
	default:
		agenda.WakeIn = due.Sub(tx.Now)
	}
	if agent.Parked() {
		agenda.Status = "parked: " + agent.ParkCause
	}
	return agenda
}

// AfterCall returns what follows an agenda that only starts one call, if that ends at once: a step, or the task's end.
func AfterCall(tx *store.Tx, id string, now wire.Agenda, stepQueue string) *wire.Agenda {
	if len(now.Calls) != 1 || now.Calls[0].Activity != machine.StartActivity ||
		now.StepOn != "" || now.WakeIn > 0 || len(now.Start) > 0 {
		return nil
	}
	task, calls, chores := tx.Tasks.Get(id), tx.Calls.Unfinished(id), tx.Calls.UnfinishedChores(id)
	_, hasOwnMachine := tx.Machines.MadeFor(id)
	then := &wire.Agenda{MaxEvents: now.MaxEvents, Labels: now.Labels}
	switch {
	case len(calls)+len(chores) != 1 || len(tx.Handoffs.Open(id)) > 0:
		return nil
	case task.Status == store.Active && len(calls) == 1:
		then.Status, then.StepOn, then.Low = "thinking", stepQueue, hasLowPriority(tx, task)
		then.Step = stepSummary(tx, tx.Agents.Get(id))
	case task.Status != store.Active && len(chores) == 1 && !hasOwnMachine:
		then.Status, then.Ended = now.Status, true
	default:
		return nil
	}
	return then
}

// stepDue says when an agent has something for its model: mail, or the results of
// its last calls once each has finished or become a job. While those wait for a
// machine or an approval, only mail is worth a model call.
func stepDue(tx *store.Tx, agent store.Agent, unfinished []store.Call) (due store.Time, pending bool) {
	if awaitsBriefing(tx, unfinished) {
		return 0, false
	}
	waiting := func(c store.Call) bool { return c.Step == agent.Step && c.State != store.Running }
	notBefore := max(agent.ParkedUntil, awaitsRouter(tx, agent))
	if agent.Seal != "" || (agent.TurnSteps > 0 && !slices.ContainsFunc(unfinished, waiting)) {
		return notBefore, true
	}
	due, pending = tx.Mail.NextDue(agent.ID)
	return max(due, notBefore), pending
}

func starts(tx *store.Tx, agent string) (list []wire.Start) {
	for _, t := range tx.Tasks.ToStart(agent, wire.MaxStarts) {
		list = append(list, wire.Start{
			Task: t.ID, Title: t.Title, Wanted: t.Wanted, Labels: labelsOf(tx, t.ID),
			Details: fmt.Sprintf("Asked by `%s` in `%s`, for the machine `%s`. Replies go through `%s`.",
				t.Requester(), t.Thread(), t.Machine, wire.OutboxID(t.Thread())),
		})
	}
	return list
}
