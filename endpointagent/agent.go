// Package endpointagent is the machine worker. It runs tasks' commands and file
// tools on one computer, within a policy that only that computer's owner sets.
//
// It keeps a journal of calls on disk. A job is a process of its own
// that writes there, so it outlives the worker, and a new worker picks it up.
package endpointagent

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"superagent/internal/config"
	"superagent/internal/machine"
)

// Options describe a machine.
type Options struct {
	Name, Owner string
	// DataDir holds the journal, and the record of each task's folders.
	DataDir string
	Policy  config.Machine
	// Hidden are paths that no task may see, besides DataDir.
	Hidden []string
	Link   machine.Link
	Log    *slog.Logger
	// GitToken, if set, gives a token for a repository's https address, or nothing to leave git to its own credentials.
	GitToken func(ctx context.Context, url string) (string, error)
}

// Agent carries out the calls of one machine.
type Agent struct {
	options Options
	folders folders
	journal *journal
	// slots holds a token for each running job.
	slots chan struct{}
	// locks are taken by task id, and then by repository.
	locks locks
}

// New checks the policy, and picks up the jobs that an earlier worker left running.
func New(o Options) (*Agent, error) {
	o.Log = cmp.Or(o.Log, slog.Default())
	a := &Agent{options: o, slots: make(chan struct{}, o.Policy.MaxJobs)}
	var err error
	if a.journal, err = openJournal(filepath.Join(o.DataDir, "calls")); err != nil {
		return nil, fmt.Errorf("machine %s: %w", o.Name, err)
	}
	if a.folders, err = newFolders(o.Policy, append(o.Hidden, o.DataDir)); err != nil {
		return nil, fmt.Errorf("machine %s: %w", o.Name, err)
	}
	if err := os.MkdirAll(a.tasksDir(), 0o700); err != nil {
		return nil, fmt.Errorf("machine %s: %w", o.Name, err)
	}
	a.adoptJobs()
	return a, nil
}

// Worker returns a Temporal worker for the machine's queue.
func (a *Agent) Worker(c client.Client) worker.Worker {
	w := worker.New(c, machine.Queue(a.options.Name), worker.Options{
		DisableWorkflowWorker: true, MaxHeartbeatThrottleInterval: machine.HeartbeatTimeout / 2,
	})
	w.RegisterActivityWithOptions(a.start, activity.RegisterOptions{Name: machine.StartActivity})
	w.RegisterActivityWithOptions(a.wait, activity.RegisterOptions{Name: machine.WaitActivity})
	w.RegisterActivityWithOptions(a.stop, activity.RegisterOptions{Name: machine.StopActivity})
	return w
}

// Describe says in a line where the machine works, and how freely.
func (a *Agent) Describe() string {
	manner := "asks before each command"
	if a.options.Policy.Mode == config.Open {
		manner = "runs commands without asking"
	}
	places := a.folders.roots
	if len(places) == 0 {
		places = []string{a.folders.workspace}
	}
	return fmt.Sprintf("%s, in %s; %s", a.options.Name, strings.Join(places, ", "), manner)
}

func olderThan(path string, age time.Duration) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) > age
}
