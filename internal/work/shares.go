package work

import (
	"time"

	"superagent/internal/store"
)

// What goes beyond one person's share is never refused. It waits behind everyone else's.
const (
	messagesAMinute = 30
	tasksAtOnce     = 16
)

func overMessageShare(tx *store.Tx, t store.Trigger) bool {
	return tx.Triggers.SentAtLeast(t.Person, t.At.Add(-time.Minute), messagesAMinute+1)
}

func hasLowPriority(tx *store.Tx, task store.Task) bool {
	return tx.Tasks.Principal(task).Speculative || tx.Tasks.BehindAtLeast(task, tasksAtOnce)
}
