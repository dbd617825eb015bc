package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"superagent/endpointagent"
	"superagent/internal/config"
	"superagent/internal/machine/uplink"
)

const reconnectEvery = 2 * time.Second

func init() {
	root.AddCommand(&cobra.Command{
		Use: "run", Short: "Take work until stopped", Args: cobra.NoArgs,
		RunE: withSettings(func(cmd *cobra.Command, cfg config.MachineFile, _ []string) error {
			return runDaemon(cmd.Context(), cfg)
		}),
	})
}

func runDaemon(stopped context.Context, cfg config.MachineFile) error {
	member, err := uplink.Load(cfg.DataDir)
	if err != nil {
		return err
	}
	// Two workers on one journal could each run the same call.
	lock := flock.New(filepath.Join(cfg.DataDir, "daemon.lock"))
	if locked, err := lock.TryLock(); !locked {
		return cmp.Or(err, fmt.Errorf("superagent-machine is already running on %s", cfg.DataDir))
	}
	defer lock.Close()
	if err := os.Setenv("PATH", cmp.Or(member.Path, os.Getenv("PATH"))); err != nil {
		return err
	}
	link, err := uplink.Dial(member)
	if err != nil {
		return err
	}
	defer link.Close()
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	agent, err := endpointagent.New(endpointagent.Options{
		Name: member.Name, Owner: member.Owner, DataDir: cfg.DataDir, Policy: cfg.Machine, Link: link, Log: log,
		Hidden: []string{cfg.Path}, Unseen: []string{member.Token}, GitToken: link.BorrowGitToken,
		Notify: notifyDesktop,
	})
	if err != nil {
		return err
	}
	ctx, cancel := link.UntilRefused(stopped)
	defer cancel()
	// Once it has begun, the worker reconnects by itself.
	for complaint := ""; ctx.Err() == nil; {
		if err := takeWork(ctx, agent, link, log); err != nil && ctx.Err() == nil && err.Error() != complaint {
			complaint = err.Error()
			log.Warn("not connected yet, and will keep trying", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(reconnectEvery):
		}
	}
	if stopped.Err() != nil {
		return nil
	}
	return context.Cause(ctx)
}

// takeWork works until ctx ends, unless it cannot begin.
func takeWork(ctx context.Context, agent *endpointagent.Agent, link *uplink.Link, log *slog.Logger) error {
	if err := agent.Hello(ctx); err != nil {
		return err
	}
	// The SDK warns of every failed poll, which is routine on a laptop.
	temporal, err := link.Temporal(
		slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})))
	if err != nil {
		return err
	}
	defer temporal.Close()
	w := agent.Worker(temporal)
	if err := w.Start(); err != nil {
		return err
	}
	defer w.Stop()
	log.Info("connected", "machine", agent.Describe())
	agent.Tend(ctx)
	<-ctx.Done()
	return nil
}
