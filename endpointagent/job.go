package endpointagent

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"superagent/internal/machine"
	"superagent/internal/machine/control"
)

const (
	pollEvery = 500 * time.Millisecond
	maxSpool  = 2 << 30
	// maxNotes is the room that a result keeps for what the machine adds to a command's output.
	maxNotes = 16 << 10
)

// job is what a worker needs to look after a running command. It is saved for the worker's successor.
type job struct {
	control.Origin
	// What describes it to the owner.
	What       string        `json:"what"`
	Limit      time.Duration `json:"limit"`
	Background bool          `json:"background,omitempty"`
	// Port is that of its proxy, if it is in the sandbox.
	Port int `json:"port,omitempty"`
	// Taken is that of its localhost.
	Taken []int `json:"taken,omitempty"`
	// Setup is the marker of the repository's setup, if the job runs that first.
	Setup string `json:"setup,omitempty"`
	// Walls are set if it is in the sandbox.
	Walls *walls `json:"walls,omitempty"`
	// Trusted is set if its downloads get the owner's credentials, and the owner is asked about other hosts.
	Trusted bool `json:"trusted,omitempty"`
	// Keys name the secrets that its proxy adds to requests.
	Keys []string `json:"keys,omitempty"`
}

func (j job) settingUp() bool { return j.Setup != "" && !(setup{marker: j.Setup}).done() }

// setupLimit is the time that a setup has, apart from the command's: whoever set a short limit did not know of it.
func (j job) setupLimit() time.Duration { return max(j.Limit, machine.DefaultTimeout) }

// slotsFor keeps servers apart, or they could take every slot from the commands that are to use them.
func (a *Agent) slotsFor(j job) chan struct{} {
	if j.Background {
		return a.servers
	}
	return a.slots
}

// launch starts a job in the slot that its caller took.
func (a *Agent) launch(e *entry, c command) {
	g, release := a.newGate(e, c.job), func() { <-a.slotsFor(c.job) }
	fail := func(err error) {
		release()
		a.finish(e, ended("failed", "It could not start: "+err.Error()+g.close(false)))
	}
	if c.sandbox == nil && len(c.Keys) > 0 {
		fail(errKeyOutside)
		return
	}
	if c.sandbox != nil {
		n, err := a.connect(g, 0)
		release = func() { n.close(); <-a.slotsFor(c.job) }
		if err != nil {
			fail(err)
			return
		}
		c.Port, c.Taken, c.env, c.sandbox.Loopback = n.port, n.loopback.Taken, n.variables(c.env), n.loopback
	}
	saved, _ := json.Marshal(c.job)
	if err := os.WriteFile(e.path(jobFile), saved, 0o600); err != nil {
		fail(err)
		return
	}
	process, exited, err := spawn(e, c)
	if err != nil {
		fail(err)
		return
	}
	go func() {
		end := watch(e, c.job, process.Process.Pid, exited)
		release()
		go process.Wait() //nolint:errcheck // the status file has told how it ended
		a.finish(e, a.jobResult(e, c.job, end, g))
	}()
}

// adoptJobs looks after what an earlier worker left running. Each job's time starts again.
func (a *Agent) adoptJobs() {
	for _, e := range a.journal.unfinishedJobs() {
		j := job{Limit: machine.MaxTimeout}
		saved, _ := os.ReadFile(e.path(jobFile))
		_ = json.Unmarshal(saved, &j)
		g, release := a.newGate(e, j), func() {}
		select {
		case a.slotsFor(j) <- struct{}{}:
			release = func() { <-a.slotsFor(j) }
		default: // the limit has been lowered
		}
		n := network{close: func() {}}
		if s := e.status(); j.Port != 0 && s.alive && s.exit == "" {
			var err error
			if n, err = a.connect(g, s.pid); err != nil {
				a.options.Log.Warn("a running job has lost its network", "call", e.id, "error", err)
			}
		}
		go func() {
			end := watch(e, j, 0, nil)
			n.close()
			release()
			a.finish(e, a.jobResult(e, j, end, g))
		}()
	}
}

// ending is how a job ended: with an exit code, or stopped in one of these ways, or neither.
type ending struct{ exit, stopped string }

const (
	stoppedOnRequest = "stopped"
	stoppedByTime    = "timed out"
)

// watch returns once a job has ended, or been ended, with all that it started.
// A job that this worker did not start comes with no session or channel, and is only polled.
func watch(e *entry, j job, session int, exited <-chan struct{}) ending {
	stopped, begun := "", false
	for tick, timeUp := time.Tick(pollEvery), time.After(j.setupLimit()); ; {
		if !begun && !j.settingUp() {
			begun, timeUp = true, time.After(j.Limit)
		}
		s := e.status()
		if s.alive && s.pid > 1 {
			session = s.pid
		}
		if info, err := os.Stat(e.path(outputFile)); err == nil && info.Size() > maxSpool {
			stopped = fmt.Sprintf("stopped at the limit of %d GB of output", maxSpool>>30)
		}
		if s.exit != "" || !s.alive || stopped != "" && s.pid > 1 {
			endSession(session)
			return ending{s.exit, stopped}
		}
		select {
		case <-exited:
			exited = nil
		case <-tick:
		case <-timeUp:
			stopped = stoppedByTime
		case <-e.stopping:
			stopped = stoppedOnRequest
		}
	}
}

func (a *Agent) jobResult(e *entry, j job, end ending, g *gate) machine.Update {
	output := a.output(e, machine.MaxOutput-maxNotes, false)
	network := g.close(end.exit != "0" && end.stopped != stoppedOnRequest)
	output += network
	switch {
	case end.stopped == stoppedByTime && j.settingUp():
		return ended(end.stopped,
			fmt.Sprintf("%s\n[The repository's setup was stopped after %d seconds, and this command never began. "+
				"If the setup needs longer, raise timeout_seconds above that.]", output, int(j.setupLimit().Seconds())))
	case end.stopped == stoppedByTime:
		return ended(end.stopped, fmt.Sprintf("%s\n[It was stopped after %d seconds. If it needs longer, "+
			"raise timeout_seconds. A server needs background.]",
			output, int(j.Limit.Seconds())))
	case end.stopped != "":
		return ended(end.stopped, output)
	case end.exit == "":
		return ended("interrupted: it was killed, or the machine restarted", output)
	case network == "":
		output += j.Walls.hint(output, end.exit != "0")
	}
	return machine.Update{State: machine.Done, Outcome: "exit " + end.exit, Output: output, Failed: end.exit != "0"}
}
