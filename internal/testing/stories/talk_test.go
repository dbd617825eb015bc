package stories

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"superagent/internal/console/api"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/work"
)

// say returns once the message is acknowledged. If the lookups were slow, it has yet to be judged.
func (tm *team) say(m message) message {
	tm.Helper()
	m, err := tm.slack.Say(m)
	require.NoError(tm, err)
	tm.await("it to have had its turn in the store", func() bool {
		waits, _ := store.Get(tm.Context(), tm.store, func(tx *store.Tx) bool { // a story may have cut the store off
			held, _ := tx.Held.Oldest()
			return held.Attempts == 0 && held.RetryAt > tx.Now
		})
		return !waits
	})
	return m
}

// awaitNoneHeld waits for the verdict on what has been acknowledged, since an event with slow lookups is held.
func (tm *team) awaitNoneHeld() {
	tm.Helper()
	tm.await("nothing to be held", func() bool { return read(tm, (*store.Tx).Backlog).Held == 0 })
}

// mention starts a thread that addresses the agent.
func (tm *team) mention(user, text string) message {
	return tm.say(message{Channel: general, User: user, Text: fakeslack.Mention + " " + text})
}

// followUp speaks in a thread, with no mention.
func (tm *team) followUp(parent message, user, text string) {
	tm.say(message{Channel: parent.Channel, ThreadTS: parent.TS, User: user, Text: text})
}

func (tm *team) replies(parent message) (texts []string) {
	for _, m := range tm.slack.Replies(parent) {
		texts = append(texts, m.Text)
	}
	return texts
}

func (tm *team) awaitReply(parent message, words string) {
	tm.Helper()
	tm.await("a reply with "+words, func() bool {
		return slices.ContainsFunc(tm.replies(parent), func(text string) bool { return strings.Contains(text, words) })
	})
}

// requireOnly waits for some replies, and checks that nothing else is said or on its way.
func (tm *team) requireOnly(parent message, words ...string) {
	tm.Helper()
	tm.awaitReply(parent, words[len(words)-1])
	tm.settle()
	got := tm.replies(parent)
	require.Len(tm, got, len(words), "replies: %q", got)
	for i, want := range words {
		require.Contains(tm, got[i], want)
	}
}

// settle waits until no agent has anything to read and no post is pending.
func (tm *team) settle() {
	tm.Helper()
	tm.await("the work to settle", func() bool {
		return read(tm, func(tx *store.Tx) bool {
			busy := len(tx.Mail.Open()) > 0 || len(tx.Wakeups.Oldest(1)) > 0 ||
				tx.Backlog().Posts > 0 || tx.Backlog().Held > 0
			return !busy && !slices.ContainsFunc(tx.Tasks.Active(1000), func(t store.Task) bool {
				return work.Waiting(tx, t).Kind == work.NoWait
			})
		})
	})
}

// awaitWaiting waits until the newest task waits for something, and returns it.
func (tm *team) awaitWaiting(what string) (task api.Task) {
	tm.Helper()
	tm.await("a task to wait for "+what, func() bool {
		tasks := tm.tasks()
		if len(tasks) > 0 {
			task = tasks[0]
		}
		return strings.Contains(task.Waiting, what)
	})
	return task
}

func (tm *team) awaitApproval() api.Approval {
	tm.Helper()
	var open []api.Approval
	tm.await("an approval", func() bool {
		open, _ = tm.api.Approvals(tm.Context())
		return len(open) > 0
	})
	return open[0]
}

// ask sends a message through the API.
func (tm *team) ask(text string) api.Accepted {
	accepted, err := tm.api.Send(tm.Context(), api.NewMessage{Text: text})
	require.NoError(tm, err)
	return accepted
}

func (tm *team) awaitPost(thread, words string) (post api.Post) {
	tm.Helper()
	tm.await("a post with "+words, func() bool {
		posts, _ := tm.api.Posts(tm.Context(), -1)
		i := slices.IndexFunc(posts, func(p api.Post) bool {
			return p.Thread == thread && strings.Contains(p.Text, words)
		})
		if i >= 0 {
			post = posts[i]
		}
		return i >= 0
	})
	return post
}

func messageIn(earlier api.Accepted, text string) api.NewMessage {
	return api.NewMessage{Thread: earlier.Thread, Text: text}
}
