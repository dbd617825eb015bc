package stories

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/console/api"
	"superagent/internal/store"
	"superagent/internal/testing/standin/scripted"
)

// git is the owner at work in their checkout.
func (tm *team) git(arguments ...string) string {
	tm.Helper()
	cmd := exec.CommandContext(tm.Context(), "git",
		append([]string{"-C", tm.root, "-c", "user.name=Ana", "-c", "user.email=ana@example.com"}, arguments...)...)
	out, err := cmd.CombinedOutput()
	require.NoError(tm, err, string(out))
	return strings.TrimSpace(string(out))
}

func (tm *team) beginRepository() {
	tm.git("init", "--initial-branch=main")
	tm.git("commit", "--allow-empty", "--no-gpg-sign", "-m", "Begin")
}

func (tm *team) awaitNoWorktree() {
	tm.Helper()
	tm.await("the task's worktree to go", func() bool { return !strings.Contains(tm.git("worktree", "list"), "\n") })
}

func TestAFixWithNoForgeEndsOnMainByOneApproval(t *testing.T) {
	tm, remote := prepare(t), t.TempDir()
	tm.beginRepository()
	tm.git("init", "--bare", remote)
	tm.git("remote", "add", "origin", remote)
	tm.git("push", "origin", "main")
	tm.start()
	tm.script(func(_ context.Context, t turn) *answer {
		more, followsUp := t.Heard("trigger", "Now ")
		switch {
		case followsUp && t.IsRouter():
			return do(scripted.Use("steer", args{
				"task": tm.tasks()[0].ID, "triggers": []string{more.ID}, "text": more.Text,
			}))
		case t.IsRouter():
			return nil
		case t.Has("trigger", "fix it"):
			return do(commitWord("fixed"))
		case t.Has("trigger", "on my main"):
			return do(scripted.Use("merge", args{}))
		case t.Has("trigger", "push it"):
			return do(scripted.Use("push", args{}))
		}
		return nil
	})
	asked := tm.ask("run: fix it")
	tm.awaitPost(asked.Thread, "exit 0")
	tm.awaitNoWorktree()
	assert.Empty(t, tm.written("word"))

	for _, next := range []struct{ say, hear string }{
		{"Now put that on my main", "Merged into main"}, {"Now push it", "to the branch main"},
	} {
		_, err := tm.api.Send(t.Context(), api.NewMessage{Text: next.say, Thread: asked.Thread})
		require.NoError(t, err)
		approval := tm.awaitApproval()
		assert.Contains(t, approval.Action, "Change the word")
		require.NoError(t, tm.api.Decide(t.Context(), approval.ID, true))
		tm.awaitPost(asked.Thread, next.hear)
		tm.await("the task's branch to go", func() bool { return tm.git("branch") == "* main" })
		tm.awaitNoWorktree()
	}
	assert.Equal(t, "fixed", tm.written("word"))
	assert.Equal(t, "fixed", tm.git("--git-dir", remote, "show", "main:word"))
	assert.Empty(t, tm.git("status", "--short"))
	task := tm.tasks()[0].ID
	assert.Len(t, read(tm, func(tx *store.Tx) []store.Approval { return tx.Approvals.Of(task) }), 2)
}

func TestACancelledTasksWorkIsHandledFromTheCommandLine(t *testing.T) {
	tm := prepare(t)
	tm.beginRepository()
	tm.serve()
	cli := func(arguments ...string) string {
		t.Helper()
		out, err := tm.command("", "superagent", append([]string{"tasks"}, arguments...)...)
		require.NoError(t, err, out)
		return out
	}
	asked := tm.ask("run: echo kept > word; git add word; git -c commit.gpgsign=false commit -qm Keep; " +
		"echo half > draft; " + untilReleased)
	task := tm.awaitWaiting("the job").ID
	tm.await("the job's draft", func() bool { return strings.Contains(cli("diff", task), "+half") })
	cli("cancel", task)
	left := tm.awaitPost(asked.Thread, "left work").Text
	assert.Contains(t, left, "uncommitted changes, in draft")
	assert.Contains(t, left, "has 1 commit")
	tm.git("switch", tm.git("branch", "--list", "--format=%(refname:short)", "superagent/*"))
	tm.git("switch", "main")

	assert.Contains(t, cli("merge", task), "Merged into main")
	assert.Equal(t, "kept", tm.written("word"))
	assert.Contains(t, cli("clean"), "uncommitted changes, in draft")
	assert.Contains(t, cli("clean", "--force", task), "Nothing is left")
	assert.Equal(t, "* main", tm.git("branch"))
	assert.NotContains(t, tm.git("worktree", "list"), "\n")
	assert.NotContains(t, cli("show", task), "\nFolder")
}
