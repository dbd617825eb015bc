package worktree

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sleeper is a reader whose laptop sleeps at its first bytes.
type sleeper struct{ read int }

func (s *sleeper) Write(b []byte) (int, error) {
	if s.read == 0 {
		time.Sleep(1500 * time.Millisecond)
	}
	s.read += len(b)
	return len(b), nil
}

func TestOutputIsWholeThoughItsReaderIsHeldUp(t *testing.T) {
	t.Parallel()
	text, out := strings.Repeat("line\n", 10_000), new(sleeper)
	require.NoError(t, git{dir: t.TempDir(), stdin: text, stdout: out}.do(t.Context(), "stripspace"))
	assert.Equal(t, len(text), out.read)
}

func TestWhatKeepsStandardErrorOpenIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "sh", "-c",
		`while [ -d "$PWD" ]; do sleep 0.1; done >/dev/null & echo done`)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = t.TempDir(), &stderr, time.Millisecond
	require.NoError(t, runWhole(t.Context(), cmd, &stdout))
	assert.Equal(t, "done\n", stdout.String())
}
