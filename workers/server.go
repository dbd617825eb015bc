// Package workers wires the server together: the store, the Temporal client and
// its task queues, the relay between them, and the HTTP routes.
package workers

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"superagent/activities"
	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/work"
	"superagent/webhooks"
)

// The roles that a process can play. It keeps no state, so any number may play each.
const (
	roleIntake  = "intake"
	roleConsole = "console"
	roleAgents  = "agents"
	roleLLM     = "llm"
	roleLocal   = "local"
	roleGateway = "gateway"
)

var allRoles = []string{roleIntake, roleConsole, roleAgents, roleLLM, roleLocal, roleGateway, RoleWatchdog}

// Server is one running process of superagent.
type Server struct {
	// URL is where its HTTP routes are served.
	URL string
	// Local describes the machine inside it, if it has one.
	Local string
	// Gateway is where other machines connect to it, if they can.
	Gateway string

	cfg      config.Server
	roles    []string
	log      *slog.Logger
	store    *store.Store
	temporal client.Client
	intake   *webhooks.Intake
	// codec is nil unless payloads are encrypted.
	codec  converter.PayloadCodec
	gauges *gauges

	// claimed is closed once the namespace is known to be this store's.
	claimed chan struct{}
	// reclaimed fires for each new claim. Only keepClaim uses lastClaim.
	reclaimed chan struct{}
	lastClaim string

	refused  chan error
	draining atomic.Bool
	// working holds what stops each worker.
	working []func()

	// ctx ends the goroutines in background, and stops holds what to undo, in the order it was done.
	ctx        context.Context
	background sync.WaitGroup
	stops      []func()
}

// CheckRoles refuses a role that does not exist.
func CheckRoles(roles []string) error {
	for _, role := range roles {
		if !slices.Contains(allRoles, role) {
			return fmt.Errorf("there is no role %q; the roles are %s", role, strings.Join(allRoles, ", "))
		}
	}
	return nil
}

// Start runs the given roles, or all of them, against the Temporal server that cfg names.
func Start(ctx context.Context, cfg config.Server, roles []string, log *slog.Logger) (*Server, error) {
	if err := CheckRoles(roles); err != nil {
		return nil, err
	}
	s := &Server{cfg: cfg, roles: roles, log: log}
	if err := s.start(ctx); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Server) start(ctx context.Context) (err error) {
	release, err := store.Use(s.cfg.DataDir)
	if err != nil {
		return err
	}
	s.onStop(release)
	if s.store, err = store.Open(ctx, s.cfg.Database.URL, s.cfg.DataDir); err != nil {
		return err
	}
	s.onStop(func() { _ = s.store.Close() })
	if err := s.store.Write(ctx, s.adoptSettings); err != nil {
		return err
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	if err := cmp.Or(s.shareToken(ctx), s.dial()); err != nil {
		return err
	}
	s.store.Observe(s.tell)

	var cancel context.CancelFunc
	s.ctx, cancel = context.WithCancel(context.WithoutCancel(ctx))
	s.onStop(s.background.Wait)
	s.onStop(cancel)
	if err := s.holdModelKey(ctx); err != nil {
		return err
	}
	if err := s.awaitClaim(); err != nil {
		return err
	}
	acts := activities.New(s.cfg, s.store, s.services(), s.log)
	s.startRelay(acts)
	s.run(s.onceClaimed(s.retryOrphans))

	if err := s.startGateway(ctx); err != nil {
		return err
	}
	if err := s.startWorkers(acts); err != nil {
		return err
	}
	s.startWatchdog()
	// The settings may have changed, so parked work is worth another try.
	if err := s.store.Do(ctx, func(tx *store.Tx) { work.Resume(tx, "a server started") }); err != nil {
		return err
	}
	return s.serveHTTP(ctx)
}

func (s *Server) adoptSettings(tx *store.Tx) error {
	work.AdoptPeople(tx, s.cfg.People)
	work.SettingsOf(s.cfg).AdoptProvider(tx)
	work.WatchClocks(tx)
	if s.plays(roleIntake) { // another process may be given no peers' tokens
		work.AdoptGrants(tx, s.cfg.A2A.Served())
	}
	return work.SeedPolicy(tx, s.cfg.Policy)
}

// Stop finishes the requests in hand and stops. Jobs carry on, and a later start picks them up.
func (s *Server) Stop() {
	s.drain()
	for _, stop := range slices.Backward(s.stops) {
		stop()
	}
	s.stops = nil
}

func (s *Server) onStop(stop func()) { s.stops = append(s.stops, stop) }

func (s *Server) run(loop func(context.Context)) { s.background.Go(func() { loop(s.ctx) }) }

func (s *Server) plays(role string) bool { return len(s.roles) == 0 || slices.Contains(s.roles, role) }
