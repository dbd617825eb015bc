package workers

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"go.temporal.io/sdk/worker"

	"superagent/endpointagent"
	"superagent/internal/config"
	"superagent/internal/fleet"
	"superagent/internal/machine"
	"superagent/internal/machine/gateway"
	"superagent/internal/store"
	"superagent/internal/work"
)

const (
	renewEvery = 3 * time.Second
	// lapseAfter is how many looks in a row must find a lease unchanged. Counting looks
	// needs no common clock, and an outage of the store ends nobody's lease.
	lapseAfter = 7
)

var errNotLocal = errors.New("another replica is now the machine local")

// local is the machine inside the server. Its journal is what keeps a command from running
// twice, so of the processes that play the role only one runs it, and the others stand by.
type local struct {
	gateway.Link
	server *Server
	dir    string
	// lock settles it among the processes of one data folder, and a lease in the store among folders.
	lock    *flock.Flock
	journal string
	lease   string
	looks   int
	agent   *endpointagent.Agent
}

// LocalDir is the data folder of the machine local.
func LocalDir(c config.Server) string { return filepath.Join(c.DataDir, "machine") }

func (s *Server) startLocal() error {
	dir := LocalDir(s.cfg)
	l := &local{
		Link:   gateway.Link{Machine: machine.Local, Store: s.store, People: s.cfg.People},
		server: s, dir: dir, lock: flock.New(filepath.Join(dir, "daemon.lock")),
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	held, err := l.hold(s.ctx)
	if err != nil {
		return errors.Join(err, l.lock.Unlock())
	}
	s.Local = "local, standing by while another replica runs it"
	if held {
		s.Local = l.agent.Describe()
	}
	s.runUntilDrain(func(ctx context.Context) { l.run(ctx, held) })
	return nil
}

func (l *local) run(ctx context.Context, held bool) {
	s := l.server
	var stop func()
	for again := true; again; {
		switch {
		case held && stop == nil:
			stop = together(ctx, l.agent.Tend, s.keepWorker(func() worker.Worker { return l.agent.Worker(s.temporal) }))
		case !held && stop != nil:
			s.log.Warn(errNotLocal.Error())
			stop()
			stop = nil
		}
		again = wait(ctx, renewEvery)
		if again {
			if now, err := l.hold(ctx); err == nil {
				held = now
			} else if ctx.Err() == nil {
				s.log.Warn("cannot take or renew the machine local", "error", err)
			}
		}
	}
	if stop != nil {
		stop()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
		defer cancel()
		_ = s.store.Do(ctx, func(tx *store.Tx) { fleet.ReleaseLocal(tx, l.journal) }) // otherwise it lapses
	}
	_ = l.lock.Unlock()
}

// hold reports whether this process is the machine, and then has its agent ready.
func (l *local) hold(ctx context.Context) (held bool, err error) {
	held, err = l.lock.TryLock()
	if held && l.server.cfg.Database.URL != "" { // SQLite has only one folder
		held, err = l.renew(ctx)
	}
	if !held || err != nil || l.agent != nil {
		return held, err
	}
	s := l.server
	hidden, unseen := secrets(s.cfg)
	options := endpointagent.Options{
		Name: machine.Local, Owner: machine.Operator, Policy: s.cfg.LocalMachine, Log: s.log,
		DataDir: l.dir, Hidden: hidden, Unseen: unseen, Link: l, InServer: true,
	}
	if forges := s.intake.Forges(); len(forges) > 0 {
		options.GitToken = func(ctx context.Context, _, remote string) (string, error) {
			return forges.GitToken(ctx, remote)
		}
	}
	if l.agent, err = endpointagent.New(options); err != nil {
		return false, err
	}
	return true, l.agent.Hello(ctx)
}

func (l *local) renew(ctx context.Context) (held bool, err error) {
	if l.journal == "" {
		if l.journal, err = journalID(filepath.Join(l.dir, "id")); err != nil {
			return false, err
		}
	}
	var lapsed, lease string
	if l.looks >= lapseAfter {
		lapsed = l.lease
	}
	err = l.Store.Do(ctx, func(tx *store.Tx) { held, lease = fleet.HoldLocal(tx, l.journal, lapsed) })
	l.looks++
	if err != nil || lease != l.lease {
		l.lease, l.looks = lease, 0
	}
	return held, err
}

func journalID(file string) (string, error) {
	id, err := os.ReadFile(file)
	if len(id) > 0 || (err != nil && !errors.Is(err, fs.ErrNotExist)) {
		return string(id), err
	}
	made := store.NewID("")
	return made, os.WriteFile(file, []byte(made), 0o600)
}

// Confirm refuses a call to a process that has lost the lease and does not know yet.
func (l *local) Confirm(ctx context.Context, id string) (call machine.Call, err error) {
	err = l.Store.WriteFor(ctx, id, func(tx *store.Tx) error {
		if l.journal != "" && !fleet.HoldsLocal(tx, l.journal) {
			return errNotLocal
		}
		call, err = work.Confirm(tx, l.People, l.Machine, id)
		return err
	})
	return call, err
}
