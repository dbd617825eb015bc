package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLimitsHaveDefaultsAndRefuseNonsense(t *testing.T) {
	load := func(text string) (MachineFile, error) {
		file := filepath.Join(t.TempDir(), "machine.yaml")
		require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
		return LoadMachine(file)
	}
	m, err := load("limits: {memory_mb: 2048, disk_mb: 100}")
	require.NoError(t, err)
	assert.Equal(t, Limits{MemoryMB: 2048, Processes: 4096, DiskMB: 100, CacheMB: 20_000}, m.Limits.OrDefaults())
	_, err = load("limits: {memory_mb: 8, processes: -1}")
	require.ErrorContains(t, err, "limits.memory_mb: 8 is not from 16")
	require.ErrorContains(t, err, "limits.processes: -1 is not from 16")
}
