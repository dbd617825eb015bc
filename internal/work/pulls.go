package work

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"superagent/internal/machine"
	"superagent/internal/store"
)

const (
	idleLimit = 14 * 24 * time.Hour
	// maxFixes is how many failing commits a task may answer before it must ask a person.
	maxFixes = 3
	// ciWait lets the failures of one commit gather.
	ciWait = 2 * time.Second
)

var notInBranch = regexp.MustCompile(`[^a-z0-9]+`)

func branchOf(task store.Task) string {
	words := notInBranch.ReplaceAllString(strings.ToLower(task.Title), "-")
	words = strings.Trim(words[:min(len(words), 40)], "-")
	return machine.BranchPrefix + strings.TrimPrefix(words+"-"+strings.TrimPrefix(task.ID, store.TaskPrefix), "-")
}

// Adopt makes a pull request the one that a task sees through.
func Adopt(tx *store.Tx, task string, thread store.Thread, url string) {
	tx.Threads.Subscribe(task, thread.ID)
	if known, _ := tx.Pulls.Of(task); known.Thread != thread.ID {
		tx.Pulls.Put(store.Pull{Task: task, Thread: thread.ID, URL: url, Open: true})
	}
}

// Opened is Adopt for a pull request that the task made. It also hands over
// whatever was said there before the task had recorded it.
func Opened(tx *store.Tx, task store.Task, at store.Thread, url, text string) {
	thread := tx.Threads.Ensure(at)
	if known, _ := tx.Pulls.Of(task.ID); known.Thread == thread.ID {
		return
	}
	for _, t := range tx.Triggers.Last(thread.ID, maxBatch) {
		if t.Verdict != store.Fetched && task.Status == store.Active {
			give(tx, task.ID, t, true)
		}
	}
	if _, known := tx.Triggers.ByKey(thread.Key()); !known {
		tx.Triggers.Add(store.Trigger{
			Key: thread.Key(), Thread: thread.ID, Event: store.Message, Person: Name, Bot: true,
			Verdict: store.Fetched, Reason: "the agent's own pull request", At: task.At, Text: text,
		})
	}
	Adopt(tx, task.ID, thread, url)
}

func hasOpenPull(tx *store.Tx, task string) bool {
	pull, _ := tx.Pulls.Of(task)
	return pull.Open
}

// MayPush refuses a push while a person has to say how to go on.
func MayPush(tx *store.Tx, task string) error {
	if pull, _ := tx.Pulls.Of(task); pull.Failures > maxFixes {
		return errors.New("CI has failed too often, and the requester has been asked how to go on. Wait for the answer")
	}
	return nil
}

func notePush(tx *store.Tx, task store.Task, pushed machine.Pushed) {
	task.Pushed.V = pushed
	tx.Tasks.Save(task)
	if hasOpenPull(tx, task.ID) {
		showStatus(tx, task)
	}
}

// admitFact stores a fact about a pull request, and tells the tasks that follow it.
func admitFact(tx *store.Tx, e Event) store.Trigger {
	if known, repeat := tx.Triggers.ByKey(e.Key); repeat {
		return known
	}
	defer DoubtPostsAbout(tx, e.At)()
	t := tx.Triggers.Add(store.Trigger{
		Key: e.Key, Thread: tx.Threads.Ensure(e.Thread).ID, Event: e.Kind, Ref: e.Ref, At: e.At, Text: e.Text,
		Person: e.Thread.Source, Verdict: store.Fact, Reason: "for the tasks that follow its thread",
	})
	if (t.Event == store.Closed || t.Event == store.Reopened) && tx.Triggers.StateChangedAfter(t.Thread, t.At) {
		return t // it came late, and no longer holds
	}
	for _, pull := range tx.Pulls.In(t.Thread) {
		task := tx.Tasks.Get(pull.Task)
		if t.Event == store.FailedCI {
			if fixesCI(tx, task, t.Thread) {
				countFailure(tx, task, pull, t.Ref)
			}
			continue
		}
		pull.Open = t.Event == store.Reopened
		tx.Pulls.Put(pull)
		if !pull.Open && task.Status == store.Active {
			retire(tx, task, fmt.Sprintf("%s was %s.", pull.URL, t.Event))
		}
	}
	for _, task := range followers(tx, t.Thread) {
		m := store.Mail{Agent: task.ID, Kind: store.TriggerMail, Object: t.ID, Thread: t.Thread}
		if MayPush(tx, task.ID) == nil && fixesCI(tx, task, t.Thread) {
			m.Urgency, m.DueAt = store.Normal, tx.Now.Add(ciWait)
		}
		enqueue(tx, m)
	}
	return t
}

// fixesCI leaves a pull request's checks to the private task that opened it, until a task of the team's takes it up.
func fixesCI(tx *store.Tx, task store.Task, thread string) bool {
	return speaksIn(tx, task, thread) || len(speakers(tx, thread)) == 0
}

func countFailure(tx *store.Tx, task store.Task, pull store.Pull, head string) {
	if head == pull.FailedHead || task.Status != store.Active {
		return
	}
	pull.Failures, pull.FailedHead = pull.Failures+1, head
	tx.Pulls.Put(pull)
	if pull.Failures == maxFixes+1 {
		Report(tx, task, store.Question,
			fmt.Sprintf("CI still fails on %s after %d tries at a fix. How should I go on?", pull.URL, maxFixes))
	}
}

func forgiveFailures(tx *store.Tx, task string) {
	if pull, _ := tx.Pulls.Of(task); pull.Failures > 0 {
		pull.Failures = 0
		tx.Pulls.Put(pull)
	}
}

// retire ends a task whose pull request needs nothing more, with no model call.
func retire(tx *store.Tx, task store.Task, why string) {
	r := tx.Reports.Add(store.Report{Task: task.ID, Status: store.Done, Text: why})
	end(tx, task, store.Done)
	tx.Wake(task.ID, r.ID, "its pull request needs nothing more")
	pull, _ := tx.Pulls.Of(task.ID)
	for _, thread := range task.Askers {
		if thread != pull.Thread && (task.Owes || tx.Threads.Get(thread).Medium != store.Forge) {
			notifyOf(tx, task, thread, "retired/"+r.ID, why)
		}
	}
	enqueue(tx, store.Mail{Agent: task.Router, Kind: store.EndedMail, Object: r.ID, Thread: task.Thread()})
}

// forgetUnanswered forgets the remarks that a task came to rest without answering. Otherwise
// its next report, which may answer a private question, would go to their threads too.
func forgetUnanswered(tx *store.Tx, task store.Task) {
	if len(task.Heard) > 0 && waitingFor(tx, task, tx.Calls.Unfinished(task.ID)).Kind == PullWait {
		task.Heard = nil
		tx.Tasks.Save(task)
	}
}

// idleDeadline is when a task that only waits on its pull request gives up.
func idleDeadline(tx *store.Tx, task store.Task) (store.Time, bool) {
	if !hasOpenPull(tx, task.ID) || Waiting(tx, task).Kind != PullWait {
		return 0, false
	}
	return tx.Steps.Get(task.ID, tx.Agents.Get(task.ID).Step).At.Add(idleLimit), true
}

// IdleTooLong reports whether ExpireIdle has something to do for an agent.
func IdleTooLong(tx *store.Tx, agent string) bool {
	if store.RoleOf(agent) == store.RouterRole {
		return false
	}
	at, waits := idleDeadline(tx, tx.Tasks.Get(agent))
	return waits && at <= tx.Now
}

// ExpireIdle does what falls due with time alone.
func ExpireIdle(tx *store.Tx, agent string) {
	if IdleTooLong(tx, agent) {
		pull, _ := tx.Pulls.Of(agent)
		retire(tx, tx.Tasks.Get(agent),
			pull.URL+" has been quiet for 14 days, so I have stopped watching it. A comment there brings me back.")
	}
}

// reopenFor brings back the task of a pull request on which someone has more to say.
func reopenFor(tx *store.Tx, t store.Trigger) {
	if !t.Trusted || t.Verdict != store.Explicit || len(speakers(tx, t.Thread)) > 0 {
		return
	}
	for _, pull := range slices.Backward(tx.Pulls.In(t.Thread)) {
		task := tx.Tasks.Get(pull.Task)
		if task.Status == store.Done && speaksIn(tx, task, t.Thread) && (pull.Open || t.Addressed) {
			task.Status = store.Active
			tx.Tasks.Save(task)
			tx.Threads.Subscribe(task.ID, t.Thread)
			return
		}
	}
}
