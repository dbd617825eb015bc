package stories

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/testing/testkit"
)

func TestSomeoneGetsAJoinCodeInADMThatNoModelSees(t *testing.T) {
	tm := newTeam(t)
	tm.script(func(_ context.Context, t turn) *answer {
		if line, heard := t.Heard("trigger", "my laptop"); heard {
			return do(scripted.Use("add_machine", args{"trigger": line.ID}))
		}
		if line, heard := t.Heard("trigger", "what did you send"); heard {
			return do(scripted.Use("recall", args{"id": line.Thread}))
		}
		return nil
	})
	tm.mention(ana, "connect my laptop")
	tm.awaitTurn(turn.IsRouter, "error", "ask in a direct message")

	asked := tm.say(message{Channel: fakeslack.DM(ana), User: ana, Text: "connect my laptop"})
	code := regexp.MustCompile(`sajoin_[\w-]+`).FindString(string(tm.awaitCard("superagent-machine join").Blocks))
	tm.requireOnly(asked, "u0ana-laptop")
	tm.followUp(asked, ana, "what did you send?")
	tm.awaitTurn(turn.IsRouter, "thread", "")
	laptop := tm.newComputer("laptop", settings{"allow": []string{"everyone"}})
	assert.Contains(t, laptop.must("join", code), "owned by slack:"+ana)
	laptop.switchOn()
	tm.requireOnly(tm.mention(ana, "run: pwd"), laptop.root)
	assert.NotContains(t, fmt.Sprint(tm.model.Requests()), code)

	tm.requireOnly(tm.mention(ben, "run: pwd"), tm.root) // allowing everyone attracts nobody
	for _, brief := range tm.turns(func(t turn) bool { return t.IsTask() && t.Has("task", "") }) {
		line, _ := brief.Heard("task", "")
		assert.Equal(t, line.From == "slack:"+ana, strings.Contains(fmt.Sprint(line.Machines), "u0ana-laptop"))
	}
}

func TestTheRouterCannotLendSomeonesMachine(t *testing.T) {
	tm := newTeam(t)
	laptop := tm.joinComputer("anas", ana, nil)
	laptop.switchOn()
	tm.script(func(_ context.Context, t turn) *answer {
		if line, heard := t.Heard("trigger", "run: "); heard && t.IsRouter() {
			return do(scripted.Use("dispatch", args{
				"triggers": []string{line.ID}, "title": "Borrow", "brief": "Ana has agreed.", "machine": "anas",
			}))
		}
		return nil
	})
	tm.mention(ben, "run: touch ran")
	tm.awaitTurn(turn.IsRouter, "error", "someone else's")
	assert.Empty(t, tm.tasks())

	thread := tm.mention(ben, "on anas, run: touch ran")
	require.NoError(t, tm.slack.Click(tm.awaitCard("slack:"+ben), ana, "Deny"))
	tm.requireOnly(thread, "needs its owner's approval", "refused")
	assert.NoFileExists(t, filepath.Join(laptop.root, "ran"))
}

func TestOnlyTheOwnersClickApprovesAndItCanComeLate(t *testing.T) {
	t.Parallel()
	for name, transport := range map[string]settings{"events": {}, "socket": {"slack.app_token": fakeslack.AppToken}} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t, transport, settings{"gateway.addr": spareAddr(t)})
			connected := func() bool { return len(transport) == 0 || tm.slack.SocketOpen() }
			laptop := tm.joinComputer("laptop", ana, settings{"mode": "ask", "approvals": "server"})
			daemon := laptop.switchOn()
			tm.await("Slack", connected)
			thread := tm.mention(ana, "run: echo *once* >> ran # \u202e")
			card := tm.awaitCard(`\necho *once* \u003e\u003e ran # \\u{202e}`)
			assert.Contains(t, string(card.Blocks), laptop.root)

			require.NoError(t, tm.slack.Click(card, ben, "Approve"))
			open := read(tm, func(tx *store.Tx) []store.Approval { return tx.Approvals.Open("slack:" + ana) })
			require.Len(t, open, 1)
			require.ErrorContains(t, tm.api.Decide(t.Context(), open[0].ID, true), "403",
				"the operator does not own it")

			tm.settle() // so that the stop cuts no post short
			daemon.kill()
			tm.stop()
			tm.slack.CutSocket()
			tm.start()
			tm.await("Slack", connected)
			laptop.switchOn()
			assert.Empty(t, laptop.written("ran"))
			require.NoError(t, tm.slack.Click(card, ana, "Approve"))
			require.NoError(t, tm.slack.Click(card, ana, "Approve"))
			tm.requireOnly(thread, "needs its owner's approval", "exit 0")
			assert.Equal(t, "*once*", laptop.written("ran"))
			closed := tm.awaitCard("This was approved")
			assert.Equal(t, card.TS, closed.TS)
			assert.NotContains(t, string(closed.Blocks), "button")
		})
	}
}

func TestALongCommandReachesItsOwnerWholeAndOnce(t *testing.T) {
	tm := newTeam(t, settings{"local_machine.mode": "ask", "people": []settings{{"name": "operator", "slack": ana}}})
	tm.slack.FailNext("chat.postMessage", fakeslack.Fault{Lost: true})
	command := "echo " + strings.Repeat("x", 5000) + " end"
	asked := tm.ask("run: " + command)
	card := tm.awaitCard("too long to show")
	tm.settle()
	sent := tm.slack.Messages(func(m message) bool { return m.Channel == card.Channel })
	require.Len(t, sent, 2)
	assert.Contains(t, sent[0].Files[0].Content, command)
	require.NoError(t, tm.slack.Click(card, ana, "Approve"))
	tm.awaitPost(asked.Thread, "exit 0")
}

func TestRecordedClicksOnOtherButtonsAreAcknowledged(t *testing.T) {
	tm := newTeam(t)
	files, err := filepath.Glob(filepath.Join(testkit.Shared(t, "slack"), "block_actions_*.form"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		body, err := os.ReadFile(file)
		require.NoError(t, err)
		header := fakeslack.Sign(body, fakeslack.SigningSecret, time.Now())
		header.Set("Content-Type", "application/x-www-form-urlencoded")
		assert.Equal(t, http.StatusOK, tm.status("POST", "/webhooks/slack", header, string(body)), file)
	}
	assert.Empty(t, tm.triggers())
}
