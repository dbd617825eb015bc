package work

import (
	"fmt"
	"math"
	"slices"

	"superagent/internal/store"
)

// Report passes a task's word to the Router. A final one ends the task.
func Report(tx *store.Tx, task store.Task, status store.Status, text string) {
	r := tx.AddReport(store.Report{Task: task.ID, Status: status, Text: text})
	m := store.Mail{Agent: store.Router, Kind: store.ReportMail, Object: r.ID, Urgency: store.Urgent, Open: true, Debt: store.Owed}
	threads := []string{task.Thread()}
	switch status {
	case store.Progress:
		m.Urgency, m.Debt = store.Normal, store.Settled
	case store.Question:
		task.Asking = true
		tx.SaveTask(task)
	default:
		threads = task.Askers
	}
	for _, m.Thread = range threads {
		deliver(tx, m)
	}
	if status != store.Progress && status != store.Question {
		end(tx, task, status)
	}
}

// Cancel ends a task from outside and tells those who asked for it.
func Cancel(tx *store.Tx, task store.Task, why string) {
	r := cancel(tx, task, why)
	for _, thread := range task.Askers {
		Notify(tx, thread, "cancelled/"+r.ID, stoppedWords(task))
	}
	deliver(tx, store.Mail{Agent: store.Router, Kind: store.EndedMail, Object: r.ID, Thread: task.Thread()})
}

// CancelForRouter is Cancel for the Router, which may tell people in its own words.
// It needs a trusted person's word in this turn, so a report cannot bring it about.
func CancelForRouter(tx *store.Tx, id string) error {
	task, found := tx.FindTask(id)
	if !found {
		return fmt.Errorf("no task has the id %q", id)
	}
	if task.Status != store.Active {
		return fmt.Errorf("%s has already ended: it is %s", id, task.Status)
	}
	asked := func(m store.Mail) bool { return m.Kind == store.TriggerMail && tx.Trigger(m.Object).Trusted }
	if !slices.ContainsFunc(beingServed(tx.OpenMail()), asked) {
		return fmt.Errorf("nobody who may steer work has asked for that; %s carries on", id)
	}
	r := cancel(tx, task, "The Router cancelled it.")
	for _, thread := range task.Askers {
		acknowledge(tx, thread, "cancelled/"+r.ID, stoppedWords(task))
	}
	return nil
}

func stoppedWords(task store.Task) string { return fmt.Sprintf("Stopped “%s”.", task.Title) }

func cancel(tx *store.Tx, task store.Task, why string) store.Report {
	r := tx.AddReport(store.Report{Task: task.ID, Status: store.Cancelled, Text: why})
	end(tx, task, store.Cancelled)
	tx.Wake(task.ID, r.ID, "cancelled")
	return r
}

// end closes a task: its jobs stop, and what it never read goes back to the Router.
func end(tx *store.Tx, task store.Task, status store.Status) {
	task.Status, task.Asking = status, false
	tx.SaveTask(task)
	agent := thaw(tx, tx.Agent(task.ID))
	agent.TurnSteps, agent.Nudged, agent.Parks, agent.ParkedUntil = 0, false, 0, 0
	tx.SaveAgent(agent)
	for _, call := range tx.UnfinishedCalls(task.ID) {
		stop(tx, call)
	}
	for _, m := range tx.Unread(task.ID, math.MaxInt32) {
		if m.Kind == store.BriefMail {
			continue // it needs this if it opens again
		}
		tx.DropMail(m.ID)
		// A task that finishes has missed even what the Router sent it.
		missed := m.Kind == store.TriggerMail && m.Urgency > store.Quiet && (!m.Cited || status != store.Cancelled)
		if missed && !heldByAnother(tx, m.Object) {
			handBack(tx, tx.Trigger(m.Object), fmt.Sprintf("%s ended (%s) before it read this.", task.ID, status))
		}
	}
}

func heldByAnother(tx *store.Tx, trigger string) bool {
	return slices.ContainsFunc(tx.MailAbout(trigger), func(m store.Mail) bool {
		if m.Agent == store.Router {
			return m.Open
		}
		return m.Step > 0 || tx.Task(m.Agent).Status == store.Active
	})
}

// Restart has the Router start a task's workflow, if the task has anything left to do.
func Restart(tx *store.Tx, id string) {
	task := tx.Task(id)
	if task.Status != store.Active && len(tx.UnfinishedCalls(id)) == 0 {
		return
	}
	task.Wanted++
	tx.SaveTask(task)
	tx.Wake(store.Router, id, "a task has no workflow")
}
