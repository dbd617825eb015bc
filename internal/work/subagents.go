package work

import (
	"errors"
	"fmt"
	"slices"

	"superagent/internal/store"
	"superagent/internal/view"
)

const maxSubagents = 8

// Delegate gives a piece of a task's work to a subagent, which has the task's
// authority and folder, and reports to it alone.
func Delegate(tx *store.Tx, parent store.Task, title, brief string) (store.Task, error) {
	switch {
	case view.Title(title) == "":
		return store.Task{}, errors.New("the title is empty")
	case len(activeSubagents(tx, parent.ID)) >= maxSubagents:
		return store.Task{}, fmt.Errorf("a task may have %d subagents at once", maxSubagents)
	}
	child := begin(tx, store.Task{
		Title: view.Title(title), Brief: brief, Parent: parent.ID,
		Askers: parent.Askers, People: parent.People, Machine: parent.Machine,
	})
	for _, call := range tx.Guides.Calls(parent.ID) {
		enqueue(tx, store.Mail{Agent: child.ID, Kind: store.GuideMail, Object: call})
	}
	return child, nil
}

func activeSubagents(tx *store.Tx, parent string) []store.Task {
	return slices.DeleteFunc(tx.Tasks.Subagents(parent), func(t store.Task) bool { return t.Status != store.Active })
}
