package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"superagent/internal/setup"
	"superagent/workers"
)

func init() { root.AddCommand(initCommand(), doctorCommand()) }

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "init", Short: "Write a commented settings file, and the Slack and GitHub app manifests",
		Args: cobra.NoArgs,
	}
	publicURL := cmd.Flags().String("public-url", "",
		"where Slack and GitHub can reach the server; without it, Socket Mode and polling are used")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *publicURL != "" && !strings.HasPrefix(*publicURL, "https://") {
			return errors.New("--public-url must start with https://")
		}
		file := cmp.Or(cmd.Flag("config").Value.String(), "superagent.yaml")
		slack := filepath.Join(filepath.Dir(file), "slack-manifest.json")
		github := filepath.Join(filepath.Dir(file), "github-manifest.json")
		if strings.EqualFold(filepath.Ext(file), ".json") {
			return errors.New("the settings file has comments, so its name must end in .yaml")
		}
		var report strings.Builder
		for _, f := range [][2]string{
			{file, setup.Settings}, {slack, setup.SlackManifest(*publicURL)},
			{github, setup.GitHubManifest(*publicURL)},
		} {
			switch err := writeNew(f[0], f[1]); {
			case errors.Is(err, fs.ErrExist):
				fmt.Fprintln(&report, "Kept", f[0]+", which was there already.")
			case err != nil:
				return err
			default:
				fmt.Fprintln(&report, "Wrote", f[0]+".")
			}
		}
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s", &report, setup.NextSteps(*publicURL, file, slack))
		return err
	}
	return cmd
}

func writeNew(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check every connection, scope and machine, and say what to mend", Args: cobra.NoArgs,
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, err := settings(cmd)
		if err != nil {
			return err
		}
		findings := setup.Examine(cmd.Context(), cfg, workers.Connectors...)
		if *asJSON {
			err = json.NewEncoder(cmd.OutOrStdout()).Encode(findings)
		} else {
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, f := range findings {
				_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", f.Verdict, f.Subject,
					spelledOut(strings.Join(strings.Fields(f.Detail), " ")))
				if f.Advice != "" {
					_, _ = fmt.Fprintf(table, "\t\t→ %s\n", f.Advice)
				}
			}
			err = table.Flush()
		}
		if slices.ContainsFunc(findings, func(f setup.Finding) bool { return f.Verdict == setup.Failed }) {
			return errors.New("some checks failed")
		}
		return err
	}
	return cmd
}
