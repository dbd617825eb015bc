package workers

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"go.temporal.io/sdk/worker"

	"superagent/activities"
	"superagent/internal/config"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/temporal/wire"
	"superagent/internal/watchdog"
	"superagent/workflows"
)

// RoleWatchdog is the role that can also run with nothing else: see Watch.
const RoleWatchdog = "watchdog"

// startWatchdog has any process say that it is alive, and one that plays the Watchdog keep watch.
func (s *Server) startWatchdog() {
	s.run(func(ctx context.Context) { watchdog.Attest(ctx, s.store, s.cfg.Watchdog.Interval, s.plays) })
	if s.plays(RoleWatchdog) {
		probe := s.newProbe()
		s.run(probe.Run)
		s.run(func(ctx context.Context) { s.keepWatch(ctx, probe) })
	}
}

// Watch runs the Watchdog alone until ctx ends. It starts even if the store
// or Temporal is down, since that is among the things that it must tell.
func Watch(ctx context.Context, cfg config.Server, log *slog.Logger) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &Server{cfg: cfg, log: log, ctx: ctx}
	defer s.Stop()
	release, err := store.Use(cfg.DataDir)
	if err != nil {
		return err
	}
	s.onStop(release)
	if err := s.dial(); err != nil {
		return err
	}
	probe := s.newProbe()
	s.run(probe.Run)
	opened := s.persist(ctx, "open the store", func() (err error) {
		s.store, err = store.OpenExisting(ctx, cfg.Database.URL, cfg.DataDir)
		return err
	})
	if opened {
		defer s.store.Close()
		s.run(func(ctx context.Context) {
			s.persist(ctx, "ask for the model's key", func() error { return s.holdModelKey(ctx) })
		})
		s.run(func(ctx context.Context) {
			s.keepClaim(ctx)
			cancel()
		})
		s.run(s.onceClaimed(newRelay(s.store, s.temporal, nil, log).run))
		s.keepWatch(ctx, probe)
	}
	s.background.Wait()
	select {
	case err = <-s.refused:
	default:
	}
	return err
}

func (s *Server) newProbe() *watchdog.Probe {
	return &watchdog.Probe{Settings: s.cfg.Watchdog, Temporal: s.temporal, Chat: s.homeChat(), Log: s.log}
}

// keepWatch runs the Watchdog's worker until ctx ends.
func (s *Server) keepWatch(ctx context.Context, probe *watchdog.Probe) {
	chat := s.homeChat()
	own := activities.Services{Senders: map[string]service.Sender{config.HomeChat: chat}}
	dog := &watchdog.Watchdog{
		Settings: s.cfg, Store: s.store, Temporal: s.temporal, Chat: chat, Log: s.log,
		SendPost: activities.New(s.cfg, s.store, own, s.log).SendPost,
	}
	probe.Attach(dog)
	s.run(s.keepWorker(func() worker.Worker { return s.watchdogWorker(dog) }))
	s.run(s.onceClaimed(dog.KeepLookout))
	for {
		select {
		case <-s.reclaimed: // a Temporal that has lost the claim has lost the Schedule too
			s.persist(ctx, "keep its Schedule", func() error { return dog.KeepSchedule(ctx) })
		case <-ctx.Done():
			return
		}
	}
}

func (s *Server) watchdogWorker(dog *watchdog.Watchdog) worker.Worker {
	w := worker.New(s.temporal, wire.WatchdogQueue, worker.Options{
		WorkerStopTimeout: drainTime, MaxHeartbeatThrottleInterval: wire.StepHeartbeat / 2,
	})
	workflows.RegisterWatchdog(w)
	w.RegisterActivityWithOptions(dog.Patrol, named(wire.PatrolActivity))
	w.RegisterActivityWithOptions(dog.Answer, named(wire.AnswerActivity))
	return w
}

// persist tries something until it works, and reports false if ctx ends first.
func (s *Server) persist(ctx context.Context, what string, try func() error) bool {
	var complain sync.Once
	for {
		err := try()
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		complain.Do(func() { s.log.Warn(fmt.Sprintf("the Watchdog cannot %s, and keeps trying", what), "error", err) })
		select {
		case <-ctx.Done():
		case <-time.After(min(s.cfg.Watchdog.Interval, 5*time.Second)):
		}
	}
}
