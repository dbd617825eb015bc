package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"superagent/internal/lab/chaos"
)

func init() {
	var (
		o       = chaos.Options{Size: chaos.Full}
		short   bool
		without string
		guards  = strings.Join(slices.Sorted(maps.Keys(chaos.Guards)), ", ")
	)
	cmd := &cobra.Command{
		Use: "chaos", Short: "Serve requests while processes die and connections fail, " +
			"and check that nothing is lost or repeated", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			guard, known := chaos.Guards[without]
			if without != "" && !known {
				return fmt.Errorf("--without: there is no guard %q; the guards are %s", without, guards)
			}
			o.Out = cmd.OutOrStdout()
			if short {
				o.Size = chaos.Short
			}
			if o.Dir, err = os.MkdirTemp("", "superagent-chaos-"); err != nil {
				return err
			}
			if known {
				err = campaignWithout(cmd.Context(), o, guard)
			} else {
				err = campaign(cmd.Context(), o)
			}
			if err != nil {
				return fmt.Errorf("%w; the logs and data are in %s", err, o.Dir)
			}
			return os.RemoveAll(o.Dir)
		},
	}
	flags := cmd.Flags()
	flags.Uint64Var(&o.Seed, "seed", 1, "fixes the requests and the faults")
	flags.IntVar(&o.Requests, "requests", o.Requests, "how many requests to make")
	flags.IntVar(&o.Faults, "faults", o.Faults, "how often to kill a process or break connections")
	flags.DurationVar(&o.Span, "span", o.Span, "the time over which they come")
	flags.DurationVar(&o.Outage, "outage", o.Outage, "how long Temporal is away, half way through")
	flags.BoolVar(&o.SQLite, "sqlite", false, "both replicas share a SQLite store, in place of PostgreSQL")
	flags.BoolVar(&short, "short", false, "a campaign of about a minute")
	flags.StringVar(&without, "without", "",
		"build this checkout without a guard, and succeed only if the checker notices: "+guards)
	for _, size := range []string{"requests", "faults", "span", "outage"} {
		cmd.MarkFlagsMutuallyExclusive("short", size)
	}
	root.AddCommand(cmd)
}

// campaign tries the programs that are beside this one.
func campaign(ctx context.Context, o chaos.Options) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	o.Programs = filepath.Dir(self)
	for _, name := range []string{"superagent", "superagent-machine"} {
		if _, err := os.Stat(filepath.Join(o.Programs, name)); err != nil {
			return fmt.Errorf("run make build first: %w", err)
		}
	}
	breaches, err := chaos.Run(ctx, o)
	if len(breaches) > 0 {
		return cmp.Or(err, errors.New("promises were broken"))
	}
	return err
}

func campaignWithout(ctx context.Context, o chaos.Options, guard chaos.Guard) error {
	o.Programs = o.Dir
	if err := guard.BuildWithout(ctx, o.Programs); err != nil {
		return err
	}
	breaches, err := chaos.Run(ctx, o)
	if len(breaches[guard.Keeps]) == 0 {
		return cmp.Or(err, fmt.Errorf("the guard was removed, and yet the checker found no %s", guard.Keeps))
	}
	_, err = fmt.Fprintf(o.Out, "\nWithout the guard, the checker found %s, as it should.\n", guard.Keeps)
	return err
}
