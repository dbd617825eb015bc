package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"

	"superagent/internal/console/api"
	"superagent/internal/view"
)

const (
	defaultRows = 20
	cellWidth   = 70
)

// invocation is one use of a command that talks to a running server.
type invocation struct {
	cmd    *cobra.Command
	client *api.Client
	args   []string
}

func (in invocation) ctx() context.Context { return in.cmd.Context() }

// words joins the arguments from the nth on, so that a sentence needs no quotes.
func (in invocation) words(n int) string { return strings.Join(in.args[n:], " ") }

// remote defines a command that prints its answer for people or, with --json, as it came.
func remote[Answer any](
	use, short string, args cobra.PositionalArgs, ask func(invocation) (Answer, error), text func(Answer) string,
) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: args, ValidArgsFunction: cobra.NoFileCompletions}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client, err := connect(cmd)
		if err != nil {
			return err
		}
		answer, err := ask(invocation{cmd, client, args})
		switch {
		case err != nil:
			return err
		case *asJSON:
			return json.NewEncoder(cmd.OutOrStdout()).Encode(answer)
		}
		_, err = io.WriteString(cmd.OutOrStdout(), spelledOut(text(answer)))
		return err
	}
	return cmd
}

// order defines a command that changes something, and says that it is done.
func order(use, short string, args cobra.PositionalArgs, done string, do func(invocation) error) *cobra.Command {
	return remote(use, short, args, func(in invocation) (api.Done, error) { return api.Done{}, do(in) },
		func(api.Done) string { return done + "\n" })
}

// route reads a path, in which each {} is an argument. The flags that are named go along as parameters.
func route[Answer any](path string, flags ...string) func(invocation) (Answer, error) {
	return func(in invocation) (Answer, error) {
		filled, query := path, url.Values{}
		for _, arg := range in.args {
			filled = strings.Replace(filled, "{}", url.PathEscape(arg), 1)
		}
		for _, name := range flags {
			query.Set(name, in.cmd.Flag(name).Value.String())
		}
		return api.Get[Answer](in.ctx(), in.client, filled, query)
	}
}

// pagedList defines a command that prints one page of a list.
func pagedList[Answer interface{ Following() int64 }](
	use, short, path string, text func(Answer) string, flags ...string,
) *cobra.Command {
	cmd := remote(use, short, cobra.ExactArgs(strings.Count(path, "{}")),
		route[Answer](path, append(flags, "before", "limit")...), func(page Answer) string {
			if next := page.Following(); next != 0 {
				return text(page) + fmt.Sprintf("\nThere are more: add --before %d\n", next)
			}
			return text(page)
		})
	cmd.Flags().Int64("before", 0, "go on from where the last page ended")
	cmd.Flags().Int("limit", defaultRows, fmt.Sprint("how many to list, up to ", api.MaxLimit))
	return cmd
}

// completing has the shell offer, for a command's first argument, the items that a route lists.
func completing[Answer any](cmd *cobra.Command, path string, offers func(Answer) []cobra.Completion) *cobra.Command {
	cmd.ValidArgsFunction = func(
		cmd *cobra.Command, args []string, _ string,
	) ([]cobra.Completion, cobra.ShellCompDirective) {
		client, err := connect(cmd)
		if err != nil || len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		list, _ := api.Get[Answer](cmd.Context(), client, path, nil) // with no server there is nothing to offer
		return offers(list), cobra.ShellCompDirectiveNoFileComp
	}
	return cmd
}

func offer[Item any](items []Item, describe func(Item) (id, words string)) (offers []cobra.Completion) {
	for _, item := range items {
		id, words := describe(item)
		offers = append(offers, cobra.CompletionWithDesc(id, spelledOut(cell(words))))
	}
	return offers
}

// tabulate lays items out under a heading whose columns are parted by tabs.
func tabulate[Item any](items []Item, heading string, row func(Item) []string) string {
	if len(items) == 0 {
		return "There are none.\n"
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, heading)
	for _, item := range items {
		cells := row(item)
		for i := range cells {
			cells[i] = cell(cells[i])
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // a Builder takes every write
	return text.String()
}

func cell(text string) string {
	return cmp.Or(view.Clip(strings.Join(strings.Fields(text), " "), cellWidth), "-")
}

// spelledOut spells out whatever a terminal would obey, or would not show.
func spelledOut(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// indented sets outside text apart, so that it cannot pass for the command's own.
func indented(text string) string {
	text = strings.TrimRight(text, "\n")
	if text == "" {
		return ""
	}
	return "  | " + strings.ReplaceAll(text, "\n", "\n  | ") + "\n"
}
