package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyAProcessOfThisComputerIsKnownToHaveEnded(t *testing.T) {
	gone := exec.CommandContext(t.Context(), "true")
	require.NoError(t, gone.Run())
	for worker, ended := range map[string]bool{
		fmt.Sprint(gone.Process.Pid, "@", host, "@"):     true,
		fmt.Sprint(os.Getpid(), "@", host, "@before"):    true,
		fmt.Sprint(os.Getppid(), "@", host, "@"):         false,
		fmt.Sprint(gone.Process.Pid, "@", host, "-too@"): false,
		identity: false, "laptop": false, "0@" + host + "@": false,
	} {
		assert.Equal(t, ended, hasEnded(worker), worker)
	}
}
