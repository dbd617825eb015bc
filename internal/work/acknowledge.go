package work

import (
	"fmt"
	"slices"
	"strings"

	"superagent/internal/store"
)

// Whoever hands a task a request or a correction learns at once that it was taken, with no model call:
// by a reaction where there are those, and in any other chat by one line.

const receiptPrefix = "receipt/"

// IsReceipt reports whether a post says only that a task has a message.
func IsReceipt(p store.Post) bool { return strings.HasPrefix(p.Key, receiptPrefix) }

func giveReceipt(tx *store.Tx, t store.Trigger, occasion, words string) {
	switch {
	case !isRequest(t) || !t.Trusted || t.Bot:
	case t.Ref != "":
		post(tx, store.Post{Key: "seen/" + t.ID, Thread: t.Thread, Kind: store.Reaction, Ref: t.Ref})
	case tx.Threads.Get(t.Thread).IsChat():
		Notify(tx, t.Thread, receiptPrefix+occasion, words)
	}
}

// passedWords also say what the task needs of a person, since the message may well ask why it is quiet.
func passedWords(tx *store.Tx, task store.Task) string {
	words := fmt.Sprintf("Got it, and passed on to “%s”.", task.Title)
	for _, a := range openApprovals(tx, task) {
		return words + " That is waiting for " + approvalWait(tx, a) + "."
	}
	for _, hold := range holds(tx, task) {
		return words + " That is waiting for " + strings.TrimSuffix(hold, ".") + "."
	}
	return words
}

// acknowledgeTaken follows a step of the Router, for the requests that it gave a task and said nothing to.
func acknowledgeTaken(tx *store.Tx, router string) {
	for _, m := range inHand(tx, router) {
		if m.Kind != store.TriggerMail || m.Debt != store.Settled {
			continue
		}
		for _, a := range tx.Actions.On(m.Object) {
			task, _ := tx.Tasks.Find(a.Object)
			occasion := fmt.Sprint(task.ID, "/", m.Step)
			switch {
			case task.Status != store.Active || task.Speculative || repliedSince(tx, m):
			case a.Tool == "dispatch":
				giveReceipt(tx, tx.Triggers.Get(m.Object), occasion, fmt.Sprintf("On it: “%s”.", task.Title))
			case a.Tool == "steer":
				giveReceipt(tx, tx.Triggers.Get(m.Object), occasion, passedWords(tx, task))
			}
		}
	}
}

// repliedSince reports whether the Router has replied in a row's thread since it read the row.
func repliedSince(tx *store.Tx, m store.Mail) bool {
	read := tx.Steps.Get(m.Agent, m.Step).At
	return slices.ContainsFunc(tx.Posts.Last(m.Thread, recentTalk), func(p store.Post) bool {
		return p.Kind == store.Reply && p.At >= read
	})
}

// acknowledgePassed is for a message that went straight to the tasks that follow its thread.
// What others say among themselves in a chat gets no sign.
func acknowledgePassed(tx *store.Tx, t store.Trigger, readers []string) {
	for _, id := range readers {
		task := tx.Tasks.Get(id)
		m, _ := tx.Mail.To(id, t.ID)
		if !m.Aside && (t.Addressed || task.Asking || slices.Contains(task.People, t.Person)) {
			giveReceipt(tx, t, id+"/"+t.ID, passedWords(tx, task))
		}
	}
}
