package limit

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// SystemMemoryMB is how much memory the computer has.
func SystemMemoryMB() int {
	size, _ := unix.SysctlUint64("hw.memsize")
	return int(size >> 20)
}

func countProcesses() int {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	return len(all)
}

// readProcesses asks ps, since only libproc knows a process's memory. It counts no threads.
func readProcesses() (all []process) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	out, _ := exec.CommandContext(ctx, "/bin/ps", "-ax", "-o", "pid=", "-o", "ppid=", "-o", "rss=").Output()
	for line := range strings.Lines(string(out)) {
		p := process{threads: 1}
		if _, err := fmt.Sscan(line, &p.pid, &p.parent, &p.resident); err == nil {
			p.resident <<= 10
			p.session, _ = unix.Getsid(p.pid)
			all = append(all, p)
		}
	}
	return all
}

func (p process) share() int64 { return p.resident }

func (process) written() (n int64, known bool) { return 0, false }

// inMemory has nothing to find: a sandbox's /tmp is the host's.
func inMemory([]process, []string) int64 { return 0 }

func changeTime(st *syscall.Stat_t) int64 { return st.Ctimespec.Nano() }
