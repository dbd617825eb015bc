package sandbox

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
)

// LoopbackFD is the first of the descriptors on which a wrapped command must be given its Loopback's Files.
const LoopbackFD = 6

// enter goes before a program that is to run on the Loopback that it was given.
var enter = []string{
	"nsenter", "--preserve-credentials",
	fmt.Sprintf("--user=/proc/self/fd/%d", LoopbackFD), fmt.Sprintf("--net=/proc/self/fd/%d", LoopbackFD+1), "--",
}

// Loopback is a localhost that several commands share, so that one can reach a server that another
// started. The zero Loopback is the host's own.
//
// On Linux it is a network namespace with no route out. It lasts while anyone holds its Files, so it
// outlives a worker for as long as a job does, and needs no clearing up. macOS has only the host's
// localhost, so there it is that, less the ports that were in use already.
type Loopback struct {
	// Files are the user namespace that owns the network namespace, and then that one.
	Files []*os.File
	// Taken are the ports that were in use, on macOS.
	Taken []int
}

// NewLoopback makes a localhost on which nothing listens.
func NewLoopback(ctx context.Context) (Loopback, error) {
	if runtime.GOOS == "darwin" {
		table, err := exec.CommandContext(ctx, "/usr/sbin/netstat", "-an", "-p", "tcp").Output()
		return Loopback{Taken: listening(string(table))}, err
	}
	// bubblewrap makes it, since on Ubuntu no other program may.
	cmd := exec.CommandContext(ctx, "bwrap", "--unshare-user", "--unshare-net", "--ro-bind", "/", "/", "--",
		"/bin/sh", "-c", "echo $$; read -r _")
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	hold, holdErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(holdErr, outErr); err != nil {
		return Loopback{}, err
	}
	if err := cmd.Start(); err != nil {
		return Loopback{}, err
	}
	var pid int
	if _, err := fmt.Fscanln(bufio.NewReader(out), &pid); err != nil {
		err = cmp.Or(cmd.Wait(), err)
		return Loopback{}, explain(complaint.Bytes(), err)
	}
	loopback, err := open(pid, "ns/user", "ns/net")
	_ = hold.Close()
	_ = cmd.Wait() // read fails at the end of its input
	return loopback, err
}

// LoopbackOf returns the Loopback that a running process was given. The caller has kept
// its Taken, since the ports that are in use now include those of that process.
func LoopbackOf(pid int, taken []int) (l Loopback, err error) {
	if runtime.GOOS != "darwin" {
		l, err = open(pid, "fd/"+strconv.Itoa(LoopbackFD), "fd/"+strconv.Itoa(LoopbackFD+1))
	}
	l.Taken = taken
	return l, err
}

func open(pid int, names ...string) (l Loopback, err error) {
	for _, name := range names {
		file, err := os.Open(fmt.Sprintf("/proc/%d/%s", pid, name))
		if err != nil {
			l.Close()
			return Loopback{}, err
		}
		l.Files = append(l.Files, file)
	}
	return l, nil
}

// Private reports whether the host's own servers are out of reach because they are on another localhost.
func (l Loopback) Private() bool { return len(l.Files) > 0 }

// Close lets go of it.
func (l Loopback) Close() {
	for _, file := range l.Files {
		_ = file.Close()
	}
}

// command prepares a program that is given the Loopback's Files.
func (l Loopback) command(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.ExtraFiles = append(make([]*os.File, LoopbackFD-3), l.Files...)
	return cmd
}
