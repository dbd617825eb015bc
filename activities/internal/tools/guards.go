package tools

import (
	"cmp"
	"errors"
	"fmt"

	"superagent/internal/store"
	"superagent/internal/work"
)

func notSubagent(_ *store.Tx, task store.Task) error {
	if task.Parent != "" {
		return errors.New("a subagent cannot do that; leave it to the task that you report to")
	}
	return nil
}

func mayPublish(tx *store.Tx, task store.Task) error {
	if task.Speculative {
		return work.ErrSilent
	}
	return cmp.Or(notSubagent(tx, task), work.MayPush(tx, task.ID))
}

func mayMerge(tx *store.Tx, task store.Task) error {
	if task.Confined() {
		return errors.New("work that nobody asked for stays on its own branch")
	}
	return notSubagent(tx, task)
}

// mayPush also leaves word for the machine of whether a pull request can follow.
func (k Kit) mayPush(tx *store.Tx, task store.Task) error {
	task.Git.V.NoForge = len(k.Forges) == 0
	tx.Tasks.Save(task)
	if pull, _ := tx.Pulls.Of(task.ID); task.Git.V.PushBranch != "" && !pull.Open {
		return fmt.Errorf("%s has been merged or closed, so commits there would be lost; "+
			"use checkout to start on your own branch", pull.URL)
	}
	return mayPublish(tx, task)
}
