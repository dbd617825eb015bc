package stories

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/scripted"
)

func TestWithoutGitHubATaskEndsInABranchAndItsDiff(t *testing.T) {
	tm := prepare(t)
	tm.beginRepository()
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
	branch := tm.git("branch", "--list", "--format=%(refname:short)", "superagent/*")
	require.Len(t, post.Attachments, 1)
	assert.Contains(t, post.Attachments[0].Text, "Branch "+branch)
	assert.Contains(t, post.Attachments[0].Text, "+local")
	assert.Equal(t, "local", tm.git("show", branch+":word"))
	assert.Equal(t, "## main", tm.git("status", "--short", "--branch"), "the owner's checkout is as it was")
	assert.NotContains(t, tm.turns(turn.IsTask)[0].Tools, "open_pull_request")
}
