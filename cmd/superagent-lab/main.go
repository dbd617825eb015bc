// Command superagent-lab runs superagent among stand-ins, to show it and to measure it.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// root gets its subcommands from the files that define them.
var root = &cobra.Command{
	Use: "superagent-lab", Short: "Run superagent among stand-ins for the services around it",
	SilenceUsage: true, SilenceErrors: true,
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "superagent-lab:", err)
		os.Exit(1)
	}
}
