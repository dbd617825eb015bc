package stories

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/lab"
	"superagent/internal/setup"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/scripted"
)

func TestInitWritesSettingsThatWorkWithEveryLineInUse(t *testing.T) {
	tm := prepare(t)
	file := filepath.Join(tm.dir, "new", "superagent.yaml")
	out, err := tm.command("", "superagent", "init", "--config", file, "--public-url", "https://agent.example.com/")
	require.NoError(t, err, out)
	assert.FileExists(t, filepath.Join(tm.dir, "new", "github-manifest.json"))
	manifest, err := os.ReadFile(filepath.Join(tm.dir, "new", "slack-manifest.json"))
	require.NoError(t, err)
	assert.Contains(t, string(manifest), "https://agent.example.com/webhooks/slack")
	_, err = config.Load(file, nil)
	require.NoError(t, err)

	require.NoError(t, os.WriteFile(file,
		regexp.MustCompile(`(?m)^#([a-z]|  )`).ReplaceAll([]byte(setup.Settings), []byte("$1")), 0o600))
	out, err = tm.command("", "superagent", "init", "--config", file)
	require.NoError(t, err, out)
	cfg, err := config.Load(file, nil)
	require.NoError(t, err)
	assert.Equal(t, config.Observe, cfg.Policy.Rules[0].Mode, "the file was kept")
}

func TestTheDoctorNamesEachFailureAndItsCure(t *testing.T) {
	h := newHub(t)
	h.slack.SetScopes("chat:write")
	out, err := h.command("", "superagent", "doctor", "--config", h.file())
	require.Error(t, err)
	for _, want := range []string{
		"without calling a tool", "lacks app_mentions:read", "reinstall the app", "ok       Temporal", "machine local",
	} {
		assert.Contains(t, out, want)
	}

	var manifest struct {
		Config struct{ Scopes struct{ Bot []string } } `json:"oauth_config"`
	}
	require.NoError(t, json.Unmarshal([]byte(setup.SlackManifest("")), &manifest))
	h.slack.SetScopes(manifest.Config.Scopes.Bot...)
	h.repo.Allow(fakegithub.Login)
	h.script(func(context.Context, turn) *answer { return do(scripted.Use("ping", args{"word": "ready"})) })
	require.NoError(t, h.store.Do(t.Context(), func(tx *store.Tx) {
		desk := store.Machine{
			Name: "desk", Owner: "ana", TokenHash: "joined", Polling: true, SeenAt: tx.Now.Add(patience),
		}
		desk.Profile.V.System = "linux\x1b[2J"
		tx.Machines.Put(desk)
	}))
	h.set(settings{"http.addr": h.url[len("http://"):]})
	out, err = h.command("", "superagent", "doctor", "--config", h.file())
	require.NoError(t, err, out)
	assert.Regexp(t, `ok +`+lab.RepoName, out)
	assert.Regexp(t, `ok +server`, out)
	assert.Contains(t, out, `linux\x1b[2J`, "a terminal obeys nothing that a machine says")
}
