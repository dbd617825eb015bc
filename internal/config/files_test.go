package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnySettingCanComeFromAFile(t *testing.T) {
	file := write(t, "s.yaml", `
http: {token_file: token}
slack: {bot_token: from-settings, app_token_file: missing}
people: [{name: ana, mail_file: token}]
gateway: {cert_file: c.pem, key_file: k.pem, public_addr: "host:1"}`)
	token := filepath.Join(filepath.Dir(file), "token")
	require.NoError(t, os.WriteFile(token, []byte("\uFEFFsecret\r\n"), 0o600))
	t.Setenv("SUPERAGENT_SLACK_BOT_TOKEN_FILE", write(t, "bot", "xoxb-1\n"))
	t.Setenv("SUPERAGENT_SLACK_APP_TOKEN", "xapp-1")
	t.Setenv("SUPERAGENT_TEMPORAL_ENCRYPTION_KEYS_FILE", write(t, "keys", "new:a\nold:b\n"))

	s, err := Load(file, nil)
	require.NoError(t, err)
	assert.Equal(t, "secret", s.HTTP.Token)
	assert.Equal(t, "secret", s.People[0].Email)
	assert.Equal(t, Slack{BotToken: "xoxb-1", AppToken: "xapp-1"}, s.Slack, "either kind of variable beats the file")
	assert.Equal(t, []string{"new:a", "old:b"}, s.Temporal.Encryption.Keys)
	assert.Equal(t, "k.pem", filepath.Base(s.Gateway.KeyFile))
	assert.Contains(t, s.ValueFiles, token)
}

func TestAFileThatGivesNoValueStopsTheStart(t *testing.T) {
	for settings, want := range map[string]string{
		"http: {token_file: nowhere}":                          "http.token_file: open ",
		"http: {token_file: " + write(t, "blank", " \n") + "}": "is empty",
		"http: {token: a, token_file: b}":                      "not both",
		"http: {tokn_file: b}":                                 "no setting named http.tokn_file",
		"retention: {message_days: 30}":                        "retention.transcript_days",
		"shutdown: {grace: 20}":                                "with a unit",
		"temporal: {api_key: k}":                               "temporal.address",
	} {
		_, err := Load(write(t, "s.yaml", settings), nil)
		assert.ErrorContains(t, err, want, settings)
	}
}
