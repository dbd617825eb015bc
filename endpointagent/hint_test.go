package endpointagent

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/config"
	"superagent/internal/machine"
)

func TestTheSandboxIsBlamedForWhatItDidAndNoMore(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "echo true > script")
	elsewhere := realPath(t.TempDir())
	sh(t, elsewhere, "mkdir 'my notes'; echo x > 'my notes/a b'")
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	policy := sandboxOn(t, checkout)
	policy.Hide = []string{elsewhere}
	r := newRig(t, policy)
	for command, blamed := range map[string]bool{
		"touch " + checkout + "/new":                     true,
		"cd " + checkout + " && touch new":               true,
		"touch " + checkout + "/new 2>&1 | tail":         true,
		"cat '" + elsewhere + "/my notes/a b'":           true,
		"cp a.txt '" + elsewhere + "/my notes/new'":      true,
		"curl -sS --noproxy '*' " + web.URL:              true,
		"echo 'connect: Network is unreachable'; exit 1": true,
		"cat missing.txt":                                false,
		"cat /tmp/no-such-file-anywhere":                 false,
		"cat " + checkout + "/missing.txt":               false,
		"./script":                                       false,
		"no-such-program":                                false,
		"git show nonexistent":                           false,
		"curl -sS --noproxy '*' 127.0.0.1:1":             false,
		"echo 'FAIL: want permission denied'; exit 1":    false,
		"echo 'warning: unreachable code'; exit 1":       false,
		"echo 'handles a read-only file system: passed'": false,
	} {
		output := r.use(machine.RunTool, args{"command": command}).Output
		assert.Equal(t, blamed, strings.Contains(output, "outside_sandbox"), "%s\n%s", command, output)
	}
	r.confined = true
	assert.Regexp(t, `sandbox was in.*cannot leave it`, r.refuses("touch "+checkout+"/new"))
}

func TestACommandThatLeavesATemporaryFileIsToldWhoseFolderThatIs(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "")
	r := newRig(t, sandboxOn(t, checkout))
	for _, command := range []string{`cp -p a.txt "$TMPDIR"`, `cp a.txt "$(mktemp -d)"`} {
		assert.Equal(t, ownTemp, r.run(command), command)
	}
	assert.Contains(t, r.ok(machine.WriteFileTool, args{"path": r.run("echo $TMPDIR") + "/report", "content": "x"}),
		ownTemp)
	assert.Equal(t, "one", r.run(`f=$(mktemp); cp a.txt "$f"; cat "$f"; rm "$f"`))
	if runtime.GOOS == "linux" {
		for _, dir := range []string{"/tmp", "/var/tmp", "/dev/shm"} {
			assert.Equal(t, dir+"/a.txt\n\n"+ownTemp, r.run(fmt.Sprintf("cp a.txt %s; ls %[1]s/a.txt", dir)))
		}
	}
}

func TestACommandRunsOrIsRefusedWithTheLimit(t *testing.T) {
	t.Parallel()
	for _, policy := range []config.Machine{{Mode: config.Open}, sandboxOn(t)} {
		r := newRig(t, policy)
		longest := "echo ran #" + strings.Repeat("x", machine.MaxCommand-10)
		assert.Equal(t, "ran", r.ok(machine.RunTool, args{"command": longest, "background": true}))
		for _, command := range []string{
			longest + "x", strings.Repeat("x", 1<<20), strings.Repeat("語", machine.MaxCommand/2),
		} {
			assert.Contains(t, r.refuses(command), "the limit is 128000; put it in a file")
		}
		assert.Contains(t, r.refuses("echo \x00"), "NUL byte")
	}
}
