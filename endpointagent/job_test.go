package endpointagent

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/machine"
)

// apart starts a child in a process group of its own, which ignores SIGTERM.
const apart = `set -m; sh -c 'trap "" TERM; echo $$ > pid; exec sleep 600' & set +m; until [ -s pid ]; ` +
	`do sleep 0.05; done; `

func requireGone(t *testing.T, dir string) {
	pid, err := strconv.Atoi(sh(t, dir, "cat pid"))
	require.NoError(t, err)
	await(t, func() bool { return syscall.Kill(pid, 0) != nil || isZombie(pid) })
}

func TestAJobsEndTakesItsWholeSession(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	assert.Equal(t, "bye", newRig(t, openOn(root)).run(apart+"echo bye"))
	requireGone(t, root)
}

func TestAStoppedJobMayCleanUp(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	r := newRig(t, openOn(root))
	id := r.queue(machine.RunTool, args{
		"command": apart + `sh -c 'trap "sleep 0.2; touch cleaned; exit" TERM; touch ready; sleep 600 & wait'; true`,
	})
	r.begin(id)
	require.Equal(t, machine.Running, r.latest(id).State)
	await(t, func() bool { return exists(filepath.Join(root, "ready")) })
	assert.Equal(t, "stopped", r.act(r.agent.stop, id).Outcome)
	assert.FileExists(t, filepath.Join(root, "cleaned"))
	requireGone(t, root)
}

func TestAJobWhoseWorkerDiedAsItBeganIsOfUnknownOutcome(t *testing.T) {
	r := newRig(t, config.Machine{Mode: config.Open})
	for status, outcome := range map[string]string{"": "unknown", "4194305\n": "interrupted"} {
		id := r.queue(machine.RunTool, args{"command": "true"})
		e, _, err := r.agent.journal.claim(id)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(e.path(statusFile), []byte(status), 0o600))
		r.restart()
		assert.Contains(t, r.carryOut(id).Outcome, outcome)
	}
}
