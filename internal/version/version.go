// Package version says which build a program is.
package version

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"superagent/internal/machine/uplink"
)

// release is set by the Makefile.
var release string

// String is the release, or else what Go recorded of the checkout.
func String() string {
	var recorded string
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = strings.Trim(info.Main.Version, "()")
	}
	return cmp.Or(release, recorded, "devel")
}

// Command prints the version.
func Command() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s %s (%s/%s, %s, machine protocol %d)\n",
				cmd.Root().Name(), String(), runtime.GOOS, runtime.GOARCH, runtime.Version(), uplink.Protocol)
			return err
		},
	}
}
