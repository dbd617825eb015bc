package stories

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/testing/testkit"
	"superagent/workers"
)

func TestANewReplicaGetsTheKeyThatTheConsoleSaved(t *testing.T) {
	embeddedOnly(t) // it starts its own replicas
	tm := newTeam(t, settings{"database.url": testkit.Postgres(t), "model.base_url": "", "model.name": ""})
	tm.tamper(func(tx *store.Tx) { // as a replica of an earlier version would
		tx.Marks.Set("model/chosen", `{"base_url":"http://127.0.0.1:1","api_key":"the-key","name":"m"}`)
	})
	cfg := tm.config()
	cfg.DataDir = t.TempDir()
	allHaveIt := func() bool {
		return read(tm, func(tx *store.Tx) bool { return len(tx.SealedChoices.Wanting()) == 0 })
	}
	tm.await("the key to be sealed", allHaveIt)
	began := time.Now()
	replica, err := workers.Start(t.Context(), cfg, []string{"console"}, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	defer replica.Stop()
	if time.Since(began) >= 6*time.Second { // a start waits only so long for the key
		tm.await("the key to be handed on", allHaveIt)
	}
	got, err := replica.Choice(t.Context())
	require.NoError(t, err)
	assert.Equal(t, config.Choice{BaseURL: "http://127.0.0.1:1", APIKey: "the-key", Name: "m"}, got)

	require.NoError(t, os.Remove(filepath.Join(tm.config().DataDir, "model-secret")))
	assert.Contains(t, tm.signedIn(machine.Operator).reads("/model"), "Enter it again")
}
