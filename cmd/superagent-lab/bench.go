package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"superagent/internal/config"
	"superagent/internal/lab"
	"superagent/internal/lab/bench"
)

func init() {
	var (
		o        = bench.Defaults()
		file     string
		useReal  bool
		settings map[string]string
	)
	cmd := &cobra.Command{
		Use: "bench [SCENARIO...]", Short: "Measure the real server against its targets",
		Long: "Measure the real server against its targets. With no scenario named, all run: " +
			strings.Join(bench.Names(), ", ") + ".",
		RunE: func(cmd *cobra.Command, names []string) error {
			if useReal {
				own, err := withModels(file)
				if err != nil {
					return err
				}
				o.Models = own.Models
			}
			o.Command, o.Settings = commandLine(cmd, names), lab.Settings{}
			for key, value := range settings {
				o.Settings[key] = value
			}
			results, err := bench.Run(cmd.Context(), o, names, cmd.ErrOrStderr())
			if len(results) > 0 {
				_, _ = fmt.Fprintf(cmd.OutOrStdout(), "\n%s\nAll results so far: %s\n",
					bench.Markdown(results), filepath.Join(o.Out, bench.ReportFile))
			}
			return err
		},
	}
	self, _ := os.Executable()
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&o.Out, "out", o.Out, "folder for the JSON, the report and the charts")
	f.StringVar(&o.Binary, "binary", filepath.Join(filepath.Dir(self), "superagent"), "the server to measure")
	f.StringVar(&o.Database, "database", "",
		"a PostgreSQL URL, in which each server gets a schema of its own (default SQLite)")
	f.StringToStringVar(&settings, "setting", nil, "a setting for the server, such as model.max_calls=64")
	f.BoolVar(&useReal, "real", false,
		"use the models that are set in ablation and load; their calls are billed to you")
	f.StringVar(&file, "config", "", modelsFileHelp)
	f.Uint64Var(&o.Seed, "seed", o.Seed, "seed of the workloads")
	f.IntVar(&o.Parallel, "parallel", o.Parallel, "the most servers side by side in ablation and load")
	f.DurationVar(&o.Patience, "patience", o.Patience, "how long to wait for any one thing")
	f.BoolVar(&o.Keep, "keep", false, "leave each server's folder and log in the temporary folder")
	f.StringSliceVar(&o.Arms, "arms", o.Arms, "ablation: the designs to compare")
	f.IntVar(&o.Runs, "runs", o.Runs, "ablation: runs of each arm")
	f.IntVar(&o.Requests, "requests", o.Requests, "ablation: requests in a run, each with 14 other messages")
	f.Float64Var(&o.Scale, "scale", o.Scale, "ablation: how many times faster than life it plays")
	f.IntSliceVar(&o.Rates, "rates", o.Rates, "load: triggers a minute")
	f.DurationVar(&o.Window, "window", o.Window, "load: how long each rate lasts")
	f.IntVar(&o.Samples, "samples", o.Samples, "latency: samples of each kind; scale takes half as many, twice")
	f.DurationVar(&o.Flood, "flood", o.Flood, "webhooks: how long events pour in")
	f.DurationVar(&o.Idle, "idle", o.Idle, "actions: how long to count at rest")
	f.IntVar(&o.Running, "running", o.Running, "scale: tasks with a running job")
	f.IntVar(&o.Waiting, "waiting", o.Waiting, "scale: tasks that wait for an answer")
	root.AddCommand(cmd)
}

// commandLine leaves out what may be secret, since reports are made to be shared.
func commandLine(cmd *cobra.Command, args []string) string {
	words := append([]string{cmd.CommandPath()}, args...)
	cmd.Flags().Visit(func(f *pflag.Flag) {
		value := strings.Trim(f.Value.String(), "[]")
		if f.Name == "database" {
			value = "URL"
		}
		words = append(words, "--"+f.Name+"="+value)
	})
	return strings.Join(words, " ")
}

const modelsFileHelp = "settings file that names the models (default ./superagent.yaml, if there is one)"

// withModels loads settings that must name real models.
func withModels(file string) (config.Server, error) {
	cfg, err := config.Load(file, nil)
	if err == nil && !cfg.Models.Router.Ready() {
		err = errors.New("no model is set; set " + config.VendorKeys +
			", or SUPERAGENT_MODEL_BASE_URL and SUPERAGENT_MODEL_NAME")
	}
	return cfg, err
}
