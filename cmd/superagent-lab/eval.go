package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"superagent/internal/lab/eval"
	"superagent/internal/view"
)

func init() {
	var file, set, out string
	cmd := &cobra.Command{
		Use: "eval [KIND or SITUATION...]", Short: "Score the model that is set as the Router",
		Long: "Score the model that is set as the Router. Its calls are billed to you. The kinds are " +
			strings.Join(eval.Kinds, ", ") + ".",
		RunE: func(cmd *cobra.Command, only []string) error {
			situations, err := eval.Situations(set, only)
			if err != nil {
				return err
			}
			cfg, err := withModels(file)
			if err != nil {
				return err
			}
			log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			var results []eval.Result
			// One at a time, so that a local server keeps the common prefix in its cache.
			for i, s := range situations {
				var r eval.Result
				if r, err = eval.Try(cmd.Context(), cfg, s, log); err != nil {
					break
				}
				results = append(results, r)
				_, _ = fmt.Fprintf(cmd.OutOrStdout(), "%2d/%d %-9s %-27s %5.1f s  %s\n",
					i+1, len(situations), r.Kind, r.Name, r.Seconds, verdict(r))
			}
			if len(results) == 0 {
				return err
			}
			_, _ = fmt.Fprintf(cmd.OutOrStdout(), "\n%s on %d of %d model-labelled situations (set: %s)\n\n%s",
				cfg.Models.Router.Name, len(results), len(situations), set, eval.Table(results))
			text, encodeErr := json.MarshalIndent(struct {
				Model   string        `json:"model"`
				Set     string        `json:"set"`
				Results []eval.Result `json:"results"`
			}{cfg.Models.Router.Name, set, results}, "", " ")
			return errors.Join(err, encodeErr, os.MkdirAll(out, 0o750),
				os.WriteFile(filepath.Join(out, set+".json"), text, 0o600))
		},
	}
	cmd.Flags().StringVar(&file, "config", "", modelsFileHelp+"; its policy.prompts are used too")
	cmd.Flags().StringVar(&set, "set", "all", "tune, held (the third that is kept aside while tuning) or all")
	cmd.Flags().StringVar(&out, "out", "dist/eval", "folder for the JSON")
	root.AddCommand(cmd)
}

// verdict keeps back what the model did in a held situation, so that nobody tunes to it.
func verdict(r eval.Result) string {
	switch {
	case len(r.Faults) == 0:
		return "right"
	case r.Held:
		return "WRONG"
	}
	text := "WRONG: " + strings.Join(r.Faults, "; ")
	for _, did := range r.Did {
		text += "\n        " + strings.Join(strings.Fields(view.Clip(did, 500)), " ")
	}
	return text
}
