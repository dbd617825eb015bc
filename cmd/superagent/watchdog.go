package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/temporal/cluster"
	"superagent/internal/work"
	"superagent/workers"
)

func init() {
	var patience time.Duration
	cmd := &cobra.Command{
		Use: "watchdog QUESTION", Short: "Ask the Watchdog what went wrong, or to change the policy",
		Args:    cobra.MinimumNArgs(1),
		Example: `  superagent watchdog "why did nobody answer Ana?"`,
		RunE: func(cmd *cobra.Command, words []string) error {
			cfg, err := settings(cmd)
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), patience)
			defer cancel()
			q, err := askWatchdog(ctx, cfg, strings.Join(words, " "))
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), spelledOut(strings.TrimSpace(q.Answer+"\n\n"+q.Diff)))
			return err
		},
	}
	cmd.Flags().DurationVar(&patience, "wait", 3*time.Minute, "how long to wait for the answer")
	root.AddCommand(cmd)
}

// askWatchdog goes straight to the store, since the API may be what is down.
func askWatchdog(ctx context.Context, cfg config.Server, text string) (q store.Inquiry, err error) {
	s, err := store.OpenExisting(ctx, cfg.Database.URL, cfg.DataDir)
	if err != nil {
		return q, err
	}
	defer s.Close()
	err = s.Write(ctx, func(tx *store.Tx) error {
		q, err = work.SettingsOf(cfg).AskWatchdog(tx, machine.Operator, "", text)
		return err
	})
	for tick := time.Tick(100 * time.Millisecond); err == nil && q.AnsweredAt == 0; <-tick {
		err = s.Read(ctx, func(tx *store.Tx) error {
			q, _ = tx.Inquiries.Find(q.ID)
			return nil
		})
	}
	if err != nil && ctx.Err() != nil {
		err = errors.New("the Watchdog has not answered; " +
			"is a server with the role watchdog running? It will still take the question up")
	}
	return q, err
}

// watch runs the Watchdog alone. It takes no port and no embedded Temporal, so it can share the server's settings.
func watch(ctx context.Context, cfg config.Server, log *slog.Logger, out io.Writer) (err error) {
	if cfg.Temporal.Embedded() {
		cfg.Temporal.Address = fmt.Sprint("127.0.0.1:", cfg.Temporal.Port)
		if cfg.Temporal.TLS, err = cluster.Credential(cfg.DataDir); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(out, "The Watchdog looks every %s, through Temporal at %s, and alerts %s.\n",
		cfg.Watchdog.Interval, cfg.Temporal.Address,
		cmp.Or(cfg.Watchdog.Channel, "only in this log (set watchdog.channel)"))
	if err != nil {
		return err
	}
	return workers.Watch(ctx, cfg, log)
}
