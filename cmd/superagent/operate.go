package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"superagent/internal/config"
	"superagent/internal/console/api"
)

func init() {
	root.AddCommand(
		remote("login [PERSON]", "Print a link that signs you, or someone else, in to the console",
			cobra.MaximumNArgs(1),
			func(in invocation) (api.Link, error) { return in.client.Link(in.ctx(), in.words(0)) },
			func(l api.Link) string {
				return "This signs in " + l.Person + ", once, within 15 minutes:\n" + l.URL + "\n"
			}),
		order("logout PERSON", "End all of a person's sessions in the console",
			cobra.ExactArgs(1), "Signed out everywhere.",
			func(in invocation) error { return in.client.SignOut(in.ctx(), in.args[0]) }),
		remote("inbox", "List the approvals, questions and budgets that wait for you",
			cobra.NoArgs, route[api.Inbox]("/inbox"), describeInbox),
		pagedList("incidents", "List the faults that the Watchdog found", "/incidents", describeIncidents),
		spendCommand(), modelCommand(),
	)
}

func describeInbox(inbox api.Inbox) string {
	var rows [][]string
	for _, a := range inbox.Approvals {
		needs := "approval"
		if a.AtMachine {
			needs += " at " + a.Machine
		}
		rows = append(rows, []string{a.ID, needs, a.Title, a.Reason})
	}
	for _, t := range inbox.Tasks {
		rows = append(rows, []string{t.ID, t.Needs, t.Title, cmp.Or(t.Question, t.Account)})
	}
	return tabulate(rows, "ID\tNEEDS\tTITLE\tABOUT", slices.Clone)
}

func describeIncidents(page api.Incidents) string {
	return tabulate(page.Incidents, "ID\tOPENED\tCLEARED\tKIND\tWHAT\tDONE", func(i api.Incident) []string {
		cleared := "not yet"
		if !i.ClosedAt.IsZero() {
			cleared = api.Since(i.ClosedAt)
		}
		return []string{i.ID, api.Since(i.OpenedAt), cleared, i.Kind, i.Text, i.Action}
	})
}

func spendCommand() *cobra.Command {
	cmd := remote("spend", "Show what the models have cost, and raise budgets",
		cobra.NoArgs, route[api.Spend]("/spend"), func(s api.Spend) string {
			days := slices.DeleteFunc(s.Days, func(d api.Day) bool { return d.All.Steps == 0 })
			if len(days) == 0 {
				return "Nothing was spent in the last 30 days.\n"
			}
			return tabulate(days, "DAY\tCALLS\tTOKENS\tCOST", func(d api.Day) []string {
				return []string{
					d.Day, fmt.Sprint(d.All.Steps), api.Count(d.All.Tokens) + d.All.Caveat(), api.Money(d.All.Money),
				}
			}) + "\n" + tabulate(s.Accounts, "ACCOUNT\tTODAY\tOF ITS BUDGET\t30 DAYS", func(a api.Account) []string {
				return []string{a.Name, a.Today.Brief(), fmt.Sprintf("%.0f%%", 100*a.Used), a.Month.Brief()}
			})
		})
	raise := order("raise ACCOUNT", "Give an account, or a task by its id, its budget over again",
		cobra.ExactArgs(1), "Raised.",
		func(in invocation) error { return in.client.Raise(in.ctx(), in.args[0]) })
	cmd.AddCommand(completing(raise, "/spend", func(s api.Spend) []cobra.Completion {
		return offer(s.Accounts, func(a api.Account) (string, string) { return a.Name, a.Today.Brief() + " today" })
	}))
	return cmd
}

func modelCommand() *cobra.Command {
	describe := func(m api.Models) string {
		if m.Problem != "" {
			return m.Problem + "\n"
		}
		return tabulate([][]string{{"Router", m.Router.Name, m.Router.BaseURL}, {"tasks", m.Task.Name, m.Task.BaseURL}},
			"FOR\tMODEL\tAT", slices.Clone)
	}
	var (
		choice  config.Choice
		withKey bool
	)
	set := remote("set BASE_URL [NAME]", "Test a model and use it, unless the settings name one",
		cobra.RangeArgs(1, 2), func(in invocation) (api.Models, error) {
			choice.BaseURL, choice.Name = in.args[0], in.words(1)
			if withKey {
				key, err := io.ReadAll(in.cmd.InOrStdin())
				choice.APIKey = string(key)
				if err != nil {
					return api.Models{}, err
				}
			}
			return in.client.ChooseModel(in.ctx(), choice)
		}, describe)
	set.Flags().BoolVar(&withKey, "key-stdin", false, "read the API key from standard input")
	set.Flags().IntVar(&choice.ContextTokens, "context-tokens", 0, "the size of its context")
	cmd := remote("model", "Show or choose the model", cobra.NoArgs, route[api.Models]("/model"), describe)
	cmd.AddCommand(set)
	return cmd
}
