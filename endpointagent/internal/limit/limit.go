// Package limit keeps a job from taking the computer down. Wrap has the kernel do what it can, and Watch
// measures, since no rlimit counts a whole job: that on memory breaks Go, Java and Node, which reserve far
// more than they use, and that on processes counts all of a user's, and does not bind root.
package limit

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// every is how often a job is measured.
const every = 500 * time.Millisecond

// Limits are those of one job. Processes counts threads too.
type Limits struct{ MemoryMB, Processes, DiskMB, MinFreeMB int }

// Job is what there is to measure, besides processes.
type Job struct {
	Began time.Time `json:"began"`
	// Folders are where it writes. Shared is one more, in which other jobs write too.
	Folders []string `json:"folders,omitempty"`
	Shared  string   `json:"shared,omitempty"`
	// InMemory are the folders, as it sees them, whose files take memory.
	InMemory []string `json:"in_memory,omitempty"`
}

// Met says which limit a job met. The zero Met is none.
type Met struct {
	// Limit is a few words, and Advice is for the task.
	Limit, Advice string
}

func advice(what, setting string) string {
	return what + ", or ask the machine's owner to raise " + setting + "."
}

func (l Limits) memory() Met {
	return Met{fmt.Sprintf("%d MB of memory", l.MemoryMB),
		advice("Files in /tmp count as memory, and those in $TMPDIR do not. Run less at once", "limits.memory_mb")}
}

func (l Limits) processes() Met {
	return Met{fmt.Sprintf("%d processes and threads", l.Processes), advice("Run less at once", "limits.processes")}
}

func (l Limits) disk() Met {
	return Met{fmt.Sprintf("%d MB of disk", l.DiskMB),
		advice("What it wrote is still there: delete what you do not need, and write less", "limits.disk_mb")}
}

func (l Limits) floor() Met {
	return Met{fmt.Sprintf("%d MB left free on the disk", l.MinFreeMB),
		"The disk is nearly full, and the machine's owner must make room."}
}

// Watch measures the job whose session has a leader, until it meets a limit or ctx ends.
func (l Limits) Watch(ctx context.Context, leader int, j Job) <-chan Met {
	met, disk := make(chan Met, 2), newDisk(j)
	// Each has its own pace, since a look through the folders can take long.
	for _, measure := range []func() Met{
		func() Met { return cmp.Or(l.checkProcesses(leader, j), l.checkFloor(disk.folders)) },
		func() Met { return l.checkGrowth(ctx, leader, disk) },
	} {
		go func() {
			for tick := time.Tick(every); ; {
				select {
				case <-tick:
				case <-ctx.Done():
					return
				}
				if m := measure(); m != (Met{}) {
					met <- m
					return
				}
			}
		}()
	}
	return met
}

var fileTooLarge = regexp.MustCompile(`(?i)file size limit exceeded|file too large|\bEFBIG\b|\bSIGXFSZ\b`)

// Blame returns the limit at which the kernel stopped a part of a job that has failed, if it did.
// The leader must not have been ended yet.
func (l Limits) Blame(ctx context.Context, leader int, j Job, exit, lastOutput string) Met {
	if exit == strconv.Itoa(128+int(syscall.SIGXFSZ)) {
		return l.disk()
	}
	if fileTooLarge.MatchString(lastOutput) { // which has other causes too
		full := func(dir string) bool { return Size(ctx, dir, j.Began)>>20 >= int64(l.DiskMB) }
		if slices.ContainsFunc(j.Folders, full) || full(j.Shared) {
			return l.disk()
		}
	}
	return l.checkScope(scopeOf(leader))
}
