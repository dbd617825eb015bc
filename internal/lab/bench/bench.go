// Package bench measures the real server, as a process of its own, through its webhooks.
// docs/internals/benchmarks.md gives the methods.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"superagent/internal/config"
	"superagent/internal/lab"
)

// Options say what to measure, and at what size.
type Options struct {
	// Binary is the server's program, and Out the folder for results.
	Binary, Out string
	// Command is recorded with the results.
	Command string
	// Database is a PostgreSQL server's URL, or empty for SQLite.
	Database string
	// Settings override the bench's own.
	Settings lab.Settings
	// Models, if set, replace the script in the ablation, and as the Router under load.
	Models config.Models
	Seed   uint64
	// Parallel is the most servers that run side by side.
	Parallel int
	// Patience bounds each wait for the server.
	Patience time.Duration
	// Keep leaves each server's folder, with its log.
	Keep bool

	// The ablation's.
	Arms           []string
	Runs, Requests int
	Scale          float64
	// The load's.
	Rates  []int
	Window time.Duration
	// Samples is how many of each latency are taken.
	Samples int
	// Flood is how long webhooks pour in, and Idle how long Actions are counted at rest.
	Flood, Idle time.Duration
	// Running and Waiting count the tasks at scale.
	Running, Waiting int
}

// Defaults are the sizes at which the targets are stated.
func Defaults() Options {
	return Options{
		Out: "dist/bench", Seed: 1, Parallel: 8, Patience: 10 * time.Minute,
		Arms: []string{full, noPass, alone, delegating}, Runs: 5, Requests: mostRequests, Scale: 40,
		Rates: []int{1, 10, 40, 100, 400}, Window: time.Minute,
		Samples: 100, Flood: 15 * time.Second, Idle: time.Minute, Running: 200, Waiting: 5000,
	}
}

func (o Options) real() bool { return o.Models.Router.Ready() }

// scenario is one experiment. It fills in its run's result.
type scenario struct {
	name string
	play func(*run, context.Context) error
	// quiet ones time milliseconds, so nothing runs beside them. One that times nothing runs in the background.
	quiet, background bool
}

var scenarios = []scenario{
	{name: "actions", play: (*run).actions, background: true},
	{name: "ablation", play: (*run).ablation},
	{name: "load", play: (*run).load},
	{name: "idle", play: (*run).idle, quiet: true},
	{name: "latency", play: (*run).latency, quiet: true},
	{name: "webhooks", play: (*run).webhooks, quiet: true},
	{name: "held", play: (*run).held, quiet: true},
	{name: "tasks", play: (*run).tasks, quiet: true},
	{name: "jobs", play: (*run).jobs, quiet: true},
	{name: "restart", play: (*run).restart, quiet: true},
	{name: "scale", play: (*run).scale, quiet: true},
}

// Names lists the scenarios, in the order in which they run.
func Names() (names []string) {
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	return names
}

// run is one playing of a scenario.
type run struct {
	Options
	*Result
	*meter
}

// Run plays the named scenarios, or all. One that fails does not stop the rest.
func Run(ctx context.Context, o Options, names []string, progress io.Writer) ([]Result, error) {
	if err := o.check(names); err != nil {
		return nil, err
	}
	display := newDisplay(progress)
	defer display.close()
	var (
		mu         sync.Mutex
		results    []Result
		failures   []error
		background sync.WaitGroup
	)
	play := func(s scenario) {
		r := &run{Options: o, Result: newResult(s.name, o), meter: display.begin(s.name)}
		_ = os.Remove(r.file(o.Out)) // or a failed run would leave the last one's figures in the report
		err := s.play(r, ctx)
		r.Seconds = display.end(r.meter).Seconds()
		if err == nil {
			err = r.save(o.Out)
		}
		mu.Lock()
		defer mu.Unlock()
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
		} else {
			results = append(results, *r.Result)
		}
	}
	for _, s := range scenarios {
		switch {
		case ctx.Err() != nil || (len(names) > 0 && !slices.Contains(names, s.name)):
		case s.background:
			background.Go(func() { play(s) })
		case s.quiet:
			background.Wait()
			fallthrough
		default:
			play(s)
		}
	}
	background.Wait()
	return results, errors.Join(append(failures, writeReport(o.Out))...)
}

func (o Options) check(names []string) error {
	var problems []error
	unless := func(ok bool, format string, args ...any) {
		if !ok {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	for _, name := range names {
		unless(slices.Contains(Names(), name), "there is no scenario %q; there are %s",
			name, strings.Join(Names(), ", "))
	}
	for _, arm := range o.Arms {
		unless(slices.Contains(Defaults().Arms, arm), "there is no arm %q; there are %s",
			arm, strings.Join(Defaults().Arms, ", "))
	}
	_, err := os.Stat(o.Binary)
	unless(err == nil, "there is no server at %s; run make build, or give --binary", o.Binary)
	unless(o.Database == "" || strings.HasPrefix(o.Database, "postgres"), "--database must start with postgres://")
	unless(o.Requests >= 1 && o.Requests <= mostRequests, "--requests must be from 1 to %d", mostRequests)
	unless(min(o.Parallel, o.Runs, o.Samples, o.Running, o.Waiting) >= 1 && o.Scale >= 1,
		"each count, and --scale, must be at least 1")
	unless(len(o.Arms) > 0 && len(o.Rates) > 0 && slices.Min(o.Rates) >= 1,
		"--arms and --rates cannot be empty, and each rate must be at least 1")
	unless(min(o.Window, o.Flood, o.Idle, o.Patience) >= time.Second, "each duration must be at least 1s")
	if len(problems) > 0 {
		return errors.Join(problems...)
	}
	return os.MkdirAll(o.Out, 0o750)
}

// sideBySide calls fn with 0 to n-1, in order, at most Parallel at once. The first failure ends them all.
func (r *run) sideBySide(ctx context.Context, n int, fn func(context.Context, int) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var running sync.WaitGroup
	slots := make(chan struct{}, r.Parallel)
	for i := range n {
		slots <- struct{}{}
		if ctx.Err() != nil {
			break
		}
		running.Go(func() {
			if err := fn(ctx, i); err != nil {
				fail(err)
			}
			<-slots
		})
	}
	running.Wait()
	return context.Cause(ctx)
}

// pause waits, unless ctx ends first.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
