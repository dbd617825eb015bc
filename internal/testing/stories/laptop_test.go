package stories

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
)

// onLaptop has the Router send every request to the machine laptop.
func onLaptop(_ context.Context, t turn) *answer {
	if line, heard := t.Heard("trigger", "on laptop"); heard && t.IsRouter() {
		return do(scripted.Use("dispatch", args{
			"triggers": []string{line.ID}, "title": "Borrow", "brief": "Do as asked.", "machine": "laptop",
		}))
	}
	return nil
}

func TestAnOwnerIsToldWhereAQuestionWaitsAndAnswersItThere(t *testing.T) {
	tm := newTeam(t)
	laptop := tm.newComputer("laptop", settings{"mode": "ask"})
	notifier := "#!/bin/sh\necho \"$@\" >> " + laptop.root + "/notices\n"
	for _, name := range []string{"notify-send", "osascript"} {
		require.NoError(t, os.WriteFile(filepath.Join(laptop.dir, name), []byte(notifier), 0o700))
	}
	laptop.env[1] = "PATH=" + laptop.dir + ":" + os.Getenv("PATH")
	laptop.must("join", tm.machineCommand("add", "laptop", "--owner", ana))
	laptop.switchOn()
	assert.Contains(t, laptop.must("approve"), "Nothing waits")

	thread := tm.mention(ana, "run: echo once >> ran")
	assert.NotContains(t, string(tm.awaitCard("superagent-machine approve").Blocks), "button")
	board := tm.signedIn("slack:" + ana).reads("/")
	assert.Contains(t, board, "It waits at <strong>laptop</strong>")
	assert.NotContains(t, board, "/approvals/")
	tm.await("a notification", func() bool { return strings.Contains(laptop.written("notices"), "approve") })

	assert.Contains(t, laptop.must("approve"), "It still waits", "no input is no yes")
	approve := laptop.cmd(t.Context(), "approve")
	approve.Stdin = strings.NewReader("always\ny\n")
	out, err := approve.CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Regexp(t, `(?s)echo once >> ran.*leave it: .*leave it: Approved`, string(out))
	tm.requireOnly(thread, "superagent-machine approve", "exit 0")
	assert.Equal(t, "once", laptop.written("ran"))
	tm.awaitCard("This was approved")
}

func TestAColleagueIsLetInForOneCommandOrOneTaskUntilItEnds(t *testing.T) {
	tm := newTeam(t)
	laptop := tm.joinComputer("laptop", ana, nil)
	laptop.switchOn()
	tm.script(func(ctx context.Context, t turn) *answer {
		job, finished := t.Finished() // one that is slow to end shows its output twice
		switch line, again := t.Heard("trigger", "again"); {
		case t.IsTask() && t.Has("trigger", "on laptop"):
			return do(scripted.Run("echo 1 | tee -a ran"))
		case t.IsTask() && finished && strings.Contains(job.Text, "1"):
			return do(scripted.Run("echo 2 | tee -a ran"))
		case t.IsTask() && finished && strings.Contains(job.Text, "2"):
			return do(scripted.Run("echo 3 | tee -a ran"))
		case t.IsRouter() && again:
			return do(scripted.Use("steer", args{"task": line.Tasks[0].ID, "triggers": []string{line.ID}, "text": "More."}))
		}
		return onLaptop(ctx, t)
	})
	thread := tm.mention(ben, "on laptop, count")
	first := tm.awaitCard("echo 1")
	name := read(tm, func(tx *store.Tx) string { return tx.Triggers.NameOf("slack:" + ben) })
	require.NotEmpty(t, name)
	assert.Contains(t, first.Text, "“Borrow”, for "+name+",")
	require.NoError(t, tm.slack.Click(first, ana, "This time"))
	require.NoError(t, tm.slack.Click(tm.awaitCard("echo 2"), ana, "This task"))
	tm.awaitReply(thread, "exit 0: 3")

	tm.followUp(thread, ben, "again, run: echo 4 | tee -a ran")
	require.NoError(t, tm.slack.Click(tm.awaitCard("echo 4"), ana, "Deny"))
	tm.awaitReply(thread, "refused")
	assert.Equal(t, "1\n2\n3", laptop.written("ran"))
}

func TestAnOwnerSeesAndStopsAPrivateTaskOnTheirMachineButNotItsConversation(t *testing.T) {
	tm := newTeam(t)
	laptop := tm.joinComputer("laptop", ana, settings{"allow": []string{ben}})
	laptop.switchOn()
	tm.script(onLaptop)
	owner, other := tm.signedIn("slack:"+ana), tm.signedIn("slack:U0CAROL")
	for _, stop := range []func(task string){
		func(task string) {
			assert.Equal(t, 404, other.submit("/tasks/"+task+"/cancel"))
			assert.Equal(t, 404, owner.submit("/tasks/"+task+"/steer", "text", "tell me more"))
			assert.Equal(t, 200, owner.submit("/tasks/"+task+"/cancel"))
		},
		func(task string) {
			assert.Contains(t, laptop.must("status"), "sleep 0.1")
			laptop.must("stop", task)
		},
	} {
		asked := tm.say(message{Channel: fakeslack.DM(ben), User: ben, Text: "my salary; on laptop, run: " + untilReleased})
		task := tm.awaitWaiting("the job").ID
		board := owner.reads("/")
		assert.Contains(t, board, "sleep 0.1")
		assert.NotContains(t, board, "salary")
		assert.Equal(t, 404, owner.statusOf("/tasks/"+task))
		assert.NotContains(t, other.reads("/"), "Borrow")
		stop(task)
		tm.awaitReply(asked, "Stopped")
		tm.await("the job to end", func() bool {
			return len(read(tm, func(tx *store.Tx) []store.Call { return tx.Calls.On("laptop") })) == 0
		})
	}
}

func TestADoubleClickApprovesOneCard(t *testing.T) {
	tm := newTeam(t, settings{"local_machine.mode": "ask"})
	tm.ask("run: echo first >> ran")
	tm.awaitApproval()
	tm.ask("run: echo other >> ran")
	b := tm.browse(machine.Operator)
	b.see("#needs", "echo other")
	// The second click comes as soon as the next card is under the pointer, however slow this computer is.
	b.eval(`() => new MutationObserver((_, observer) => {
		const buttons = document.querySelectorAll("#needs .primary");
		if (buttons.length === 1) observer.disconnect(), buttons[0].click();
	}).observe(document.body, { childList: true, subtree: true })`)
	b.press("Approve")
	b.see("#toast", "only just moved")
	require.NoError(t, b.page.Mouse.Click(proto.InputMouseButtonLeft, 2))
	b.see("#ended", "Done")
	assert.Contains(t, tm.awaitApproval().Action, "echo other")
	assert.Equal(t, "first", tm.written("ran"))
}
