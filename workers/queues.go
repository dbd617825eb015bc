package workers

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"

	"superagent/activities"
	"superagent/endpointagent"
	"superagent/internal/config"
	"superagent/internal/gateway"
	"superagent/internal/machine"
	"superagent/internal/wire"
	"superagent/workflows"
)

// drainTime is how long a stopping worker lets its activities finish.
const drainTime = 2 * time.Second

// dial does not connect yet, so that a process that only takes events in can start while Temporal is down.
func dial(cfg config.Temporal, logger *slog.Logger) (client.Client, error) {
	c, err := client.NewLazyClient(client.Options{
		HostPort: cfg.Address, Namespace: cfg.Namespace,
		Logger: log.NewStructuredLogger(slog.New(sdkHandler{logger.Handler()})),
	})
	if err != nil {
		return nil, fmt.Errorf("connect to Temporal at %s: %w", cfg.Address, err)
	}
	return c, nil
}

func (s *Server) startWorkers(acts *activities.Activities) error {
	var workers []worker.Worker
	if s.plays(roleAgents) {
		workers = append(workers, s.agentsWorker(acts))
	}
	if s.plays(roleLLM) {
		models := s.cfg.Models
		workers = append(workers,
			s.modelWorker(acts, wire.RouterQueue(models.Router.Queue), models.Router.MaxCalls),
			s.modelWorker(acts, models.Task.Queue, models.Task.MaxCalls))
	}
	if s.plays(roleLocal) {
		options := endpointagent.Options{
			Name: machine.Local, Owner: machine.Operator, Policy: s.cfg.LocalMachine, Log: s.log,
			DataDir: filepath.Join(s.cfg.DataDir, "machine"), Hidden: s.hidden(), Unseen: s.credentials(),
			Link: gateway.Link{Machine: machine.Local, Store: s.store, People: s.cfg.People},
		}
		if s.github != nil {
			options.GitToken = s.github.GitToken
		}
		local, err := endpointagent.New(options)
		if err != nil {
			return err
		}
		if err := local.Hello(s.ctx); err != nil {
			return err
		}
		s.run(local.Tend)
		s.Local, workers = local.Describe(), append(workers, local.Worker(s.temporal))
	}

	var started []worker.Worker
	s.onStop(func() {
		var stopping sync.WaitGroup
		for _, w := range started {
			stopping.Go(w.Stop)
		}
		stopping.Wait()
	})
	for _, w := range workers {
		if err := w.Start(); err != nil {
			return fmt.Errorf("start a worker on Temporal at %s: %w", s.cfg.Temporal.Address, err)
		}
		started = append(started, w)
	}
	return nil
}

// hidden lists the server's own files, which no task on the machine local may see.
func (s *Server) hidden() []string {
	return slices.DeleteFunc([]string{s.cfg.DataDir, s.cfg.File, s.cfg.Gateway.KeyFile}, func(path string) bool { return path == "" })
}

// credentials are redacted from whatever a command on the machine local prints.
func (s *Server) credentials() []string {
	c := s.cfg
	return slices.DeleteFunc([]string{
		c.HTTP.Token, c.Database.URL, c.Models.Router.APIKey, c.Models.Task.APIKey, c.Models.Watchdog.APIKey, c.Models.Fallback.APIKey,
		c.Slack.BotToken, c.Slack.AppToken, c.Slack.SigningSecret, c.GitHub.Token, c.GitHub.PrivateKey, c.GitHub.WebhookSecret,
	}, func(value string) bool { return value == "" })
}

func (s *Server) agentsWorker(acts *activities.Activities) worker.Worker {
	w := worker.New(s.temporal, wire.AgentsQueue, worker.Options{WorkerStopTimeout: drainTime, MaxConcurrentWorkflowTaskPollers: 4})
	w.RegisterWorkflow(workflows.Router)
	w.RegisterWorkflow(workflows.Task)
	w.RegisterWorkflow(workflows.Outbox)
	w.RegisterWorkflow(workflows.Schedule)
	w.RegisterWorkflow(workflows.Occurrence)
	w.RegisterActivity(acts)
	return w
}

// modelWorker's slots are the limit on model calls in flight. A waiting agent holds none.
func (s *Server) modelWorker(acts *activities.Activities, queue string, slots int) worker.Worker {
	w := worker.New(s.temporal, queue, worker.Options{
		DisableWorkflowWorker: true, MaxConcurrentActivityExecutionSize: slots, WorkerStopTimeout: drainTime,
		MaxHeartbeatThrottleInterval: wire.StepHeartbeat / 2,
	})
	w.RegisterActivityWithOptions(acts.Step, activity.RegisterOptions{Name: wire.StepActivity})
	return w
}

// sdkHandler moves the SDK's routine lines to the debug level. Failed activities
// are among them: each is in its history, and the activity logs what matters.
type sdkHandler struct{ slog.Handler }

func (h sdkHandler) Handle(ctx context.Context, r slog.Record) error {
	if r.Level < slog.LevelWarn || r.Message == "Activity error." {
		if r.Level = slog.LevelDebug; !h.Enabled(ctx, r.Level) {
			return nil
		}
	}
	return h.Handler.Handle(ctx, r)
}

func (h sdkHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return sdkHandler{h.Handler.WithAttrs(attrs)}
}
