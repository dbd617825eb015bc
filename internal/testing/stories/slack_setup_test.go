package stories

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/fakeslack"
)

func TestBeforeSlacksSecretIsSetOnlyItsChallengeIsAnswered(t *testing.T) {
	tm := newTeam(t, settings{"slack.bot_token": "", "slack.signing_secret": ""})
	const (
		path    = "/webhooks/slack"
		mention = `"event":{"type":"app_mention","user":"U0ANA","channel":"C1","ts":"1.1","text":"<@U00FAKEBOT01> hi"}`
		markup  = `{"type":"url_verification","challenge":"<b>hi</b>",` + mention + `}`
	)
	require.NoError(t, fakeslack.Challenge(t.Context(), tm.url+path))

	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, tm.url+path, strings.NewReader(markup))
	require.NoError(t, err)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	assert.Equal(t, "application/json", resp.Header.Get("Content-Type"))
	assert.Equal(t, "nosniff", resp.Header.Get("X-Content-Type-Options"))
	_, answer := tm.request("POST", path, nil, markup)
	assert.JSONEq(t, `{"challenge":"<b>hi</b>"}`, answer)
	assert.NotContains(t, answer, "<")

	for _, body := range []string{
		`{"type":"event_callback","challenge":"x",` + mention + `}`,
		`{"type":"url_verification",` + mention + `}`,
		`payload={"type":"block_actions"}`,
	} {
		assert.Equal(t, 401, tm.status("POST", path, nil, body), body)
		assert.Equal(t, 401, tm.status("POST", path, fakeslack.Sign([]byte(body), "", time.Now()), body), body)
	}

	tm.restart(settings{"slack.bot_token": fakeslack.BotToken, "slack.signing_secret": fakeslack.SigningSecret})
	require.NoError(t, fakeslack.Challenge(t.Context(), tm.url+path))
	assert.Equal(t, 401, tm.status("POST", path, nil, markup), "with a secret, a challenge needs its signature too")
	assert.Empty(t, tm.triggers())
}

func TestFilesAreReadInAChannelSharedWithAnotherWorkspace(t *testing.T) {
	tm := newTeam(t)
	tm.slack.ShareChannel(general)
	share := func(text string) {
		log := fakeslack.File{Name: "crash.log", MimeType: "text/plain", Content: "oops"}
		tm.say(message{Channel: general, User: ana, Text: text, Files: []fakeslack.File{log}})
	}
	heard := func(words string) string {
		tm.awaitTurn(turn.IsRouter, "trigger", words)
		return tm.triggers()[0].Text
	}
	share("just chatting")
	assert.Zero(t, tm.slack.Calls("files.info"), "nobody hears that message")

	tm.slack.FailNext("files.info", fakeslack.Fault{Status: 503}, fakeslack.Fault{Status: 503})
	share(fakeslack.Mention + " first")
	assert.Contains(t, heard("first"), "crash.log\"]\noops")

	tm.slack.SetScopes("chat:write")
	share(fakeslack.Mention + " second")
	assert.Contains(t, heard("second"), "not read: slack files.info: missing_scope")
}
