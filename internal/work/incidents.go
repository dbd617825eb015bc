package work

import (
	"slices"

	"superagent/internal/config"
	"superagent/internal/store"
)

// ProgressIncident is the kind of incident of a task that is busy and getting nowhere.
const ProgressIncident = "progress"

// OpenIncident returns the open incident of a kind about a subject, and opens one if there is none.
func OpenIncident(tx *store.Tx, kind, subject, text string) store.Incident {
	if last, found := tx.Incidents.Last(kind, subject); found && last.ClosedAt == 0 {
		return last
	}
	return tx.Incidents.Add(store.Incident{Kind: kind, Subject: subject, Text: text})
}

// CloseIncident records that a fault has cleared.
func CloseIncident(tx *store.Tx, i store.Incident) {
	i.ClosedAt = tx.Now
	tx.Incidents.Save(i)
}

// Escalate takes the next measure against a task that is looping or drifting: a nudge, then a fresh
// start from a summary, then its end. The words are fixed, since a verdict comes of reading outside text.
func Escalate(tx *store.Tx, task store.Task, looping bool) {
	fault := "drifting from its goal"
	advice := "Your recent steps do not serve your brief. Read it again and go back to it"
	if looping {
		fault, advice = "going round in circles", "You are going round in circles. Change your approach"
	}
	advice += ", or report what is in your way."
	incident := OpenIncident(tx, ProgressIncident, task.ID, task.ID+" is "+fault+".")
	incident.Repairs++
	switch incident.Repairs {
	case 1:
		incident.Action = "Nudged it."
		enqueue(tx, store.Mail{Agent: task.ID, Kind: store.NudgeMail, Note: advice})
	case 2:
		incident.Action = "Restarted it from a summary."
		agent := thaw(tx, tx.Agents.Get(task.ID))
		agent.Afresh = true
		tx.Agents.Save(agent)
		enqueue(tx, store.Mail{
			Agent: task.ID, Kind: store.NudgeMail, Note: "You are starting afresh from a summary. " + advice +
				" If you go on as before you will be stopped.",
		})
	default:
		incident.Action, incident.ClosedAt = "Stopped it.", tx.Now
		Report(tx, task, store.Failed,
			"I stopped this because it kept "+fault+", even after a reminder and a fresh start.")
		tx.Wake(task.ID, incident.ID, "stopped by the Watchdog")
	}
	tx.Incidents.Save(incident)
}

// Judgeable reports whether a task is at work. One that has ended or has turned to people is in no loop.
func Judgeable(tx *store.Tx, task store.Task) bool {
	calls := tx.Calls.Unfinished(task.ID)
	_, due := stepDue(tx, tx.Agents.Get(task.ID), calls)
	asking := task.Asking || slices.ContainsFunc(calls, func(c store.Call) bool { return c.State == store.Asking })
	inReview := len(calls) == 0 && !task.Owes && hasOpenPull(tx, task.ID)
	return task.Status == store.Active && (due || (!asking && !inReview))
}

// noteRepeats records what watchRepeats did about a task.
func noteRepeats(tx *store.Tx, task, action string) {
	incident := OpenIncident(tx, ProgressIncident, task, task+" keeps making the same calls.")
	incident.Action, incident.Repairs = action, max(incident.Repairs, 1)
	tx.Incidents.Save(incident)
}

// RemindRouter has a Router that has fallen idle see to the replies that it owes.
func RemindRouter(tx *store.Tx, router string) { keepPromises(tx, router) }

// WatchdogAffords reports whether the day's budget allows the Watchdog a model call.
func WatchdogAffords(tx *store.Tx, b config.Budgets) bool {
	return !account{EverythingAccount, tx.Now.Day(), b.Day}.exhausted(tx)
}

// WaitingForModel returns the agents whose last try at a step failed, and that will try again.
// One that is halted, or whose mail has been withdrawn, would look parked long after the outage.
func WaitingForModel(tx *store.Tx) []store.Agent {
	return slices.DeleteFunc(tx.Agents.Failing(), func(a store.Agent) bool {
		_, pending := stepDue(tx, a, tx.Calls.Unfinished(a.ID))
		return !pending || Halted(tx, a.ID)
	})
}

func fallbackMark(m config.Model) string { return "fallback/" + m.BaseURL + "/" + m.Name }

// FallenBack reports whether the fallback stands in for a model.
func FallenBack(tx *store.Tx, m config.Model) bool { return tx.Marks.Get(fallbackMark(m)) != "" }

// FallBack has the fallback stand in for a model, or stop doing so, and has parked work try again.
func FallBack(tx *store.Tx, m config.Model, on bool) {
	mark, why := "", "the model is back"
	if on {
		mark, why = "yes", "moved to the fallback model"
	}
	tx.Marks.Set(fallbackMark(m), mark)
	Resume(tx, why)
}
