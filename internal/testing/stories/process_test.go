package stories

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"superagent/internal/testing/testkit"
)

// process is a real binary, running.
type process struct {
	cmd    *exec.Cmd
	mu     sync.Mutex
	output bytes.Buffer
	// twin is the other replica, which dies with it.
	twin *process
}

func (p *process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(b)
}

func (p *process) printed() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.twin != nil {
		return p.output.String() + p.twin.printed()
	}
	return p.output.String()
}

// kill is kill -9.
func (p *process) kill() {
	if p.twin != nil {
		defer p.twin.kill()
	}
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

// peakMemory is the most that the process has had resident, in MB.
func (p *process) peakMemory(t testing.TB) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	if err != nil {
		testkit.Missing(t, "this system has no /proc")
	}
	kb, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(t, err)
	return kb >> 10
}

func (tm *team) spawn(arguments ...string) *process {
	return tm.launch(program(tm, "superagent"), append(os.Environ(), "TEMPORAL_ADDRESS="+spareAddr(tm)), arguments...)
}

// ownTemporal has the real binary run its embedded Temporal server.
var ownTemporal = settings{"temporal.address": "", "temporal.port": 0, "temporal.ui_port": 0}

// serve starts the real server.
func (tm *team) serve(arguments ...string) *process {
	if onCluster {
		return tm.serveReplicas(arguments)
	}
	p, url := tm.serveFrom(tm.file(), arguments)
	tm.reach(url)
	return p
}

func (tm *team) serveFrom(file string, arguments []string) (p *process, url string) {
	p = tm.spawn(append([]string{"serve", "--config", file}, arguments...)...)
	ready := func() bool { return strings.Contains(p.printed(), "Talk to it") }
	defer func() {
		if !ready() { // it then prints where it is stuck
			_ = p.cmd.Process.Signal(syscall.SIGQUIT)
			tm.Log("the server ended with", p.cmd.Wait())
		}
	}()
	tm.await("the server to be ready", ready)
	return p, regexp.MustCompile(`(http://\S+)/api/v1`).FindStringSubmatch(p.printed())[1]
}

// command runs a real binary to its end.
func (tm *team) command(input, name string, arguments ...string) (string, error) {
	path := program(tm, name) // whose building is no part of the wait
	ctx, cancel := context.WithTimeout(tm.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, arguments...)
	cmd.Dir, cmd.Stdin = tm.dir, strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// isZombie spots a dead process that nobody has reaped, as happens in containers.
func isZombie(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return bytes.Contains(stat, []byte(") Z "))
}
