package stories

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/testkit"
)

func runIn(t testing.TB, dir, name string, arguments ...string) string {
	cmd := exec.CommandContext(t.Context(), name, arguments...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
	return string(out)
}

func TestTheArchiveWorksOutsideTheCheckout(t *testing.T) {
	if _, err := exec.LookPath("make"); err != nil {
		testkit.Missing(t, "make is not installed")
	}
	tm, dist := prepare(t, ownTemporal), t.TempDir()
	require.NoError(t, buildPrograms()) // or both would write them at once
	// A release's own flags would compile everything again.
	runIn(t, testkit.Root(), "make", "dist", "VERSION="+release, "BIN="+filepath.Dir(programs), "GZIP_LEVEL=1",
		"DIST="+dist, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH, "RELEASE_BUILD=go build")
	name := "superagent_" + release + "_" + runtime.GOOS + "_" + runtime.GOARCH
	archive, err := os.ReadFile(filepath.Join(dist, name+".tar.gz"))
	require.NoError(t, err)
	sums, err := os.ReadFile(filepath.Join(dist, "SHA256SUMS"))
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archive), name), string(sums))

	runIn(t, dist, "tar", "-xzf", name+".tar.gz")
	unpacked := filepath.Join(dist, name)
	for _, program := range []string{"superagent", "superagent-machine"} {
		assert.Contains(t, runIn(t, dist, filepath.Join(unpacked, program), "version"), program+" "+release+" ")
	}
	tm.awaitServing(tm.launch(filepath.Join(unpacked, "superagent"), nil, "serve"))
	tm.requireOnly(tm.mention(ana, "run: echo unpacked"), "exit 0: unpacked")
}
