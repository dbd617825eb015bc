package stories

import (
	"cmp"
	"context"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/console/api"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
	"superagent/internal/work"
)

// workingScript has a task that is told "run: ask" put a question, and finish on the answer "blue".
func workingScript(_ context.Context, t turn) *answer {
	switch {
	case t.IsTask() && t.Has("trigger", "blue"):
		return do(scripted.Report("done", "Blue it is."))
	case t.IsTask() && t.Has("trigger", "run: ask"):
		return do(scripted.Report("question", "Which colour?"))
	}
	return cmp.Or(
		onWords(t, "let me in", func(l view.Line) fakemodel.Call { return scripted.Use("sign_in", args{"trigger": l.ID}) }),
		onWords(t, "anyone know", func(l view.Line) fakemodel.Call { return scripted.Reply(l, "I do.") }))
}

// busyTask starts one from Slack, and opens its page.
func (b tab) busyTask() (message, string) {
	before := len(b.tasks())
	thread := b.mention(ana, "run: "+untilReleased)
	b.await("a task", func() bool { return len(b.tasks()) > before })
	id := b.awaitWaiting("the job").ID
	b.open("/tasks/" + id)
	return thread, id
}

// zoneThatSkips writes a time zone whose clocks jump an hour just as they would have shown a whole minute,
// and returns that minute.
func zoneThatSkips(t testing.TB, at time.Time) (name string, skipped time.Time) {
	offset := uint32(60 - at.Second())
	file := append([]byte("TZif"), make([]byte, 16)...)
	for _, n := range []uint32{0, 0, 0, 1, 2, 4, uint32(at.Unix())} { // the counts, and the one transition
		file = binary.BigEndian.AppendUint32(file, n)
	}
	file = append(binary.BigEndian.AppendUint32(append(file, 1), offset), 0, 0)
	file = append(binary.BigEndian.AppendUint32(file, offset+3600), 1, 0, 'T', 'S', 'T', 0)
	require.NoError(t, os.WriteFile(filepath.Join(os.Getenv("ZONEINFO"), "Skip"), file, 0o600))
	return "Skip", at.UTC().Add(time.Duration(offset) * time.Second)
}

var workingChecks = []check{
	{"a topic shows its question, the answer from the board, and what is new", func(b tab) {
		asked := b.ask("run: ask")
		b.awaitPost(asked.Thread, "Which colour?")
		b.open("/chat")
		b.see("#"+asked.Thread, "Question")
		b.picture("trust-question")
		b.open("/")
		b.write("blue, please")
		b.awaitPost(asked.Thread, "Blue it is.")
		b.open("/chat")
		b.see("#"+asked.Thread, "New")
		b.press("run: ask")
		b.see(".message", "blue, please")
		b.lacks("#"+asked.Thread, "New")

		b.open("/tasks/" + b.tasks()[0].ID)
		b.write("run: echo again-$((6*7))")
		b.awaitPost(asked.Thread, "again-42")
	}},
	{"an answer on a task's page shows in the chat that asked", func(b tab) {
		thread := b.mention(ana, "run: ask")
		b.awaitReply(thread, "Which colour?")
		b.open("/tasks/" + b.tasks()[0].ID)
		b.write("blue then")
		b.requireOnly(thread, "Which colour?", "answered in the console: `blue then`", "Blue it is.")
	}},
	{"continue and stop work on a task's page, and pauses are on its timeline", func(b tab) {
		thread, id := b.busyTask()
		b.press("Pause or take over")
		b.see("#state", "Paused by operator")
		b.write("continue")
		b.see("#state", "Running a command")
		b.settle()

		b.tamper(func(tx *store.Tx) { tx.Spend.Add(store.Spend{Account: id, Steps: 200}) })
		b.write("how is it going?")
		b.see("#budget", "It has used up its budget")
		b.write("Continue")
		b.awaitTurn(turn.IsTask, "trigger", "how is it going?")
		b.press("Pause or take over")
		b.fill("#takeover input", "I mended the test")
		b.press("Resume")
		b.see("#timeline", "I mended the test")
		b.see("#timeline", "paused it")
		b.write("stop")
		b.see("#state", "Cancelled")
		for _, word := range []string{"continue", "Continue", "stop"} {
			b.see("#timeline .message", word)
		}
		b.awaitReply(thread, "Stopped")
	}},
	{"a stop is shown for what it did, and a reopened task is told and listed", func(b tab) {
		thread, id := b.busyTask()
		b.followUp(thread, ana, "abort")
		b.see("#timeline .message", "abort")
		b.open("/events")
		b.see("#"+b.awaitTrigger("abort").ID, "Cancelled a task")

		b.open("/tasks/" + id)
		b.see("#timeline .job", "stopped") // or the reopened task would report that result
		b.write("run: echo back-$((6*7))")
		assert.True(b, b.awaitTurn(turn.IsTask, "trigger", "echo back").Has("nudge", "You had been cancelled"))
		b.see("#timeline .post", "back-42")
		b.open("/chat")
		b.press(b.tasks()[0].Title)
		b.see(".post", "back-42")
		b.write("run: echo more-$((6*7))")
		b.see(".post", "more-42")
	}},
	{"a reply that was refused is not shown as made", func(b tab) {
		b.settle()
		b.slack.FailNext("chat.postMessage", fakeslack.Fault{Error: "is_archived"})
		b.mention(ana, "hello there")
		b.open("/events")
		row := "#" + b.awaitTrigger("hello there").ID
		b.see(row+" .failed", "not delivered")
		b.see(row, "is_archived")
		b.lacks(row, "Replied")
		b.open("/incidents")
		b.see("#list", "is_archived")
	}},
	{"a link that could not be sent is not said to be", func(b tab) {
		b.slack.FailNext("chat.postMessage", fakeslack.Fault{Error: "user_disabled"})
		b.requireOnly(b.mention(ben, "let me in"), "I could not send you a direct message")
		b.open("/chat/" + b.awaitTrigger("let me in").Thread)
		b.see(".post", "you have no link")
		b.lacks("main", "I have sent")
	}},
	{"with its last rule off it does not speak unasked", func(b tab) {
		b.open("/policy/rule?name=help")
		b.press("Does nothing")
		b.press("Save")
		b.see("#idle", "it does nothing unasked")
		b.picture("trust-rules")
		b.say(message{Channel: bugs, User: ben, Text: "anyone know the wifi key?"})
		b.open("/events")
		b.see("#"+b.awaitTrigger("wifi").ID, "no rule is on")
		b.settle()
		assert.Empty(b, b.turns(func(t turn) bool { return t.Has("trigger", "wifi") }))
	}},
	{"a time that the clocks skip fires once", func(b tab) {
		embeddedOnly(b) // another Temporal would not know the zone
		asked := b.ask("every day")
		due := time.Now().Add(2 * time.Second).Truncate(time.Second)
		zone, onTheClock := zoneThatSkips(b, due)
		b.tamper(func(tx *store.Tx) {
			s := tx.Schedules.Add(store.Schedule{
				Thread: asked.Thread, Person: machine.Operator, Text: "Water the plants.",
				Cron: onTheClock.Format("4 15 * * *"), Zone: zone,
			})
			s.At = store.At(due.Add(-time.Hour)) // however slow this machine is
			tx.Schedules.Save(s)
			work.WatchClocks(tx)
		})
		b.open("/events")
		b.see("#list", "The schedule “Water the plants.” fell due")
		b.awaitPost(asked.Thread, "Water the plants.")
		assert.False(b, b.triggers()[0].At.Before(due))
		b.tamper(work.WatchClocks) // as at a restart
		b.settle()
		assert.Len(b, slices.DeleteFunc(b.triggers(), func(t api.Trigger) bool { return t.Event != store.Reminder }), 1)
	}},
	{"an incident stays open while the model fails, and has the provider's message", func(b tab) {
		b.script(func(context.Context, turn) *answer { return new(fakemodel.NoBalance()) })
		thread := b.mention(ana, "are you there?")
		b.open("/incidents")
		b.see("#list", "You have no credits remaining.")
		b.followUp(thread, ana, "stop") // so nothing waits for the model any longer
		b.awaitReply(thread, "Stopped")
		b.awaitLooks(2)
		incidents := b.incidentsOf("model")
		require.Len(b, incidents, 1)
		assert.Zero(b, incidents[0].ClosedAt)
		b.see("#"+incidents[0].ID, "Open")
		b.picture("trust-incident")

		b.script(workingScript)
		b.awaitReply(b.mention(ana, "and now?"), "You said")
		b.see("#"+incidents[0].ID, "Cleared")
		b.see("#"+incidents[0].ID, "It answers again.")
	}},
}
