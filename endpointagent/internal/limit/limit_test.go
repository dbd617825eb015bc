package limit

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var small = Limits{MemoryMB: 64, Processes: 32, DiskMB: 16}

// systemdRun stands in for the real one: it notes its options, and becomes the command.
const systemdRun = `#!/bin/sh
while [ "$1" != -- ]; do
	[ "$1" != "$(cat "$XDG_RUNTIME_DIR/unknown")" ] || exit 1
	options="$options $1"; shift
done
echo $options > "$XDG_RUNTIME_DIR/options"; shift; exec "$@"`

func TestAJobGetsACgroupIfTheUsersSystemdGivesOne(t *testing.T) {
	dir := t.TempDir()
	path := dir + ":/usr/bin:/bin"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "systemd-run"), []byte(systemdRun), 0o700))
	assert.Empty(t, FindScopes("", path))
	const properties = "--unit=superagent-job_1 --property=MemoryMax=64M --property=MemorySwapMax=0 " +
		"--property=TasksMax=32 --property=CPUWeight=10\n"
	for unknown, want := range map[string]string{
		"none":                    "--user --scope --quiet --collect --expand-environment=no " + properties,
		"--expand-environment=no": "--user --scope --quiet --collect " + properties,
		"--user":                  "",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "unknown"), []byte(unknown), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "options"), nil, 0o600))
		argv := append(small.Wrap(FindScopes(dir, path), "job_1"), "sh", "-c", "echo $XDG_RUNTIME_DIR $(ulimit -f)")
		cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		cmd.Env, cmd.SysProcAttr = []string{"PATH=" + path}, &syscall.SysProcAttr{Setsid: true}
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		assert.Equal(t, "32768\n", string(out), unknown)
		options, _ := os.ReadFile(filepath.Join(dir, "options"))
		assert.Equal(t, want, string(options), unknown)
	}
}

func TestAJobsCgroupSaysWhichLimitItMet(t *testing.T) {
	assert.Equal(t, "/sys/fs/cgroup/app.slice/superagent-job_1.scope", scopeIn("0::/app.slice/superagent-job_1.scope\n"))
	assert.Empty(t, scopeIn("0::/app.slice/superagent-machine.service\n"), "that is the worker's")
	dir := t.TempDir()
	for events, want := range map[[2]string]Met{
		{"max 9\noom 0\noom_kill 0\n", "max 0\n"}: {},
		{"max 9\noom 1\noom_kill 1\n", "max 0\n"}: small.memory(),
		{"max 0\noom 0\noom_kill 0\n", "max 3\n"}: small.processes(),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "memory.events"), []byte(events[0]), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "pids.events"), []byte(events[1]), 0o600))
		assert.Equal(t, want, small.checkScope(dir), events)
	}
}

func TestAJobIsStoppedWhenTheDiskIsNearlyFullWhoeverFilledIt(t *testing.T) {
	limits := Limits{MemoryMB: 1 << 20, Processes: 1 << 20, DiskMB: 1 << 20, MinFreeMB: 1 << 30}
	assert.Equal(t, limits.floor(), <-limits.Watch(t.Context(), os.Getpid(), Job{Folders: []string{t.TempDir()}}))
}
