package workers

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/worker"
	"golang.org/x/time/rate"
	"google.golang.org/grpc"

	"superagent/internal/store"
	"superagent/internal/temporal/cluster"
	"superagent/internal/temporal/wire"
	"superagent/internal/upkeep/encryption"
	"superagent/internal/work"
)

const (
	// startPatience is how long a start waits for Temporal before it goes on without.
	startPatience = 3 * time.Second
	claimTime     = 10 * time.Second
	claimEvery    = time.Minute
	retryEvery    = time.Second
)

var errTwoTemporals = errors.New("another server uses this store with a different Temporal or namespace; " +
	"give every replica the same temporal.address and temporal.namespace")

// dial makes the client. Nothing may take or start work through it until s.claimed is closed.
func (s *Server) dial() (err error) {
	s.claimed, s.refused, s.gauges = make(chan struct{}), make(chan error, 1), newGauges(s.log)
	s.reclaimed = make(chan struct{}, 1)
	s.onStop(s.gauges.close)
	if s.codec, err = encryption.New(s.cfg.Temporal.Encryption.Keys); err != nil {
		return err
	}
	if s.temporal, err = cluster.Dial(s.cfg.Temporal, slog.New(sdkHandler{s.log.Handler()}), s.gauges.sdk); err != nil {
		return err
	}
	s.onStop(s.temporal.Close)
	return nil
}

// Refused delivers the reason if the server finds that it must not go on.
func (s *Server) Refused() <-chan error { return s.refused }

// awaitClaim fails if the namespace is another store's, but not if Temporal is down.
func (s *Server) awaitClaim() error {
	s.run(s.keepClaim)
	select {
	case err := <-s.refused:
		return err
	case <-s.claimed:
	case <-time.After(startPatience):
		s.log.Warn("starting without Temporal; events are kept until it answers", "address", s.cfg.Temporal.Address)
	}
	return nil
}

// keepClaim goes on looking, since Temporal may be replaced under a running server.
func (s *Server) keepClaim(ctx context.Context) {
	announce := sync.OnceFunc(func() { close(s.claimed) })
	complaint := rate.Sometimes{Interval: 30 * time.Second}
	for pause := time.Duration(0); wait(ctx, pause); {
		switch err := s.claim(ctx); {
		case errors.Is(err, cluster.ErrForeign):
			s.refused <- fmt.Errorf("temporal.namespace %s: %w. %s",
				s.cfg.Temporal.Namespace, err, cluster.ForeignAdvice)
			return
		case errors.Is(err, errTwoTemporals):
			s.refused <- err
			return
		case err == nil:
			s.gauges.temporalUp.Set(1)
			announce()
			pause = min(claimEvery, s.cfg.Watchdog.Interval)
		case ctx.Err() == nil:
			s.gauges.temporalUp.Set(0)
			complaint.Do(func() {
				s.log.Warn("cannot use Temporal, and will keep trying", "address", s.cfg.Temporal.Address, "error", err)
			})
			pause = retryEvery
		}
	}
}

// claim checks that the namespace is this store's, and brings its workflows into step with the store.
func (s *Server) claim(ctx context.Context) error {
	var (
		id, resync string
		restored   bool
	)
	if err := s.store.Do(ctx, func(tx *store.Tx) {
		restored = work.NoticeRestore(tx)
		id, resync = work.StoreID(tx), tx.Marks.Get(work.ResyncMark)
	}); err != nil {
		return err
	}
	if restored {
		s.log.Warn("the store has been restored from a backup, so all work is paused; " +
			"see what waits with superagent doubts, and then run superagent resume")
	}
	brief, cancel := context.WithTimeout(ctx, claimTime)
	defer cancel()
	claim, err := cluster.Claim(brief, s.temporal, id)
	if err == nil && resync != "" {
		err = s.endWorkflows(ctx)
	}
	if err != nil {
		return err
	}
	labelled, unsure := s.mayLabel(brief)
	err = s.store.Write(ctx, func(tx *store.Tx) error {
		if unsure == nil || !work.InStep(tx, claim) {
			work.SetLabelled(tx, labelled)
		}
		switch inStep := work.InStep(tx, claim); {
		case !inStep && resync == "" && claim == s.lastClaim:
			return errTwoTemporals
		case !inStep || resync != "":
			work.Rewake(tx, claim, resync)
		}
		return nil
	})
	if err == nil && claim != s.lastClaim {
		s.lastClaim = claim
		select {
		case s.reclaimed <- struct{}{}:
		default:
		}
	}
	return err
}

// mayLabel leaves search attributes off if payloads are encrypted: they name people, and cannot be encrypted.
func (s *Server) mayLabel(ctx context.Context) (bool, error) {
	if len(s.cfg.Temporal.Encryption.Keys) > 0 {
		return false, nil
	}
	return cluster.HasLabels(ctx, s.temporal)
}

func (s *Server) endWorkflows(ctx context.Context) error {
	s.log.Info("ending every workflow, to start them again from the store")
	err := cluster.Clear(ctx, s.temporal, []string{wire.AgentsQueue, wire.WatchdogQueue}, store.SchedulePrefix,
		"it will start again from the store, if that needs it")
	if err != nil {
		// Another replica may have met the request meanwhile, and started what this one has just ended.
		return errors.Join(err, s.store.Do(ctx, work.Resync))
	}
	return nil
}

// retryOrphans sets going again what was in flight when the last process here was killed.
func (s *Server) retryOrphans(ctx context.Context) {
	agents, err := store.Get(ctx, s.store, func(tx *store.Tx) []string { return tx.Agents.InFlight() })
	for _, id := range agents {
		err = errors.Join(err, cluster.RetryOrphans(ctx, s.temporal, s.cfg.Temporal.Namespace, id))
	}
	if err != nil && ctx.Err() == nil {
		s.log.Warn("interrupted work will wait for its timeouts", "error", err)
	}
}

// onceClaimed puts a loop off until the namespace is known to be this store's.
func (s *Server) onceClaimed(loop func(context.Context)) func(context.Context) {
	return func(ctx context.Context) {
		select {
		case <-s.claimed:
			loop(ctx)
		case <-ctx.Done():
		}
	}
}

// keepWorker runs a worker until ctx ends. One that has failed cannot be started again, hence build.
func (s *Server) keepWorker(build func() worker.Worker) func(context.Context) {
	return s.onceClaimed(func(ctx context.Context) {
		stop := make(chan any)
		context.AfterFunc(ctx, func() { close(stop) })
		for again := true; again; again = wait(ctx, retryEvery) {
			if err := build().Run(stop); err != nil {
				s.log.Warn("a worker has failed, and will be replaced", "error", err)
			}
		}
	})
}

// claimedService keeps the gateway's machines from another instance's calls.
type claimedService struct {
	workflowservice.WorkflowServiceClient
	claimed <-chan struct{}
}

func (c claimedService) PollActivityTaskQueue(
	ctx context.Context, r *workflowservice.PollActivityTaskQueueRequest, options ...grpc.CallOption,
) (*workflowservice.PollActivityTaskQueueResponse, error) {
	select {
	case <-c.claimed:
		return c.WorkflowServiceClient.PollActivityTaskQueue(ctx, r, options...)
	case <-ctx.Done():
		return &workflowservice.PollActivityTaskQueueResponse{}, nil
	}
}

func (s *Server) mountCodec(mux *http.ServeMux) {
	if token := s.cfg.Temporal.Encryption.CodecToken; token != "" && s.plays(roleConsole) {
		encryption.Mount(mux, s.codec, token, s.cfg.Temporal.UIURL)
	}
}

// wait reports false if ctx ends within d.
func wait(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
