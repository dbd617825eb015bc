package stories

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/console/api"
	"superagent/internal/store"
	"superagent/internal/testing/standin/scripted"
)

func TestTheCommandLineDoesWhatTheConsoleDoes(t *testing.T) {
	tm := prepare(t, settings{"local_machine.mode": "ask"})
	server := tm.serve()
	tm.keepToOneDay()
	tm.script(func(_ context.Context, t turn) *answer {
		if line, heard := t.Heard("trigger", "run: "); heard && t.IsTask() {
			// even beside the news of a job that was stopped
			return do(scripted.Run(strings.TrimPrefix(line.Text, "run: ")))
		}
		return nil
	})
	cli := func(arguments ...string) string {
		t.Helper()
		out, err := tm.command("", "superagent", arguments...)
		require.NoError(t, err, out)
		return out
	}
	link := regexp.MustCompile(`http://\S+/signin\S+`)
	for _, printed := range []string{server.printed(), cli("login")} {
		assert.Equal(t, 200, tm.visitor().follow(link.FindString(printed)))
	}

	cli("say", `run: printf 'a\033[2Jb'; seq 3000`)
	approval := tm.awaitApproval()
	assert.Contains(t, cli("inbox"), approval.ID)
	assert.Contains(t, cli("approvals"), "seq 3000")
	assert.Contains(t, cli("__complete", "approvals", "approve", ""), approval.ID+"\tWork for")
	assert.Contains(t, cli("tasks", "pause", approval.Task), "paused by operator")
	cli("tasks", "cancel", approval.Task)
	cli("tasks", "steer", approval.Task, `run: printf 'a\033[2Jb'; seq 3000`)
	cli("approvals", "approve", tm.awaitApproval().ID)
	tm.awaitStatus("", store.Done)
	tm.settle()
	assert.Contains(t, cli("tasks", "show", approval.Task), `a\x1b[2Jb`, "a terminal obeys none of it")
	job := read(tm, func(tx *store.Tx) store.Call { return tx.Calls.LastJobs(approval.Task, 1)[0] })
	assert.Len(t, strings.Fields(cli("show", job.ID)), 3000)
	assert.Contains(t, cli("tasks", "--status", "done"), approval.Task)
	assert.Contains(t, cli("spend"), "person:operator")
	assert.Contains(t, cli("model"), "scripted")

	var first, second api.Triggers
	require.NoError(t, json.Unmarshal([]byte(cli("events", "--json", "--limit", "1")), &first))
	before := regexp.MustCompile(`--before (\d+)`).FindStringSubmatch(cli("events", "--limit", "1"))[1]
	require.NoError(t, json.Unmarshal([]byte(cli("events", "--json", "--before", before)), &second))
	assert.Equal(t, tm.triggers(), append(first.Triggers, second.Triggers...))
	assert.Zero(t, second.Next)

	edited := strings.Replace(cli("policy"), `mode: "off"`, "mode: observe", 1)
	out, err := tm.command(edited, "superagent", "policy", "apply", "--why", "try it")
	require.NoError(t, err, out)
	out, err = tm.command(edited, "superagent", "policy", "apply")
	require.Error(t, err)
	assert.Contains(t, out, "someone else has changed the policy")
	assert.Contains(t, cli("policy", "history"), "+    mode: observe")
	assert.Contains(t, cli("policy", "rollback", "1"), "Version 3")

	require.NoError(t, tm.store.Do(t.Context(), func(tx *store.Tx) { sampleWeek(tx) }))
	assert.Contains(t, cli("policy", "actions", "answer-how-to"), "would reply")
	assert.Contains(t, cli("incidents"), "The model has failed")
	note := regexp.MustCompile(`note_\w+`).FindString(cli("notes"))
	schedule := regexp.MustCompile(`sch_\w+`).FindString(cli("schedules"))
	cli("notes", "edit", note, "Likes", "tea.")
	assert.Contains(t, cli("notes"), "Likes tea.")
	cli("notes", "forget", note)
	cli("schedules", "cancel", schedule)
	assert.NotContains(t, cli("notes")+cli("schedules"), note)
	assert.NotContains(t, cli("schedules"), schedule)
}

func TestAModelIsChosenFromTheCommandLine(t *testing.T) {
	tm := prepare(t, settings{"model.base_url": "", "model.name": ""})
	tm.model.SetKey("the-key")
	tm.script(func(_ context.Context, t turn) *answer {
		if !t.IsRouter() {
			return do(scripted.Use("ping", args{"word": "ready"}))
		}
		return nil
	})
	tm.serve()
	out, err := tm.command("wrong\n", "superagent", "model", "set", tm.model.URL, "picked\x1b[2J", "--key-stdin")
	require.Error(t, err)
	assert.Contains(t, out, "key was refused")
	assert.Contains(t, out, `picked\x1b[2J`, "a terminal obeys none of an error")

	out, err = tm.command("the-key\n", "superagent", "model", "set", tm.model.URL, "picked", "--key-stdin")
	require.NoError(t, err, out)
	assert.Regexp(t, `tasks +picked`, out)
	assert.NotContains(t, out, "the-key")
	tm.awaitPost(tm.ask("hello").Thread, "You said: hello")
}
