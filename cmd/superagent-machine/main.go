// Command superagent-machine lets a team's tasks work on this computer, within its owner's policy.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"superagent/internal/config"
)

var root = &cobra.Command{
	Use: "superagent-machine", Short: "Let superagent work on this computer",
	SilenceUsage: true, SilenceErrors: true,
}

var configFile = root.PersistentFlags().String("config", "",
	"policy file (default ~/.superagent/machine.yaml, if there is one)")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "superagent-machine:", err)
		os.Exit(1)
	}
}

// withSettings gives a command the machine's settings.
func withSettings(run func(*cobra.Command, config.MachineFile, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		cfg, err := config.LoadMachine(*configFile)
		if err != nil {
			return err
		}
		return run(cmd, cfg, args)
	}
}
