package stories

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/scripted"
)

func TestASlowTaskShowsItsPlanInOneMessageWhoseButtonStopsIt(t *testing.T) {
	tm := newTeam(t, settings{"progress.after": "4s"}) // past the moment at which a command becomes a job
	tm.script(func(_ context.Context, t turn) *answer {
		if t.IsTask() && t.Has("trigger", "run: ") {
			return do(scripted.Use("plan", args{"steps": []string{"Wait"}}), scripted.Run(untilReleased))
		}
		return nil
	})
	thread := tm.mention(ana, "run: something slow")
	tm.awaitReply(thread, "Running a command on local")
	tm.settle()
	progress, calls := tm.slack.Replies(thread)[0], len(tm.model.Requests())
	assert.Contains(t, progress.Text, "○ Wait")

	require.NoError(t, tm.slack.Click(progress, ben, "Stop"))
	assert.Equal(t, "active", tm.tasks()[0].Status)
	require.NoError(t, tm.slack.Click(progress, ana, "Stop"))
	tm.await("it to fold", func() bool { return strings.HasSuffix(tm.replies(thread)[0], "Stopped.") })
	tm.requireOnly(thread, "Stopped.", "Stopped “")
	assert.NotContains(t, string(tm.slack.Replies(thread)[0].Blocks), "button")
	assert.Len(t, tm.model.Requests(), calls)
}
