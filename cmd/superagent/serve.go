package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"superagent/internal/config"
	"superagent/internal/temporal/cluster"
	"superagent/internal/temporal/embedded"
	"superagent/workers"
)

func serveCommand() *cobra.Command {
	var roles []string
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the server", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := settings(cmd)
			if err := cmp.Or(err, workers.CheckRoles(roles)); err != nil {
				return err
			}
			return serve(cmd.Context(), cfg, roles, cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringSliceVar(&roles, "role", nil,
		"run only these of intake, console, agents, llm, local, gateway and watchdog")
	return cmd
}

func serve(ctx context.Context, cfg config.Server, roles []string, out io.Writer) error {
	log, err := newLogger(cfg.Log)
	if err != nil {
		return err
	}
	if cfg.Temporal, err = cluster.Resolve(cfg.Temporal); err != nil {
		return err
	}
	if slices.Equal(roles, []string{workers.RoleWatchdog}) {
		return watch(ctx, cfg, log, out)
	}
	if err := cfg.EnsureToken(); err != nil {
		return err
	}
	cfg.StepPastBusyPorts()
	var temporal *embedded.Server
	if cfg.Temporal.Embedded() {
		temporal, err = embedded.Start(ctx, embedded.Options{
			DataDir: cfg.DataDir, Port: cfg.Temporal.Port, UIPort: cfg.Temporal.UIPort,
			Namespace: cfg.Temporal.Namespace, Log: log,
		})
		if err != nil {
			return err
		}
		defer temporal.Stop()
		cfg.Temporal = temporal.Settings(cfg.Temporal)
	}
	server, err := workers.Start(ctx, cfg, roles, log)
	if err != nil {
		return err
	}
	defer server.Stop()
	if temporal != nil {
		if err := temporal.ServeUI(server.GuardUI); err != nil {
			return err
		}
	}
	if err := cmp.Or(cfg.WriteAddress(server.URL), announce(ctx, out, cfg, server)); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		log.Info("stopping; a second signal ends it at once", "grace", cfg.Shutdown.Grace)
		return nil
	case err := <-server.Refused():
		return err
	}
}

func newLogger(cfg config.Log) (*slog.Logger, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(cfg.Level)); err != nil {
		return nil, fmt.Errorf("log.level: %w", err)
	}
	options := &slog.HandlerOptions{Level: level}
	if cfg.Format == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options)), nil
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options)), nil
}

func announce(ctx context.Context, out io.Writer, cfg config.Server, server *workers.Server) error {
	link, linkErr := server.SignInLink(ctx)
	choice, err := server.Choice(ctx)
	if err := cmp.Or(linkErr, err); err != nil {
		return err
	}
	router, task := cfg.Models.Router.Or(choice, false), cfg.Models.Task.Or(choice, true)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	text := "superagent is ready.\n\n"
	for _, row := range [][2]string{
		{"API", server.URL + "/api/v1"},
		{"Temporal", cfg.Temporal.Address},
		{"Temporal UI", cfg.Temporal.UIURL},
		{"Data", cfg.DataDir},
		{"Router model", describeModel(router)},
		{"Task model", describeModel(task)},
		{"Services", cmp.Or(strings.Join(server.Services(), ", "), "none (see superagent init)")},
		{"Slack", describeSlack(cfg.Slack, server.URL)},
		{"GitHub", strings.Join(cfg.GitHub.Repos, ", ")},
		{"Machine", server.Local},
		{"Gateway", server.Gateway},
	} {
		if row[1] != "" {
			text += "  " + row[0] + "\t" + row[1] + "\n"
		}
	}
	if lost := cfg.Models.Lost(choice); lost != "" {
		text += "\n" + lost + "\nMessages are kept until then.\n"
	} else if !router.Ready() || !task.Ready() {
		text += "\nNo model is set, so messages are kept until there is one. The console asks for one.\n" +
			"Or start again with " + config.VendorKeys + ".\n"
	}
	switch {
	case link == "":
	case cfg.Log.Format == "json": // the output is being collected, and the link would sign in whoever reads it
		text += "\nFor a link to the console: " + os.Args[0] + " login\n"
	default:
		text += "\nOpen the console: " + link + "\nThe link works once, within 15 minutes. For another: " +
			os.Args[0] + " login\n"
	}
	_, err = fmt.Fprintf(table, "%s\nTalk to it from another terminal: %s chat\n", text, os.Args[0])
	return cmp.Or(err, table.Flush())
}

func describeModel(m config.Model) string {
	if !m.Ready() {
		return "none"
	}
	return m.Name + " at " + m.BaseURL
}

func describeSlack(slack config.Slack, url string) string {
	switch {
	case slack.BotToken == "":
		return ""
	case slack.AppToken != "":
		return "Socket Mode"
	}
	return "Events API at " + url + "/webhooks/slack"
}
