package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"superagent/internal/lab/live"
)

func init() {
	var (
		o       live.Options
		file    string
		timeout time.Duration
	)
	cmd := &cobra.Command{
		Use: "live", Short: "Take a request and a context overflow through the models that are set", Args: cobra.NoArgs,
		Long: "Take a request and a context overflow through the models that are set. Their calls are billed to you.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := withModels(file)
			if err != nil {
				return err
			}
			if o.Dir, err = os.MkdirTemp("", "superagent-live-"); err != nil {
				return err
			}
			defer os.RemoveAll(o.Dir)
			o.Models, o.Prompts, o.Out = cfg.Models, cfg.Policy.Prompts, cmd.OutOrStdout()
			o.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
			ctx, cancel := context.WithTimeoutCause(cmd.Context(), timeout,
				fmt.Errorf("it took over %s; see --timeout", timeout))
			defer cancel()
			return live.Run(ctx, o)
		},
	}
	cmd.Flags().StringVar(&file, "config", "", modelsFileHelp+"; its policy.prompts are used too")
	cmd.Flags().StringVar(&o.Only, "only", "", "play just one part: request or overflow")
	cmd.Flags().IntVar(&o.MostTokens, "most-tokens", 200_000,
		"give up on an overflow once this many tokens have been fed in")
	cmd.Flags().DurationVar(&timeout, "timeout", 30*time.Minute, "give up after this long")
	root.AddCommand(cmd)
}
