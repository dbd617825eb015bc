package endpointagent

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"superagent/internal/machine"
)

const (
	// keeper leads a job's process group. It records the exit code even if the worker
	// has gone, holds the lock that says it is alive, and takes stragglers with it.
	keeper = `trap : TERM; echo $$ >&3; "$@" 3>&-; echo $? >&3; kill -KILL 0`
	// stopGrace is how long a job has to clean up between SIGTERM and SIGKILL.
	stopGrace = time.Second
	pollEvery = 500 * time.Millisecond
	maxSpool  = 2 << 30
)

// command is a process to start.
type command struct {
	argv, env []string
	dir       string
	// marker, if set, is descriptor 4.
	marker *os.File
}

// launch starts a job in the slot that its caller took.
func (a *Agent) launch(e *entry, c command) {
	process, err := spawn(e, c)
	if err != nil {
		<-a.slots
		e.finish(ended("failed", "It could not start: "+err.Error()))
		return
	}
	exited := make(chan struct{})
	go func() {
		_ = process.Wait() // the status file tells how it ended
		close(exited)
	}()
	go func() {
		e.finish(watch(e, exited))
		<-a.slots
	}()
}

func (a *Agent) adoptJobs() {
	for _, e := range a.journal.unfinishedJobs() {
		select {
		case a.slots <- struct{}{}:
			go func() {
				e.finish(watch(e, nil))
				<-a.slots
			}()
		default: // the limit has been lowered
			go func() { e.finish(watch(e, nil)) }()
		}
	}
}

func spawn(e *entry, c command) (*exec.Cmd, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	output, err := os.OpenFile(e.path(outputFile), flags, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	status, err := os.OpenFile(e.path(statusFile), flags, 0o600)
	if err != nil {
		return nil, err
	}
	defer status.Close()
	if err := syscall.Flock(int(status.Fd()), syscall.LOCK_EX); err != nil {
		return nil, err
	}
	cmd := exec.Command("/bin/sh", append([]string{"-c", keeper, "job"}, c.argv...)...) //nolint:noctx // it must outlive us
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = c.dir, c.env, output, output, []*os.File{status, c.marker}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, cmd.Start()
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

// watch returns a job's result, and ends the job if asked to. A job that this
// worker did not start has no exited channel, and is only polled.
func watch(e *entry, exited <-chan struct{}) machine.Update {
	var (
		stopped string
		since   time.Time
		termed  bool
	)
	for tick := time.Tick(pollEvery); ; {
		s := e.status()
		if s.exit != "" || !s.alive {
			return jobResult(e, s.exit, stopped)
		}
		if info, err := os.Stat(e.path(outputFile)); err == nil && info.Size() > maxSpool && stopped == "" {
			stopped, since = fmt.Sprintf("stopped at the limit of %d GB of output", maxSpool>>30), time.Now()
		}
		// While the lock is held the id is still the keeper's, so no stranger gets these.
		switch {
		case stopped == "" || s.pid <= 1:
		case !termed:
			termed = syscall.Kill(-s.pid, syscall.SIGTERM) == nil
			tick = time.Tick(stopGrace / 20)
		case time.Since(since) > stopGrace:
			_ = syscall.Kill(-s.pid, syscall.SIGKILL)
		}
		select {
		case <-exited:
			exited = nil
		case <-tick:
		case <-e.stopping:
			if stopped == "" {
				stopped, since = "stopped", time.Now()
			}
		}
	}
}

func jobResult(e *entry, exit, stopped string) machine.Update {
	switch {
	case stopped != "":
		return ended(stopped, e.output())
	case exit == "":
		return ended("interrupted: it was killed, or the machine restarted", e.output())
	}
	return machine.Update{State: machine.Done, Outcome: "exit " + exit, Output: e.output(), Failed: exit != "0"}
}
