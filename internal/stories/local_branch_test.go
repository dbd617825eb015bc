package stories

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/standin/scripted"
)

func TestWithoutGitHubATaskEndsInABranchAndItsDiff(t *testing.T) {
	tm := prepare(t)
	git := func(arguments ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-C", tm.root, "-c", "user.name=Ana", "-c", "user.email=ana@example.com"}, arguments...)...)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, string(out))
		return strings.TrimSpace(string(out))
	}
	git("init", "--initial-branch=main")
	git("commit", "--allow-empty", "--no-gpg-sign", "-m", "Begin")
	tm.start()
	tm.script(func(_ context.Context, t turn) *answer {
		diff, finished := t.Finished()
		switch report, reported := t.Heard("report", "job_"); {
		case reported:
			return do(scripted.Reply(report, "It is on a branch.", report.Text))
		case t.IsRouter():
			return nil
		case t.Has("trigger", "change it"):
			return do(commitWord("local"))
		case finished && strings.HasPrefix(diff.Text, "Branch"):
			return do(scripted.Report("done", diff.ID))
		case finished:
			return do(scripted.Use("diff", args{}))
		}
		return &answer{Text: "Waiting."}
	})
	post := tm.awaitPost(tm.ask("run: change it").Thread, "on a branch")
	branch := git("branch", "--list", "--format=%(refname:short)", "superagent/*")
	require.Len(t, post.Attachments, 1)
	assert.Contains(t, post.Attachments[0].Text, "Branch "+branch)
	assert.Contains(t, post.Attachments[0].Text, "+local")
	assert.Equal(t, "local", git("show", branch+":word"))
	assert.Equal(t, "## main", git("status", "--short", "--branch"), "the owner's checkout is as it was")
	assert.NotContains(t, tm.turns(turn.IsTask)[0].Tools, "push")
}
