package limit

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// spareProcesses is the room that the rlimit leaves for the owner's other programs to grow into.
const spareProcesses = 2048

// lowly runs a command with files of up to $1 blocks, and the user's processes held to $2. It dumps no core,
// yields the processor, and is the first to go when memory runs out. Linux shares the processor between
// sessions before it looks at nice, hence autogroup: at 5, a whole job weighs a third of any other session.
// dash has -p for -u. A step fails if a stricter limit stands.
const lowly = `{ ulimit -c 0; ulimit -f "$1"; ulimit -u "$2" || ulimit -p "$2"
echo 1000 >/proc/self/oom_score_adj; echo 5 >/proc/self/autogroup; } 2>/dev/null; shift 2; exec nice -n 10 "$@"`

// Wrap returns the words to put before a job's leader, which keeps its process id and descriptors.
// It must be started in a session of its own.
func (l Limits) Wrap(scopes Scopes, name string) []string {
	return append(scopes.wrap(l, name), "/bin/sh", "-c", lowly, "limits",
		strconv.Itoa(l.DiskMB<<20/512), strconv.Itoa(countProcesses()+l.Processes+spareProcesses))
}

// Scopes is how the user's systemd is asked for a cgroup. It is empty if they have none.
type Scopes []string

// scopePrefix starts the name of every job's cgroup.
const scopePrefix = "superagent-"

// FindScopes tries to run a command in a cgroup, given the user's XDG_RUNTIME_DIR and PATH.
func FindScopes(runtimeDir, path string) Scopes {
	if runtimeDir == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	base := Scopes{
		"/usr/bin/env", "XDG_RUNTIME_DIR=" + runtimeDir, "systemd-run", "--user", "--scope", "--quiet", "--collect",
	}
	// Newer versions would expand a command's variables, and older ones do not know the option.
	for i, s := range []Scopes{slices.Concat(base, Scopes{"--expand-environment=no"}), base} {
		trial := s.wrap(Limits{MemoryMB: 64, Processes: 16}, fmt.Sprintf("trial-%d-%d", os.Getpid(), i))
		cmd := exec.CommandContext(ctx, trial[0], append(trial[1:], "echo", "${PATH}")...)
		cmd.Env = []string{"PATH=" + path}
		if out, err := cmd.Output(); err == nil && string(out) == "${PATH}\n" {
			return s
		}
	}
	return nil
}

func (s Scopes) wrap(l Limits, name string) []string {
	if len(s) == 0 {
		return nil
	}
	return slices.Concat(s, []string{
		"--unit=" + scopePrefix + name, fmt.Sprintf("--property=MemoryMax=%dM", l.MemoryMB),
		"--property=MemorySwapMax=0", fmt.Sprintf("--property=TasksMax=%d", l.Processes), "--property=CPUWeight=10",
		"--", "/usr/bin/env", "-u", "XDG_RUNTIME_DIR", "-u", "INVOCATION_ID",
	})
}

// scopeOf returns the folder of the cgroup that Wrap gave a process, or nothing.
func scopeOf(pid int) string {
	table, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", pid))
	return scopeIn(string(table))
}

func scopeIn(table string) string {
	for line := range strings.Lines(table) {
		path, unified := strings.CutPrefix(strings.TrimSpace(line), "0::")
		if unified && strings.HasPrefix(filepath.Base(path), scopePrefix) && strings.HasSuffix(path, ".scope") {
			return filepath.Join("/sys/fs/cgroup", path)
		}
	}
	return ""
}

var (
	killedForMemory = regexp.MustCompile(`(?m)^oom_kill [1-9]`)
	refusedAProcess = regexp.MustCompile(`(?m)^max [1-9]`)
)

// checkScope reads what a job's cgroup has had to stop.
func (l Limits) checkScope(dir string) Met {
	happened := func(file string, event *regexp.Regexp) bool {
		events, _ := os.ReadFile(filepath.Join(dir, file))
		return event.Match(events)
	}
	switch {
	case dir == "":
	case happened("memory.events", killedForMemory):
		return l.memory()
	case happened("pids.events", refusedAProcess):
		return l.processes()
	}
	return Met{}
}
