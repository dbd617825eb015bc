package endpointagent

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"superagent/internal/machine"
)

const (
	// keeper leads a job's session. It records the exit code even if the worker has gone, and
	// closes descriptor 5 to say so. Then it waits for a worker to end the session, whose id no
	// stranger can have while the keeper holds the lock on $0, the status file.
	keeper = `trap : TERM; echo $$ >&3; "$@" 3>&- 5>&- </dev/null; echo $? >&3; exec 4>&- 5>&- >/dev/null 2>&1
read -r _; while [ -e "$0" ]; do sleep 1 3>&-; done; kill -KILL 0`
	pollEvery = 500 * time.Millisecond
	maxSpool  = 2 << 30
)

// command is a process to start.
type command struct {
	argv, env []string
	dir       string
	// sandbox, if set, goes before argv.
	sandbox []string
	// marker, if set, is descriptor 4.
	marker *os.File
}

// launch starts a job in the slot that its caller took.
func (a *Agent) launch(e *entry, c command) {
	process, exited, err := spawn(e, c)
	if err != nil {
		<-a.slots
		a.finish(e, ended("failed", "It could not start: "+err.Error()))
		return
	}
	go func() {
		a.finish(e, a.watch(e, process.Process.Pid, exited))
		<-a.slots
		_ = process.Wait() // the status file has told how it ended
	}()
}

func (a *Agent) adoptJobs() {
	for _, e := range a.journal.unfinishedJobs() {
		select {
		case a.slots <- struct{}{}:
			go func() {
				a.finish(e, a.watch(e, 0, nil))
				<-a.slots
			}()
		default: // the limit has been lowered
			go func() { a.finish(e, a.watch(e, 0, nil)) }()
		}
	}
}

// spawn starts a keeper. The channel closes when its command has ended.
func spawn(e *entry, c command) (*exec.Cmd, <-chan struct{}, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	output, err := os.OpenFile(e.path(outputFile), flags, 0o600)
	if err != nil {
		return nil, nil, err
	}
	defer output.Close()
	status, err := os.OpenFile(e.path(statusFile), flags, 0o600)
	if err != nil {
		return nil, nil, err
	}
	defer status.Close()
	if err := syscall.Flock(int(status.Fd()), syscall.LOCK_EX); err != nil {
		return nil, nil, err
	}
	if c.sandbox != nil {
		_ = os.WriteFile(e.path(sandboxedFile), nil, 0o600) // only for the offer in its result
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer theirs.Close()
	exited := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, ours)
		_ = ours.Close()
		close(exited)
	}()
	cmd := exec.Command("/bin/sh", slices.Concat([]string{"-c", keeper, status.Name()}, c.sandbox, c.argv)...) //nolint:noctx // it must outlive us
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = c.dir, c.env, output, output, []*os.File{status, c.marker, theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := cmd.StdinPipe(); err != nil { // on which the keeper waits while this worker lives
		return nil, nil, err
	}
	return cmd, exited, cmd.Start()
}

// status is what a job's keeper has recorded.
type status struct {
	alive bool
	pid   int
	exit  string
}

func (e *entry) status() (s status) {
	if f, err := os.Open(e.path(statusFile)); err == nil {
		s.alive = syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil
		_ = f.Close()
	}
	text, _ := os.ReadFile(e.path(statusFile))
	pid, exit, _ := strings.Cut(string(text), "\n")
	s.pid, _ = strconv.Atoi(pid)
	s.exit = strings.TrimSpace(exit)
	return s
}

// watch returns a job's result once it has ended, or been ended, with all that it started.
// A job that this worker did not start comes with no session or channel, and is only polled.
func (a *Agent) watch(e *entry, session int, exited <-chan struct{}) machine.Update {
	stopped := ""
	for tick := time.Tick(pollEvery); ; {
		s := e.status()
		if s.alive && s.pid > 1 {
			session = s.pid
		}
		if info, err := os.Stat(e.path(outputFile)); err == nil && info.Size() > maxSpool {
			stopped = fmt.Sprintf("stopped at the limit of %d GB of output", maxSpool>>30)
		}
		if s.exit != "" || !s.alive || stopped != "" && s.pid > 1 {
			endSession(session)
			return a.jobResult(e, s.exit, stopped)
		}
		select {
		case <-exited:
			exited = nil
		case <-tick:
		case <-e.stopping:
			stopped = "stopped"
		}
	}
}

func (a *Agent) jobResult(e *entry, exit, stopped string) machine.Update {
	output := a.output(e, machine.MaxOutput-int64(len(offer)), false)
	switch {
	case stopped != "":
		return ended(stopped, output)
	case exit == "":
		return ended("interrupted: it was killed, or the machine restarted", output)
	case exit != "0" && exists(e.path(sandboxedFile)) && denial.MatchString(output[max(0, len(output)-liveOutput):]):
		output += offer
	}
	return machine.Update{State: machine.Done, Outcome: "exit " + exit, Output: output, Failed: exit != "0"}
}
