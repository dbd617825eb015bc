// Package inprocess runs a lab's system in this process. It stands apart because it links a Temporal server.
package inprocess

import (
	"cmp"
	"context"
	"log/slog"

	"superagent/internal/lab"
	"superagent/internal/temporal/embedded"
	"superagent/workers"
)

// Start returns once the system takes events.
func Start(ctx context.Context, o lab.Options) (*lab.Lab, error) {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	l, err := lab.Prepare(o)
	if err != nil {
		return nil, err
	}
	if err := serve(ctx, l, o); err != nil {
		l.Stop()
		return nil, err
	}
	return l, nil
}

func serve(ctx context.Context, l *lab.Lab, o lab.Options) error {
	cfg, uiPort := &l.Config, -1
	cfg.StepPastBusyPorts()
	if o.UI {
		uiPort = cfg.Temporal.UIPort
	}
	temporal, err := embedded.Start(ctx, embedded.Options{
		DataDir: cfg.DataDir, UIPort: uiPort, Namespace: cfg.Temporal.Namespace, Log: o.Log,
	})
	if err != nil {
		return err
	}
	l.OnStop(temporal.Stop)
	cfg.Temporal = temporal.Settings(cfg.Temporal)
	server, err := workers.Start(ctx, *cfg, nil, o.Log)
	if err != nil {
		return err
	}
	l.OnStop(server.Stop)
	return cmp.Or(temporal.ServeUI(server.GuardUI), l.Reach(ctx, server.URL), cfg.WriteAddress(server.URL))
}
