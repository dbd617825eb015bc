package work

import (
	"time"

	"superagent/internal/store"
)

// A task that takes a while has one post where it was asked for, and one on its pull request. Code edits them in
// place from what the store says, and folds them to a line when the task comes to rest.

// progressPace leaves room for replies in the tightest rate limit, which is a message every five seconds.
const progressPace = 10 * time.Second

// ProgressDue returns a task's progress posts that should change now, and how long until one may have to.
// A new one waits until the task has worked for after, or for ever if that is zero.
func ProgressDue(tx *store.Tx, agent string, after time.Duration) (due []store.Post, wait time.Duration) {
	if store.RoleOf(agent) != store.TaskRole {
		return nil, 0
	}
	task := tx.Tasks.Get(agent)
	if inDoubt(tx, task) { // it may have a post that the store does not know of
		return nil, 0
	}
	for _, thread := range progressThreads(tx, task) {
		p, exists := progressPost(tx, task, thread)
		at := p.At.Add(progressPace)
		switch {
		case p.State == store.SetAside || p.State == store.InDoubt:
			continue
		case !exists && (after == 0 || task.Confined() || atRest(tx, task) || !speaksIn(tx, task, thread.ID)):
			continue
		case !exists:
			at = workingSince(tx, task).Add(after)
		case atRest(tx, task):
			at = tx.Now
		}
		// A task that moves is looked at often enough, and a quick one should cost no timer.
		if !exists && at > tx.Now && !mayWaitLong(tx, task) {
			continue
		}
		fresh := withProgress(tx, task, thread, p)
		if fresh.Text != p.Text && at <= tx.Now {
			due = append(due, fresh)
		} else if fresh.Text != p.Text {
			wait = at.Sub(tx.Now)
		}
	}
	return due, wait
}

// ShowProgress sends or edits posts that ProgressDue returned.
func ShowProgress(tx *store.Tx, posts ...store.Post) {
	for _, p := range posts {
		stored, _ := tx.Posts.Add(p)
		if stored.Ref != "" { // until then, At is where a doubtful attempt looks from
			stored.At = tx.Now
		}
		stored.State = store.Pending
		stored.Reword(p.Text, p.Card.V)
		tx.Posts.Save(stored)
		tx.Wake(stored.Thread, stored.ID, string(stored.Kind))
	}
}

// showStatus brings a task's status comment up to date at once, however quick the task.
func showStatus(tx *store.Tx, task store.Task) {
	for _, thread := range progressThreads(tx, task) {
		if p, _ := progressPost(tx, task, thread); thread.Medium == store.Forge {
			ShowProgress(tx, withProgress(tx, task, thread, p))
		}
	}
}

func progressThreads(tx *store.Tx, task store.Task) (threads []store.Thread) {
	if task.Parent != "" || task.Thread() == "" {
		return nil
	}
	asked := tx.Threads.Get(task.Thread())
	pull, hasPull := tx.Pulls.Of(task.ID)
	if asked.Medium != "" {
		threads = append(threads, asked)
	}
	if hasPull && pull.Thread != asked.ID {
		threads = append(threads, tx.Threads.Get(pull.Thread))
	}
	return threads
}

func progressPost(tx *store.Tx, task store.Task, thread store.Thread) (_ store.Post, exists bool) {
	p := store.Post{Key: "status/" + task.ID + "/" + thread.ID, Thread: thread.ID, Kind: store.StatusPost}
	if thread.Medium == store.Chat {
		p.Kind = store.ProgressPost
	}
	if known, found := tx.Posts.ByKey(p.Key); found {
		return known, true
	}
	return p, false
}

func atRest(tx *store.Tx, task store.Task) bool {
	return task.Status != store.Active || Waiting(tx, task).Kind == PullWait
}

func mayWaitLong(tx *store.Tx, task store.Task) bool {
	wait := Waiting(tx, task)
	if wait.Kind == MachineWait {
		on, _ := tx.Machines.Find(wait.Detail)
		return on.State(tx.Now) != store.Online
	}
	return wait.Kind != NoWait && wait.Kind != ForgeWait
}

// workingSince is when a task began on what it has in hand.
func workingSince(tx *store.Tx, task store.Task) store.Time {
	if began := tx.Steps.FirstSince(task.ID, lastEnding(tx, task).At); began != 0 {
		return began
	}
	return tx.Now
}

func lastEnding(tx *store.Tx, task store.Task) store.Report {
	ending, _ := tx.Reports.Last(task.ID, store.Done, store.Failed, store.Cancelled)
	return ending
}
