package work

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/store"
)

// ErrSilent refuses what would leave an outward trace of speculative work.
var ErrSilent = errors.New(
	"you are working in silence and cannot do that before you deliver; do without, deliver, or report discard")

// tell gives a task's requester a notice, once for each key, unless the task must keep silent.
func tell(tx *store.Tx, task store.Task, key, text string) {
	if !tx.Tasks.Principal(task).Speculative {
		notifyOf(tx, task, task.Thread(), key, text)
	}
}

// Deliver ends a task's silence, if it has the proof that its rule demands.
func Deliver(tx *store.Tx, task store.Task) error {
	if !task.Speculative {
		return nil
	}
	if rule := task.Rule.V; rule.MaxFix > 0 {
		if err := checkFix(tx.Calls.LastJobs(task.ID, maxBatch), rule.MaxFix); err != nil {
			return fmt.Errorf("not delivered: %w", err)
		}
	}
	speakUp(tx, task)
	return nil
}

func speakUp(tx *store.Tx, task store.Task) {
	task.Speculative = false
	tx.Tasks.Save(task)
	for _, thread := range task.Askers {
		tx.Threads.Engage(thread)
	}
}

var changedLine = regexp.MustCompile(`(?m)^[+-]($|[^+-]|[+-][^+-]|[+-]{2}[^ ])`)

// checkFix looks through a task's calls, newest first,
// for a command that failed and now passes, and a small diff since.
func checkFix(calls []store.Call, maxLines int) error {
	if len(calls) == 0 || calls[0].Tool != machine.DiffTool || calls[0].Outcome != "ok" {
		return errors.New("call diff last, and read it")
	}
	if n := len(changedLine.FindAllString(calls[0].Output, -1)); n == 0 || n > maxLines {
		return fmt.Errorf("the fix changes %d lines, and may change from 1 to %d", n, maxLines)
	}
	for i, passed := range calls {
		if passed.Tool == machine.WriteFileTool || passed.Tool == machine.EditFileTool {
			break // whatever passed before this edit proves nothing
		}
		failedBefore := func(c store.Call) bool {
			return c.Tool == machine.RunTool && c.Args == passed.Args && c.Failed &&
				strings.HasPrefix(c.Outcome, "exit")
		}
		if passed.Outcome == "exit 0" && slices.ContainsFunc(calls[i:], failedBefore) {
			return nil
		}
	}
	return errors.New("no command failed before the fix and passes after it; run the same test both times")
}

// warnOfOverlap tells the speculative tasks of a thread about a task that was asked for there,
// so that nothing is done twice.
func warnOfOverlap(tx *store.Tx, others []store.Task, asked store.Task) {
	for _, other := range others {
		if other.Speculative && !asked.Confined() {
			enqueue(tx, store.Mail{
				Agent: other.ID, Kind: store.NudgeMail,
				Note: "Another task now has the latest request in your thread, so leave that to it. " +
					"If it covers your own work, report discard.",
			})
		}
	}
}

// promote makes work that nobody asked for into the task of those who now have. It keeps all that it has done.
func promote(tx *store.Tx, task store.Task, requests []store.Trigger) store.Task {
	task.Speculative, task.Rule.V, task.People, task.Askers = false, config.Rule{}, nil, nil
	for _, t := range requests {
		task.Askers, task.People = include(task.Askers, t.Thread), include(task.People, t.Person)
		if m, _ := tx.Mail.To(task.ID, t.ID); m.Aside {
			tx.Mail.Drop(m.ID) // it overheard the request, and is about to be given it as one
		}
	}
	tx.Tasks.Save(task)
	enqueue(tx, store.Mail{
		Agent: task.ID, Kind: store.NudgeMail, Urgency: store.Normal,
		Note: "Someone has now asked for this. You no longer work in silence or under a rule: carry on, " +
			"and report to them.",
	})
	return tx.Tasks.Get(task.ID)
}
