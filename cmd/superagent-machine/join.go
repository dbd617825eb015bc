package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/machine/uplink"
)

func init() {
	root.AddCommand(&cobra.Command{
		Use: "join CODE", Short: "Make this computer one of a team's machines", Args: cobra.ExactArgs(1),
		RunE: withSettings(join),
	})
}

func join(cmd *cobra.Command, cfg config.MachineFile, args []string) error {
	code, err := machine.ParseJoinCode(args[0])
	if err != nil {
		return err
	}
	// This much lets work be sent its way before it has ever run.
	profile := machine.Profile{System: runtime.GOOS + "/" + runtime.GOARCH, Allow: cfg.Allow}
	m, err := uplink.Join(cmd.Context(), cfg.DataDir, code, profile)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Joined %s as %s, owned by %s. Its policy is read from %s.\n"+
		"Start it with superagent-machine run, or have it always run with superagent-machine install.\n",
		m.Addr, m.Name, m.Owner, cfg.Path)
	return err
}
