package endpointagent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"superagent/endpointagent/internal/limit"
	"superagent/endpointagent/internal/worktree"
	"superagent/internal/machine"
	"superagent/internal/machine/control"
)

const (
	pollEvery = 500 * time.Millisecond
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
	// Coder is set if it is a coding agent.
	Coder bool `json:"coder,omitempty"`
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
	// Cache and Git are where it writes in the sandbox, besides the task's folders.
	Cache string                `json:"cache,omitempty"`
	Git   []worktree.Quarantine `json:"git,omitempty"`
	// Measured is what its limits are held against.
	Measured limit.Job `json:"measured,omitzero"`
}

// job returns what was saved of a call's job, and whether that has yet to finish.
func (e *entry) job() (j job, running bool) {
	saved, _ := os.ReadFile(e.path(jobFile))
	err := json.Unmarshal(saved, &j)
	return j, err == nil && e.isJob()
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
	if c.Coder {
		var err error
		if c.client, err = a.openDesk(e, c); err != nil {
			fail(err)
			return
		}
		go g.relayRequests()
	}
	c.Measured = c.measured(e)
	saved, _ := json.Marshal(c.job)
	if err := os.WriteFile(e.path(jobFile), saved, 0o600); err != nil {
		fail(err)
		return
	}
	process, exited, err := spawn(e, c, a.jobLimits().Wrap(scopes(), e.id))
	if err != nil {
		fail(err)
		return
	}
	go func() {
		end := a.watch(e, c.job, process.Process.Pid, exited)
		release()
		go process.Wait() //nolint:errcheck // the status file has told how it ended
		a.finish(e, a.jobResult(e, c.job, end, g))
	}()
}

// measured says where a command that is about to start will write.
func (c command) measured(e *entry) limit.Job {
	// A file's time comes from a clock that lags a little.
	j := limit.Job{Began: time.Now().Add(-10 * time.Millisecond), Folders: []string{c.dir}}
	if c.sandbox != nil {
		j.Folders = slices.DeleteFunc(c.sandbox.Writable(), func(dir string) bool { return dir == c.Cache })
		j.Shared, j.InMemory = c.Cache, c.sandbox.InMemory()
	}
	j.Folders = append(j.Folders, e.dir)
	for _, q := range c.Git { // to which its objects move
		j.Folders = append(j.Folders, filepath.Join(q.Repo.GitDir, "objects"))
	}
	return j
}

// adoptJobs looks after what an earlier worker left running. Each job's time starts again.
func (a *Agent) adoptJobs() {
	for _, e := range a.journal.unfinishedJobs() {
		if s := e.status(); !s.alive && s.pid == 0 { // it never began, or a reboot lost the word that it had
			a.finish(e, unknownOutcome)
			continue
		}
		j, _ := e.job()
		j.Limit = cmp.Or(j.Limit, machine.MaxTimeout)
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
		if j.Coder {
			go g.relayRequests()
		}
		go func() {
			end := a.watch(e, j, 0, nil)
			n.close()
			release()
			a.finish(e, a.jobResult(e, j, end, g))
		}()
	}
}

func (a *Agent) jobResult(e *entry, j job, end ending, g *gate) machine.Update {
	answer := a.coderAnswer(e)
	output := answer + a.output(e, int64(machine.MaxOutput-maxNotes-len(answer)), false)
	network := g.close(end.exit != "0" && end.stopped != stoppedOnRequest)
	output += network
	if end.unsynced != "" {
		output += "\n[" + clip(end.unsynced, 1000) + "]"
	}
	switch {
	case end.met.Limit != "":
		return ended(end.stopped,
			fmt.Sprintf("%s\n[It met this machine's limit of %s. %s]", output, end.met.Limit, end.met.Advice))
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
	case network == "" && !j.Coder: // for which no more can be asked
		output += j.Walls.hint(output, end.exit != "0")
	}
	return machine.Update{State: machine.Done, Outcome: "exit " + end.exit, Output: output, Failed: end.exit != "0"}
}
