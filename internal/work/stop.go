package work

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"superagent/internal/store"
)

// A bare "stop" ends what its author asked for earlier in the same thread. No model takes part, so it
// works during an outage and cannot be argued with. Messages arrive in any order, so "earlier" goes by
// the times that their source gave them.

// What code made of a bare "stop", as actions record it.
const (
	stopAction   = "stop"
	answerAction = "answer"
)

var bareStop = regexp.MustCompile(
	`(?i)^[\s,:]*(please,? )?(stop|cancel|abort|停|停止|停下|取消|止めて|やめて|中止|ストップ)(,? please)?[\s.!。！]*$`)

func isStop(t store.Trigger) bool {
	return t.Trusted && t.Event == store.Message && bareStop.MatchString(strings.ReplaceAll(t.Text, Name, ""))
}

func isRequest(t store.Trigger) bool {
	return t.Verdict == store.Explicit && (t.Event == store.Message || t.Event == store.Edit) && !isStop(t)
}

// sentBefore orders two messages of one thread.
func sentBefore(tx *store.Tx, a, b store.Trigger) bool {
	if a.At != b.At {
		return a.At < b.At
	}
	a, b = tx.Triggers.Get(a.ID), tx.Triggers.Get(b.ID) // one that was just added does not know its Seq
	finer := 0
	if tx.Threads.Get(a.Thread).Medium == store.Chat {
		finer = cmp.Compare(a.Ref, b.Ref) // the same time, in microseconds
	}
	return cmp.Or(finer, cmp.Compare(a.Seq, b.Seq)) < 0
}

func takenAs(tx *store.Tx, stop store.Trigger, action string) bool {
	return slices.ContainsFunc(tx.Actions.On(stop.ID), func(a store.Action) bool { return a.Tool == action })
}

// obeyStop acts on a bare "stop" as it arrives, and reports whether that leaves nothing for an agent to read.
func obeyStop(tx *store.Tx, stop store.Trigger, tasks []store.Task) (settled bool) {
	if !isStop(stop) {
		return false
	}
	own := slices.DeleteFunc(slices.Clone(tasks), func(task store.Task) bool {
		return task.Speculative || task.Requester() != stop.Person || !slices.Contains(task.Askers, stop.Thread)
	})
	if i := slices.IndexFunc(own, func(task store.Task) bool { return answers(tx, stop, task) }); i >= 0 {
		tx.Actions.Add(store.Action{Trigger: stop.ID, Tool: answerAction, Object: own[i].ID})
		return false
	}
	for _, task := range own {
		stopTask(tx, stop, task)
	}
	for _, m := range tx.Mail.OpenIn(stop.Thread) {
		if m.Kind != store.TriggerMail {
			continue
		}
		t := tx.Triggers.Get(m.Object)
		if t.Person == stop.Person && isRequest(t) && sentBefore(tx, t, stop) && takeFromRouter(tx, t) {
			confirmStop(tx, stop)
		}
	}
	return len(own) > 0 || takenAs(tx, stop, stopAction)
}

// answers reports whether a message is its author's first since a task put a question to them.
func answers(tx *store.Tx, t store.Trigger, task store.Task) bool {
	if !task.Asking || task.Thread() != t.Thread {
		return false
	}
	question, _ := tx.Reports.Last(task.ID, store.Question)
	relayed, _ := tx.Mail.ToRouter(question.ID)
	if relayed.Debt != store.Settled {
		return false // the question has yet to reach them
	}
	asked := question.At
	if t.At%1000 == 0 {
		asked -= asked % 1000 // some sources' times have no fractions
	}
	return t.At >= asked &&
		!slices.ContainsFunc(tx.Triggers.SaidSince(t.Thread, t.Person, asked), func(other store.Trigger) bool {
			m, given := tx.Mail.To(task.ID, other.ID)
			return given && m.Step == 0 && other.ID != t.ID
		})
}

// stopTask cancels a task, unless all its present work was asked for after the stop.
// What a cancelled one was asked after the stop goes back to the Router.
func stopTask(tx *store.Tx, stop store.Trigger, task store.Task) {
	lastEnd, _ := tx.Reports.Last(task.ID, store.Done, store.Failed, store.Cancelled, store.Discarded)
	var earlier, later []store.Trigger
	for _, t := range tx.Triggers.SaidSince(stop.Thread, stop.Person, lastEnd.At) {
		_, given := tx.Mail.To(task.ID, t.ID)
		switch {
		case !given || isStop(t):
		case sentBefore(tx, t, stop):
			earlier = append(earlier, t)
		case isRequest(t):
			later = append(later, t)
		}
	}
	if len(earlier) == 0 && len(later) > 0 {
		return
	}
	tx.Actions.Add(store.Action{Trigger: stop.ID, Tool: stopAction, Object: task.ID})
	Cancel(tx, task, "Its requester said stop, and has been told that it stopped.")
	for _, t := range later {
		handBack(tx, t, fmt.Sprintf("This was sent after the stop that ended %s, so it still stands.", task.ID))
	}
}

// stopAfter finds the "stop" with which a request's author has taken it back.
func stopAfter(tx *store.Tx, request store.Trigger) (stop store.Trigger, found bool) {
	if !isRequest(request) {
		return stop, false
	}
	for _, t := range tx.Triggers.SaidSince(request.Thread, request.Person, request.At) {
		if isStop(t) && sentBefore(tx, request, t) && !takenAs(tx, t, answerAction) {
			return t, true
		}
	}
	return stop, false
}

// dropIfStopped ends a request that its own "stop" has overtaken.
func dropIfStopped(tx *store.Tx, request store.Trigger) (dropped bool) {
	stop, found := stopAfter(tx, request)
	if found {
		takeFromRouter(tx, stop)
		confirmStop(tx, stop)
	}
	return found
}

// confirmStop tells a stop's author that it took effect, unless they have been told.
func confirmStop(tx *store.Tx, stop store.Trigger) {
	if !takenAs(tx, stop, stopAction) {
		tx.Actions.Add(store.Action{Trigger: stop.ID, Tool: stopAction})
		Notify(tx, stop.Thread, "stopped/"+stop.ID, "Stopped. I will not start on what you asked.")
	}
}

// takeFromRouter keeps the Router from acting on a trigger, and reports whether it had yet to.
func takeFromRouter(tx *store.Tx, t store.Trigger) (taken bool) {
	m, _ := tx.Mail.ToRouter(t.ID)
	if !m.Open || (m.Step > 0 && m.Step <= tx.Agents.Get(m.Agent).Step && len(tx.Actions.On(t.ID)) > 0) {
		return false
	}
	if read := closeRow(tx, m); read {
		enqueue(tx, store.Mail{
			Agent: m.Agent, Kind: store.NudgeMail, Thread: t.Thread,
			Note: "Do nothing about " + t.ID + ". Its author said stop, and has been told that it stopped.",
		})
	}
	return true
}
