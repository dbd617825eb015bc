package cluster

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
)

func TestTheEnvironmentIsReadOnlyWhenAskedFor(t *testing.T) {
	file := filepath.Join(t.TempDir(), "temporal.toml")
	require.NoError(t,
		os.WriteFile(file, []byte("[profile.prod]\naddress = 'localhost:1'\nnamespace = 'prod'\n"), 0o600))
	t.Setenv("TEMPORAL_CONFIG_FILE", file)
	resolve := func(cfg config.Temporal) string {
		if cfg.Namespace == "" {
			cfg.Namespace = "default"
		}
		got, err := Resolve(cfg)
		if err != nil {
			return err.Error()
		}
		return got.Address + "/" + got.Namespace
	}
	assert.Equal(t, "localhost:1/prod", resolve(config.Temporal{Profile: "prod"}))
	assert.Equal(t, "localhost:2/own",
		resolve(config.Temporal{Profile: "prod", Address: "localhost:2", Namespace: "own"}))
	assert.Contains(t, resolve(config.Temporal{Profile: "typo"}), "temporal.profile")
	assert.Contains(t, resolve(config.Temporal{Profile: "env"}), "names no address")

	t.Setenv("TEMPORAL_ADDRESS", "localhost:3")
	t.Setenv("TEMPORAL_NAMESPACE", "variable")
	t.Setenv("TEMPORAL_API_KEY", "for another cluster")
	assert.Equal(t, "localhost:3/variable", resolve(config.Temporal{Profile: "env"}))
	assert.Equal(t, "/default", resolve(config.Temporal{}))
	unasked, err := profile(config.Temporal{Address: "localhost:2"})
	require.NoError(t, err)
	assert.Empty(t, unasked.APIKey)
}
