package stories

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
)

const alertsToken, scriptToken, onCall = "the-token-for-alerts", "the-token-for-scripts", "C0ONCALL"

var withHooks = settings{
	"webhooks": []settings{
		{"name": "alerts", "token": alertsToken, "channel": onCall}, {"name": "script", "token": scriptToken},
		{"name": "feedback", "token": scriptToken, "untrusted": true},
	},
	"people": []settings{{"name": "operator", "slack": ana}},
}

// hook returns the status and the body of the answer.
func (tm *team) hook(path, token, body string) string {
	req, err := http.NewRequestWithContext(tm.Context(), http.MethodPost, tm.url+"/webhooks/generic/"+path,
		strings.NewReader(body))
	require.NoError(tm, err)
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(tm, err)
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	require.NoError(tm, err)
	return fmt.Sprint(resp.StatusCode, " ", string(answer))
}

func alertGroup(status, since, summary string) string {
	return fmt.Sprintf(
		`{"version":"4","groupKey":"{}:{alertname=\"DiskFull\"}","truncatedAlerts":0,"status":%[1]q,"receiver":"agent",
		"groupLabels":{"alertname":"DiskFull"},"commonLabels":{"alertname":"DiskFull"},"commonAnnotations":{},"externalURL":"http://am.example",
		"alerts":[{"status":%[1]q,"labels":{"alertname":"DiskFull","instance":"db1"},"annotations":{"summary":%[3]q},
		"startsAt":%[2]q,"endsAt":"0001-01-01T00:00:00Z","generatorURL":"http://prometheus.example/graph","fingerprint":"8d3f"}]}`, status, since, summary)
}

func TestAnAlertItsRepeatsAndItsResolutionShareAThread(t *testing.T) {
	tm := newTeam(t, withHooks)
	tm.script(func(_ context.Context, t turn) *answer {
		if line, heard := t.Heard("trigger", "Alert firing"); heard && t.IsRouter() {
			return do(scripted.Dispatch(line), scripted.Reply(line, "Looking at db1.", line.ID))
		} else if heard {
			return do(scripted.Run(untilReleased))
		}
		if t.IsTask() && t.Has("trigger", "Alert resolved") {
			return do(scripted.Report("done", "It is over."))
		}
		return nil
	})
	first := tm.hook("alerts", alertsToken, alertGroup("firing", "2030-01-01T10:00:00Z", "91% used"))
	require.Contains(t, first, "200 ")
	heading := tm.awaitSaidIn(onCall, "alerts: `Alert firing")
	tm.awaitReply(heading, "91% used")
	assert.Equal(t, first, tm.hook("alerts", alertsToken, alertGroup("firing", "2030-01-01T10:00:00Z", "93% used")))
	tm.followUp(heading, ben, "it is the backups")
	tm.awaitTurn(turn.IsTask, "trigger", "it is the backups")
	tm.hook("alerts", alertsToken, alertGroup("resolved", "2030-01-01T10:00:00Z", "60% used"))
	tm.awaitReply(heading, "It is over.")
	assert.Contains(t, first, tm.awaitTrigger("Alert resolved").Thread)

	tm.hook("alerts", alertsToken, alertGroup("firing", "2030-02-01T10:00:00Z", "95% used"))
	assert.NotEqual(t, heading.TS, tm.awaitSaidIn(onCall, "95% used").ThreadTS, "a new outbreak has a new thread")
	assert.Len(t, tm.saidIn(onCall, "alerts: `Alert firing"), 2)
}

func TestAScriptNeedsItsOwnTokenAndKeepsToTheLimits(t *testing.T) {
	tm := newTeam(t, withHooks)
	assert.Contains(t, tm.hook("script", alertsToken, "hello"), "401 ")
	assert.Contains(t, tm.hook("nobody", "", "hello"), "401 ")
	assert.Contains(t, tm.hook("script", scriptToken, `{"thread":"a"}`), "400 the text is empty")
	assert.Contains(t, tm.hook("script?key="+strings.Repeat("k", 201), scriptToken, "hello"), "400 thread and key")
	assert.Contains(t, tm.hook("script", scriptToken, strings.Repeat("a", 1<<20+1)), "413 ")
	require.Empty(t, tm.stored())

	first := tm.hook("script", scriptToken, `{"text":"backup failed","thread":"nightly","key":"run-1"}`)
	assert.Equal(t, first, tm.hook("script?key=run-1", scriptToken, "backup failed"))
	tm.awaitSaidIn(fakeslack.DM(ana), "You said: backup failed")
	tm.hook("script?thread=nightly", scriptToken, `{"job":"backup","exit":2}`)
	assert.Contains(t, first, tm.awaitTrigger(`{"job":"backup","exit":2}`).Thread)

	for i := range 60 {
		require.Contains(t, tm.hook("feedback", scriptToken, fmt.Sprint("run: touch ", i)), "200 ")
	}
	assert.Contains(t, tm.hook("feedback", scriptToken, "one more"), "429 ")
	untrusted := tm.awaitTrigger("run: touch 59")
	assert.Equal(t, store.Candidate, untrusted.Verdict)
	assert.False(t, untrusted.Trusted)
}
