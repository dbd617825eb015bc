package stories

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/fakeslack"
)

func TestSocketModeNeedsNoAddressAndReconnects(t *testing.T) {
	tm := newTeam(t, settings{"slack.app_token": fakeslack.AppToken, "slack.signing_secret": ""})
	tm.await("the socket", tm.slack.SocketOpen)
	tm.requireOnly(tm.say(message{Channel: "D0ANA", User: ana, Text: "run: echo by-socket"}), "by-socket")
	require.NoError(t, tm.slack.Deliver([]byte(`{"type":"event_callback","event":{"type":"something_new"}}`)),
		"it is acknowledged")

	tm.slack.Fail("apps.connections.open", func() fakeslack.Fault { return fakeslack.Fault{Status: 503} })
	tm.slack.CutSocket()
	tm.await("readiness to show it", func() bool {
		return tm.status("GET", "/readyz", nil, "") == http.StatusServiceUnavailable
	})
	tm.slack.Fail("apps.connections.open", nil)
	tm.await("the socket again", tm.slack.SocketOpen)
	tm.requireOnly(tm.mention(ana, "back again"), "back again")
}

func TestOutsidersCannotStartOrSteerWork(t *testing.T) {
	tm := newTeam(t)
	tm.slack.SetUser(fakeslack.User{ID: "U0GUEST", Guest: true})
	tm.slack.SetUser(fakeslack.User{ID: "U0PARTNER", Team: "T0OTHER"})
	thread := tm.mention(ana, "run: "+untilReleased)
	tm.awaitWaiting("the job")
	calls := len(tm.model.Requests())
	for reason, m := range map[string]message{
		"a guest": {User: "U0GUEST"}, "another workspace": {User: "U0PARTNER"},
		"a bot": {User: "U0BOT", BotID: "B0OTHER"},
	} {
		for _, m.ThreadTS = range []string{"", thread.TS} {
			m.Channel, m.Text = general, fakeslack.Mention+" run: touch intruded"
			tm.say(m)
			tm.awaitNoneHeld()
			assert.Equal(t, "ignore", tm.triggers()[0].Verdict)
			assert.Contains(t, tm.triggers()[0].Reason, reason)
		}
	}
	tm.followUp(thread, "U0GUEST", "stop")
	tm.settle()
	assert.Len(t, tm.model.Requests(), calls)
	tm.release()
	tm.requireOnly(thread, "exit 0")
	for _, line := range tm.awaitTurn(turn.IsTask, "trigger", "intruded").New {
		assert.Equal(t, line.Kind == "trigger", line.Untrusted)
	}
}

func TestCodeEndsAnExchangeWithAnAllowedBot(t *testing.T) {
	tm := newTeam(t, settings{"policy.filters": []settings{{"sender": "B0OTHER", "mode": "explicit"}}})
	thread := tm.say(message{Channel: general, BotID: "B0OTHER", Text: fakeslack.Mention + " ping"})
	for range 10 {
		tm.settle()
		tm.say(message{Channel: general, ThreadTS: thread.TS, BotID: "B0OTHER", Text: fakeslack.Mention + " ping"})
	}
	tm.requireOnly(thread, "ping", "ping", "ping")
}

func TestAReplyComesWithItsParentEvenIfSlackIsSlowToGiveIt(t *testing.T) {
	tm := newTeam(t)
	parent := tm.slack.Add(message{Channel: general, User: ben, Text: "the build is red on main"})
	for i := range 20 {
		tm.slack.Add(message{Channel: general, ThreadTS: parent.TS, User: ben, Text: fmt.Sprint("remark ", i)})
	}
	tm.slack.FailNext("conversations.replies", fakeslack.Fault{Status: 503})
	tm.followUp(parent, ana, fakeslack.Mention+" why?")
	tm.requireOnly(parent, "why?")
	line := tm.turns(turn.IsRouter)[0].New[0]
	assert.Equal(t, "the build is red on main", line.Parent.Text)
	assert.Equal(t, "remark 19", line.Nearby[len(line.Nearby)-1].Text)
}

func TestEditsAndDeletions(t *testing.T) {
	tm, slow := newTeam(t), make(gate)
	forgot := tm.say(message{Channel: general, User: ana, Text: "what time is it"})
	require.NoError(t, tm.slack.Change(forgot, fakeslack.Mention+" what time is it"))
	tm.requireOnly(forgot, "what time is it")

	working := tm.mention(ana, "run: "+untilReleased)
	tm.awaitWaiting("the job")
	require.NoError(t, tm.slack.Change(working, fakeslack.Mention+" on second thoughts"))
	assert.Equal(t, "edit", tm.awaitTurn(turn.IsTask, "trigger", "second thoughts").New[0].Event)
	tm.settle()

	tm.script(func(ctx context.Context, _ turn) *answer { slow.pass(ctx); return nil })
	tm.mention(ben, "busy")
	tm.awaitTurn(turn.IsRouter, "trigger", "busy")
	require.NoError(t, tm.slack.Delete(tm.mention(ben, "my password is hunter2")))
	tm.awaitNoneHeld()
	close(slow)
	tm.release()
	tm.requireOnly(working, "exit 0")
	assert.NotContains(t, fmt.Sprint(tm.model.Requests(), tm.triggers()), "hunter2")
}

func TestSharedTextIsReadAndOtherFilesAreNamed(t *testing.T) {
	tm := newTeam(t)
	tm.say(message{
		Channel: "D0ANA", User: ana, Text: "look",
		Blocks: []byte(
			`[{"type":"table","rows":[[{"type":"raw_text","text":"host"},{"type":"raw_number","value":42}]]}]`),
		Files: []fakeslack.File{
			{Name: "crash.log", MimeType: "text/plain", Content: "\xff\xfeo\x00o\x00p\x00s\x00"},
			{Name: "huge.log", MimeType: "text/plain", Size: 50 << 20},
			{Name: "film.mp4", MimeType: "video/mp4"},
		},
	})
	text := tm.awaitTurn(turn.IsRouter, "trigger", "look").New[0].Text
	for _, want := range []string{
		"| host | 42 |", "crash.log\"]\noops", "huge.log\", not read: it is over the limit", "video/mp4, not read",
	} {
		assert.Contains(t, text, want)
	}
}

func TestFiltersChooseWhatIsHeard(t *testing.T) {
	tm := newTeam(t, settings{"policy.filters": []settings{
		{"channel": "C0RANDOM", "mode": "ignore"}, {"source": "slack", "channel": "C0BUGS", "mode": "candidate"},
	}})
	for _, c := range []struct{ channel, text, verdict string }{
		{"C0RANDOM", fakeslack.Mention + " hello", "ignore"},
		{general, "just chatting", "ignore"}, {"C0BUGS", "it crashed", "candidate"},
	} {
		tm.say(message{Channel: c.channel, User: ana, Text: c.text})
		tm.awaitNoneHeld()
		assert.Equal(t, c.verdict, tm.triggers()[0].Verdict)
	}
	tm.awaitTurn(turn.IsRouter, "trigger", "it crashed")
	tm.settle()
	assert.Equal(t, 1, tm.routerCalls())
	assert.Zero(t, tm.slack.Calls("chat.postMessage")+tm.slack.Calls("reactions.add"))
}
