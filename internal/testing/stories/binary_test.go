package stories

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/fakeslack"
)

func TestKillDuringAModelCallAJobAndAPost(t *testing.T) {
	tm, slow := prepare(t, mortalTemporal()), make(gate)
	server := tm.serve()
	inJob := tm.mention(ana, "run: echo job >> ran; echo before; "+untilReleased+"; echo after")
	tm.awaitWaiting("the job")
	tm.await("its first line", func() bool { return tm.written("ran") != "" })

	tm.slack.FailNext("chat.postMessage", fakeslack.Fault{Hang: true})
	inPost := tm.mention(ana, "run: echo post >> ran; echo posted")
	tm.awaitReply(inPost, "posted")

	tm.script(func(ctx context.Context, _ turn) *answer { slow.pass(ctx); return nil })
	inCall := tm.mention(ana, "run: echo call >> ran; echo called")
	tm.awaitTurn(turn.IsRouter, "trigger", "called")

	server.kill()
	close(slow)
	tm.release()
	tm.serve()
	tm.requireOnly(inJob, "exit 0: before\nafter")
	tm.requireOnly(inPost, "posted")
	tm.requireOnly(inCall, "called")
	assert.Equal(t, []string{"job", "post", "call"}, strings.Fields(tm.written("ran")))
}

func TestAGigabyteOfOutputLeavesMemoryFlat(t *testing.T) {
	tm := prepare(t)
	server := tm.serve()
	tm.requireOnly(tm.mention(ana, "run: true"), "exit 0")
	before := server.peakMemory(t)
	tm.awaitReply(tm.mention(ana, "run: echo first; yes aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa | head -c 1G; echo last"),
		"exit 0: first")
	tm.awaitTurn(turn.IsTask, "job", "last")
	assert.Less(t, server.peakMemory(t)-before, 64)
}

func TestANewUserChatsFromTheTerminal(t *testing.T) {
	tm := prepare(t, ownTemporal, settings{"http.token": ""})
	server := tm.serve()
	for _, announced := range []string{"Temporal UI", "scripted at " + tm.model.URL, tm.root} {
		assert.Contains(t, server.printed(), announced)
	}
	out, err := tm.command("run: echo from-the-terminal\n", "superagent", "chat")
	require.NoError(t, err, out)
	assert.Contains(t, out, "exit 0: from-the-terminal")

	out, err = tm.command("", "superagent", "serve")
	require.Error(t, err)
	assert.Contains(t, out, "already running on the data folder")

	tm.set(settings{"slack.bot_tokn": "x"})
	out, err = tm.command("", "superagent", "serve")
	require.Error(t, err)
	assert.Contains(t, out, "slack.bot_tokn")
}
