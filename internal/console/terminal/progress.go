package terminal

import (
	"context"
	"slices"
	"time"

	"superagent/internal/console/api"
)

// A task stops before the reply that says so is written, and the API does not link the two.
const (
	// reportWait is the longest wait for that reply.
	reportWait = 2 * time.Minute
	// doubtWait replaces it when a post came just as the task stopped, and so may have been that reply.
	doubtWait = 3 * time.Second
)

// progress is what a pipe needs to know of a thread to tell when to exit.
type progress struct {
	asked, unanswered bool
	// heard is set by a post that may have come since the tasks were last read.
	heard bool
	// tasks is how they stood at that reading.
	tasks []api.Task
	// reportDue is when to stop waiting for the word on a task that has stopped.
	reportDue time.Time
}

func (p *progress) hear() { p.unanswered, p.heard, p.reportDue = false, true, time.Time{} }

func (p *progress) update(tasks []api.Task) {
	for _, task := range tasks {
		known := slices.ContainsFunc(p.tasks, func(old api.Task) bool { return old.ID == task.ID && stopped(old) })
		if stopped(task) && !known {
			p.reportDue = time.Now().Add(reportWait)
			if p.heard {
				p.reportDue = time.Now().Add(doubtWait)
			}
		}
	}
	p.tasks = tasks
}

func stopped(t api.Task) bool { return t.Status != "active" || needsAnswer(t) }

func needsAnswer(t api.Task) bool { return t.WaitKind == api.AnswerWait }

// pollProgress reads posts on both sides of the tasks, to learn which came before a task stopped.
func (c *chat) pollProgress(ctx context.Context) error {
	if err := c.pollPosts(ctx); err != nil {
		return err
	}
	tasks, err := c.client.Tasks(ctx)
	if err != nil {
		return err
	}
	before := c.after
	if err := c.pollPosts(ctx); err != nil {
		return err
	}
	if c.after != before {
		// These posts may be newer than the tasks, so read those again.
		return c.pollProgress(ctx)
	}
	for _, t := range c.threads {
		t.update(slices.DeleteFunc(slices.Clone(tasks), func(task api.Task) bool { return task.Thread != t.id }))
		t.heard = false
	}
	return nil
}

// finished reports whether nothing more will come of the messages sent without a person's help.
func (c *chat) finished() bool {
	busy := func(task api.Task) bool { return !stopped(task) && !c.needsApproval(task) }
	return len(c.outbox) == 0 && !slices.ContainsFunc(c.threads, func(t *thread) bool {
		held := slices.ContainsFunc(t.tasks, c.needsApproval)
		return t.asked && ((t.unanswered && !held) || time.Now().Before(t.reportDue) ||
			slices.ContainsFunc(t.tasks, busy))
	})
}

func (c *chat) needsApproval(task api.Task) bool {
	return slices.ContainsFunc(c.openApprovals(), func(a *approval) bool { return a.Task == task.ID })
}

func (c *chat) sayWhatWaits() {
	for _, t := range c.threads {
		for _, task := range t.tasks {
			if c.needsApproval(task) {
				c.say("%s is waiting for an approval. Run `superagent chat` in a terminal to decide it.", t)
			} else if needsAnswer(task) {
				c.say("%s is waiting for an answer. Run `superagent chat` in a terminal; "+
					"/tasks gives its number there.", t)
			}
		}
	}
}
