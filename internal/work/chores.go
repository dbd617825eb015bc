package work

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/temporal/wire"
	"superagent/internal/view"
)

// A chore is a call about a task's folder that the server or a person makes. Its model never hears
// of it, and no pause holds it up. The task's workflow sends it, and is started again for that if need be.

// maxLeftovers bounds a machine's words on what a task left behind.
const maxLeftovers = 2000

func addChore(tx *store.Tx, task store.Task, tool, args, approved string) store.Call {
	call := store.Call{
		ID: store.NewID(store.CallPrefix), Agent: task.ID, Ref: store.ChoreRef, Tool: tool, Args: args,
		Machine: task.Machine, State: store.Queued, Approved: approved, At: tx.Now,
	}
	tx.Calls.Add(call)
	tx.Wake(task.ID, call.ID, tool)
	return call
}

// choreActivities lists what a task's chores need next. Only a clearing waits, until the task's own calls have stopped.
func choreActivities(chores, calls []store.Call) (next []wire.Call) {
	for _, chore := range chores {
		if chore.Tool != machine.CleanTool ||
			!slices.ContainsFunc(calls, func(c store.Call) bool { return c.Stopping }) {
			next = append(next, nextActivities([]store.Call{chore})...)
		}
	}
	return next
}

// ErrNoFolder means that a task has no folder of its own that can be reached.
var ErrNoFolder = errors.New("it has no folder of its own")

func checkFolder(tx *store.Tx, task store.Task) error {
	switch on, _ := tx.Machines.Find(task.Machine); {
	case task.Parent != "":
		return fmt.Errorf("%w: it works in that of %s", ErrNoFolder, task.Parent)
	case !strings.HasPrefix(path.Base(task.Folder), task.ID):
		return ErrNoFolder
	case on.Revoked || on.Task != "" && task.Status != store.Active:
		return fmt.Errorf("%w: the machine %s is gone", ErrNoFolder, task.Machine)
	}
	return nil
}

// cleanUp has a task that has just ended let go of its branch and its folder.
func cleanUp(tx *store.Tx, task store.Task) {
	if checkFolder(tx, task) == nil {
		addChore(tx, task, machine.CleanTool, "{}", "")
	}
}

// ByHand has a task's machine show, merge or clear away its work for a person, and returns the call.
// The machine asks its owner about what anyone else orders.
func ByHand[Args any](tx *store.Tx, task store.Task, person, tool string, args Args) (store.Call, error) {
	if err := checkFolder(tx, task); err != nil {
		return store.Call{}, fmt.Errorf("%s: %w", task.ID, err)
	}
	encoded, err := json.Marshal(args)
	if err != nil {
		return store.Call{}, err
	}
	if tool == machine.CleanTool && task.Status == store.Active {
		return store.Call{}, fmt.Errorf("%s is still at work; cancel it first", task.ID)
	}
	for _, last := range tx.Calls.LastJobs(task.ID, 1) {
		same := last.IsChore() && last.Tool == tool && last.Args == string(encoded)
		if same && (last.State != store.Finished || last.Outcome == machine.Cleared) {
			return last, nil
		}
	}
	approved := ""
	if on, _ := tx.Machines.Find(task.Machine); person == on.Owner {
		approved = machine.ByOwner
	}
	return addChore(tx, task, tool, string(encoded), approved), nil
}

// FolderOf returns a task's folder, unless that has been cleared away.
func FolderOf(tx *store.Tx, task store.Task) string {
	for _, last := range tx.Calls.LastJobs(task.ID, maxBatch) {
		switch {
		case !last.IsChore():
			return task.Folder
		case last.Tool != machine.CleanTool || last.State != store.Finished || last.Failed:
		case !strings.Contains(last.Output, task.Folder):
			return ""
		}
	}
	return task.Folder
}

// tellLeftovers passes on a machine's word on what a cancelled task left there.
func tellLeftovers(tx *store.Tx, call store.Call, u machine.Update) {
	task := tx.Tasks.Get(call.Agent)
	if call.Tool != machine.CleanTool || u.Outcome != machine.Kept || task.Status != store.Cancelled {
		return
	}
	tellOfFiles(tx, task,
		fmt.Sprintf("%s\n`superagent tasks diff %s` shows it, and `superagent tasks clean --force %[2]s` discards it.",
			view.Clip(u.Output, maxLeftovers), task.ID))
}

// leftInPlace says what a task that is being cancelled has done beyond its own folder, if anything.
func leftInPlace(tx *store.Tx, task store.Task) string {
	if pull, _ := tx.Pulls.Of(task.ID); pull.Open {
		return " " + pull.URL + " stays open."
	}
	if pushed := task.Pushed.V; pushed.Branch != "" {
		return fmt.Sprintf(" What it pushed stays on the branch %s of %s.", pushed.Branch, pushed.Repo)
	}
	return ""
}

// tellEditsInPlace names the files that a cancelled task changed in one of the owner's plain folders.
func tellEditsInPlace(tx *store.Tx, task store.Task) {
	if task.Parent != "" || task.Folder == "" || strings.HasPrefix(path.Base(task.Folder), task.ID) {
		return
	}
	var names []string
	for _, worker := range append(tx.Tasks.Subagents(task.ID), task) {
		for _, call := range tx.Calls.LastJobs(worker.ID, 1000) {
			var args struct{ Path string }
			writes := call.Tool == machine.WriteFileTool || call.Tool == machine.EditFileTool
			if writes && call.State == store.Finished && !call.Failed &&
				json.Unmarshal([]byte(call.Args), &args) == nil {
				names = append(names, args.Path)
			}
		}
	}
	if len(names) > 0 {
		listed := view.Clip(strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", "), maxLeftovers)
		tellOfFiles(tx, task, fmt.Sprintf(
			"In %s it had written to %s. That stays, as does whatever its commands changed.", task.Folder, listed))
	}
}

func tellOfFiles(tx *store.Tx, task store.Task, words string) {
	ending, _ := tx.Reports.Last(task.ID, store.Cancelled)
	for _, thread := range task.Askers {
		// Anyone may read a repository's threads, and these are a private machine's paths.
		if !task.Speculative && tx.Threads.Get(thread).Medium != store.Forge {
			notifyOf(tx, task, thread, "left/"+ending.ID,
				fmt.Sprintf("“%s” left work on the machine %s. %s", task.Title, task.Machine, words))
		}
	}
}
