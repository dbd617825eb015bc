package work

import (
	"slices"
	"strings"

	"superagent/internal/store"
)

// maxRouterTurn ends a turn in which the Router keeps making calls that fail or read.
const maxRouterTurn = 8

// Freeze fixes the input of an agent's next step, if one is due: the results of its
// last calls, up to about twice room bytes, and unread mail up to about room. Every attempt at
// the step then sees the same input, and the first to commit it under the agent's seal wins.
func Freeze(tx *store.Tx, id string, room int) (frozen bool) {
	agent := tx.Agents.Get(id)
	if store.RoleOf(id) == store.TaskRole && tx.Tasks.Get(id).Status != store.Active {
		return false
	}
	if Halted(tx, id) {
		tx.Agents.Save(thaw(tx, agent))
		return false
	}
	if agent.Seal != "" {
		return true
	}
	if due, pending := stepDue(tx, agent, tx.Calls.Unfinished(id)); !pending || due > tx.Now {
		return false
	}
	if catchUp(tx, agent) {
		return false
	}
	agent.Behind = false
	lines := tellResults(tx, agent, 2*room)
	for _, r := range nextBatch(tx, agent, room) {
		r.mail.Step, lines = agent.Step+1, append(lines, r.line)
		tx.Mail.Save(r.mail)
		if store.RoleOf(id) == store.TaskRole {
			noteInstruction(tx, r.mail)
		}
		if r.mail.Kind == store.SteerMail || (r.mail.Kind == store.TriggerMail && !r.mail.Aside) {
			agent.LastCalls, agent.Repeats = nil, 0 // a person may well ask for the same again
			agent.Answered = lastReport(tx, id)
		}
	}
	tx.Steps.Put(store.Step{Agent: id, N: agent.Step + 1, Input: strings.Join(lines, "\n"), At: tx.Now})
	agent.Seal = store.NewID("")
	tx.Agents.Save(agent)
	return true
}

// noteInstruction notes who instructs a task as it reads, who waits for its next result, and
// whether its question has had an answer.
func noteInstruction(tx *store.Tx, m store.Mail) {
	task := tx.Tasks.Get(m.Agent)
	switch {
	case m.Kind == store.SteerMail:
		task.Asking, task.Owes = false, true
	case m.Kind == store.TriggerMail && !m.Aside && tx.Triggers.Get(m.Object).Trusted:
		t := tx.Triggers.Get(m.Object)
		task.People = include(task.People, t.Person)
		task.Asking = task.Asking && !t.Addressed && t.Person != task.Requester()
		task.Owes = task.Owes || t.Addressed
		if !slices.Contains(task.Askers, t.Thread) && tx.Threads.Get(t.Thread).Medium == store.Forge {
			task.Heard = include(task.Heard, t.Thread)
		}
	default:
		return
	}
	tx.Tasks.Save(task)
	forgiveFailures(tx, task.ID)
}

// thaw undoes Freeze, so that no attempt at that step can commit. The caller saves the agent.
func thaw(tx *store.Tx, agent store.Agent) store.Agent {
	for _, m := range tx.Mail.OfStep(agent.ID, agent.Step+1) {
		m.Step = 0
		tx.Mail.Save(m)
	}
	tx.Steps.Drop(agent.ID, agent.Step+1)
	agent.Seal = ""
	return agent
}

// Narrow thaws a batch that a provider refused, and has the next one hold at most rows.
func Narrow(tx *store.Tx, agent store.Agent, rows int) {
	agent = thaw(tx, agent)
	agent.Batch = rows
	tx.Agents.Save(agent)
}

// SetAside accounts for a row that a provider refuses to read.
func SetAside(tx *store.Tx, m store.Mail) {
	switch {
	case m.Kind == store.TriggerMail || m.Kind == store.PassedMail:
		t := tx.Triggers.Get(m.Object)
		t.Withheld, m.Debt = true, store.Settled
		tx.Triggers.Save(t)
		tx.Images.DropUpTo(t)
		if t.Verdict == store.Explicit && m.Kind == store.TriggerMail && !m.Aside {
			Notify(tx, m.Thread, "withheld/"+t.ID,
				"My model refuses to read this message, so I have set it aside. Please try other words.")
		}
	case m.Kind == store.JobMail || m.Kind == store.GuideMail:
		tx.Calls.DropExtras(m.Object)
	case m.Debt == store.Owed:
		m.Debt = store.Overdue
	}
	tx.Mail.Save(m)
}

// Advance commits a frozen step. The caller has checked the seal, and runs the tools next.
func Advance(tx *store.Tx, agent store.Agent, step store.Step) {
	tx.Steps.Put(step)
	agent.Step, agent.Seal, agent.Batch = step.N, "", 0
	agent.Parks, agent.ParkedUntil, agent.ParkCause, agent.Wasted = 0, 0, "", 0
	tx.Agents.Save(agent)
}

// Conclude follows a step's tools. With results to read the turn goes on; otherwise
// it ends with no further model call, and code sees to what the model left undone.
func Conclude(tx *store.Tx, id string, calls int, toRead bool) {
	if store.RoleOf(id) == store.RouterRole {
		concludeRouter(tx, id, toRead)
	} else {
		concludeTask(tx, id, calls, toRead)
	}
}

func concludeRouter(tx *store.Tx, id string, toRead bool) {
	acknowledgeTaken(tx, id)
	router := tx.Agents.Get(id)
	over := !toRead || router.TurnSteps+1 >= maxRouterTurn
	tx.Agents.Save(countStep(router, over))
	if over {
		keepPromises(tx, id)
	}
}

func concludeTask(tx *store.Tx, id string, calls int, toRead bool) {
	if tx.Tasks.Get(id).Status == store.Active {
		watchRepeats(tx, id)
	}
	if tx.Tasks.Get(id).Status != store.Active {
		return
	}
	agent := countStep(tx.Agents.Get(id), !toRead)
	nudged, silent := agent.Nudged, calls == 0
	// A server never ends, so a task that waits for nothing else may have forgotten to report.
	forgetful := silent && !nudged && onlyServes(tx, id)
	agent.Nudged = forgetful || silent && fellSilent(tx, id)
	tx.Agents.Save(agent)
	if !toRead {
		forgetUnanswered(tx, tx.Tasks.Get(id))
		releaseAskers(tx, id)
	}
	switch {
	case agent.Nudged && nudged:
		Report(tx, tx.Tasks.Get(id), store.Failed, "The task stopped without reporting a result.")
	case forgetful:
		enqueue(tx, store.Mail{
			Agent: id, Kind: store.NudgeMail, Urgency: store.Normal,
			Note: "Nobody sees plain text, and only background jobs are running. Carry on, or call report. " +
				"To wait for one to end, answer with no call.",
		})
	case agent.Nudged:
		enqueue(tx, store.Mail{
			Agent: id, Kind: store.NudgeMail, Urgency: store.Normal,
			Note: "Nobody sees plain text, and you are waiting on nothing. Carry on with your tools, or call report.",
		})
	}
}

func countStep(agent store.Agent, endsTurn bool) store.Agent {
	agent.TurnSteps++
	if endsTurn {
		agent.Turn, agent.TurnSteps = agent.Turn+1, 0
	}
	return agent
}

func fellSilent(tx *store.Tx, task string) bool {
	_, mail := tx.Mail.NextDue(task)
	return !mail && !MayWait(tx, task)
}

func onlyServes(tx *store.Tx, task string) bool {
	calls := tx.Calls.Unfinished(task)
	_, mail := tx.Mail.NextDue(task)
	others := slices.DeleteFunc(slices.Clone(calls), serving)
	return len(calls) > 0 && !mail && waitingFor(tx, tx.Tasks.Get(task), others).Kind == NoWait
}

// MayWait reports whether a task has something recorded to wait for.
func MayWait(tx *store.Tx, task string) bool {
	return waitingFor(tx, tx.Tasks.Get(task), tx.Calls.Unfinished(task)).Kind != NoWait
}
