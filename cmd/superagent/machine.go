package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"superagent/internal/config"
	"superagent/internal/fleet"
	"superagent/internal/identity"
	"superagent/internal/machine"
	"superagent/internal/machine/gateway"
	"superagent/internal/store"
)

func init() {
	cmd := &cobra.Command{
		Use: "machine", Short: "Add, list, rotate and revoke machines; the server need not be running",
	}
	cmd.PersistentFlags().Bool("json", false, "print JSON")
	cmd.AddCommand(addMachineCommand(), listMachinesCommand(), rotateMachineCommand(), revokeMachineCommand())
	root.AddCommand(cmd)
}

// changeMachines runs change in one transaction, straight on the store.
func changeMachines(cmd *cobra.Command, change func(*store.Tx, config.Server) error) error {
	cfg, err := settings(cmd)
	if err != nil {
		return err
	}
	s, err := store.OpenAsIs(cmd.Context(), cfg.Database.URL, cfg.DataDir)
	if err != nil {
		return err
	}
	defer s.Close()
	return s.Write(cmd.Context(), func(tx *store.Tx) error { return change(tx, cfg) })
}

// printMachines prints value if --json was given, and otherwise text.
func printMachines[Value any](cmd *cobra.Command, value Value, text string) error {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(value)
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, text)
	return cmp.Or(err, table.Flush())
}

// codeCommand defines a command that ends by printing a join code.
func codeCommand(
	use, short string, issue func(tx *store.Tx, cfg config.Server, name string, life time.Duration) (string, error),
) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1)}
	life := cmd.Flags().Duration("expires", fleet.CodeLife, "how long the join code lasts")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *life <= 0 {
			return fmt.Errorf("--expires: %s is no time at all", *life)
		}
		var code, addr string
		err := changeMachines(cmd, func(tx *store.Tx, cfg config.Server) (err error) {
			if err = gateway.Prepare(tx, cfg.Gateway); err == nil {
				code, err = issue(tx, cfg, args[0], *life)
			}
			addr = tx.Marks.Get(fleet.AddressMark)
			return err
		})
		if err != nil {
			return err
		}
		var text string
		if host, _, _ := net.SplitHostPort(addr); net.ParseIP(host).IsLoopback() {
			text = "Only this computer can reach " + addr + ". For others, set gateway.addr and gateway.public_addr.\n"
		}
		text += fmt.Sprintf("Within %s, on %s, run superagent-machine join with this code:\n%s\n", *life, args[0], code)
		return printMachines(cmd, struct {
			Name    string    `json:"name"`
			Code    string    `json:"code"`
			Expires time.Time `json:"expires"`
		}{args[0], code, store.Now().Add(*life).UTC()}, text)
	}
	return cmd
}

func addMachineCommand() *cobra.Command {
	var m fleet.NewMachine
	cmd := codeCommand("add NAME", "Print a join code for a new machine",
		func(tx *store.Tx, cfg config.Server, name string, life time.Duration) (string, error) {
			m.Name, m.Owner = name, identity.People(cfg.People).Resolve(m.Owner)
			source, account, _ := strings.Cut(m.Owner, ":")
			isHandle := account != "" && (source == store.Email || tx.Services.Of(source).Medium != "")
			if !isHandle && m.Owner != machine.Operator &&
				!slices.ContainsFunc(cfg.People, func(p config.Person) bool { return p.Name == m.Owner }) {
				return "", fmt.Errorf(
					"--owner: %q is not a name from people, a Slack member id, or a handle such as github:octocat",
					m.Owner)
			}
			return fleet.AddMachine(tx, m, life)
		})
	cmd.Flags().StringVar(&m.Owner, "owner", machine.Operator,
		"who approves its commands: a name from people, a Slack member id, or a handle")
	cmd.Flags().BoolVar(&m.Shared, "shared", false,
		"let it be chosen for other people's work, if its own policy allows them")
	return cmd
}

func rotateMachineCommand() *cobra.Command {
	return codeCommand("rotate NAME", "End a machine's token, and print a new join code",
		func(tx *store.Tx, _ config.Server, name string, life time.Duration) (string, error) {
			return fleet.RotateMachine(tx, name, life)
		})
}

func revokeMachineCommand() *cobra.Command {
	return &cobra.Command{
		Use: "revoke NAME", Short: "Shut a machine out, and give up on its calls", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := changeMachines(cmd, func(tx *store.Tx, _ config.Server) error {
				return fleet.RevokeMachine(tx, args[0], machine.Operator)
			})
			if err != nil {
				return err
			}
			return printMachines(cmd, struct {
				Revoked string `json:"revoked"`
			}{args[0]}, "Revoked "+args[0]+".\n")
		},
	}
}

func listMachinesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the machines", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var list []gateway.Listing
			err := changeMachines(cmd, func(tx *store.Tx, _ config.Server) error {
				list = gateway.List(tx)
				return nil
			})
			if err != nil {
				return err
			}
			text := "NAME\tOWNER\tSHARED\tSTATE\tLAST SEEN\tCALLS\tSYSTEM\tMODE\tLABELS\n"
			for _, m := range list {
				seen, shared := "never", "no"
				if !m.SeenAt.IsZero() {
					seen = m.SeenAt.Local().Format("2006-01-02 15:04")
				}
				if m.Shared {
					shared = "yes"
				}
				text += fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%d\t%s\t%s\t%s\n",
					m.Name, m.Owner, shared, m.State, seen, m.Calls,
					machineWords(m.System), machineWords(m.Mode), machineWords(m.Labels...))
			}
			return printMachines(cmd, list, text)
		},
	}
}

// machineWords makes what a machine said of itself safe for a terminal.
func machineWords(words ...string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, cmp.Or(strings.Join(words, ","), "-"))
}
