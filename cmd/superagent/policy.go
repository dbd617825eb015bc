package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"superagent/internal/config"
	"superagent/internal/console/api"
	"superagent/internal/work"
)

func init() { root.AddCommand(policyCommand(), notesCommand(), schedulesCommand()) }

// versionLine starts a printed policy, so that applying it later cannot undo someone's change unseen.
const versionLine = "# version %d\n"

func inForce(p api.Policy) string { return fmt.Sprintf("Version %d is in force.\n", p.Version) }

func policyCommand() *cobra.Command {
	cmd := remote("policy", "Print, change and roll back the rules, filters and prompts",
		cobra.NoArgs, route[api.Policy]("/policy"), func(p api.Policy) string {
			return fmt.Sprintf(versionLine, p.Version) + work.PolicyText(p.Policy)
		})
	apply := remote("apply", "Put in force a policy from standard input, as printed by superagent policy",
		cobra.NoArgs, applyPolicy, inForce)
	apply.Flags().String("why", "", "the reason, for the history")
	cmd.AddCommand(
		apply,
		pagedList("history", "List the versions, with what each changed",
			"/policy/versions", func(page api.Policies) (text string) {
				for _, p := range page.Versions {
					text += fmt.Sprintf("Version %d by %s, %s: %s\n%s",
						p.Version, p.Author, api.Since(p.At), cell(p.Why), indented(p.Diff))
				}
				return text
			}),
		completing(remote("rollback VERSION", "Put an earlier version in force again",
			cobra.ExactArgs(1), func(in invocation) (api.Policy, error) {
				version, err := strconv.Atoi(in.args[0])
				if err != nil {
					return api.Policy{}, fmt.Errorf("%q is not a version's number", in.args[0])
				}
				return in.client.RollBack(in.ctx(), version)
			}, inForce), "/policy/versions", func(page api.Policies) []cobra.Completion {
			return offer(page.Versions, func(p api.Policy) (string, string) { return strconv.Itoa(p.Version), p.Why })
		}),
		completing(pagedList("actions RULE", "List what a rule did, or would have done",
			"/rules/{}/actions", func(page api.Actions) string {
				return tabulate(page.Actions, "WHEN\tABOUT\tDONE\tTEXT", func(a api.Action) []string {
					return []string{api.Since(a.At), a.About, deed(a), a.Text}
				})
			}), "/policy", func(p api.Policy) []cobra.Completion {
			return offer(p.Policy.Rules, func(r config.Rule) (string, string) { return r.Name, r.Text })
		}),
	)
	return cmd
}

func applyPolicy(in invocation) (api.Policy, error) {
	text, err := config.ReadYAML(in.cmd.InOrStdin())
	if err != nil {
		return api.Policy{}, fmt.Errorf("the policy: %w", err)
	}
	change := api.PolicyChange{Why: in.cmd.Flag("why").Value.String()}
	if _, err := fmt.Sscanf(string(text), versionLine, &change.Base); err != nil {
		return api.Policy{},
			errors.New("the first line must name the version that was edited, as superagent policy prints it")
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&change.Policy); err != nil && !errors.Is(err, io.EOF) {
		return api.Policy{}, fmt.Errorf("the policy is not the YAML expected: %w", err)
	}
	return in.client.ChangePolicy(in.ctx(), change)
}

func notesCommand() *cobra.Command {
	cmd := pagedList("notes", "List, correct and remove what the agent keeps in mind",
		"/notes", func(page api.Notes) string {
			return tabulate(page.Notes, "ID\tFROM\tFOR\tWHEN\tTEXT", func(n api.Note) []string {
				return []string{n.ID, n.Person, cmp.Or(n.Audience, "the team"), api.Since(n.At), n.Text}
			})
		})
	for _, sub := range []*cobra.Command{
		order("edit ID TEXT", "Rewrite a note", cobra.MinimumNArgs(2), "Rewritten.", func(in invocation) error {
			return in.client.CorrectNote(in.ctx(), in.args[0], in.words(1))
		}),
		order("forget ID", "Remove a note", cobra.ExactArgs(1), "Forgotten.", func(in invocation) error {
			return in.client.ForgetNote(in.ctx(), in.args[0])
		}),
	} {
		cmd.AddCommand(completing(sub, "/notes", func(page api.Notes) []cobra.Completion {
			return offer(page.Notes, func(n api.Note) (string, string) { return n.ID, n.Text })
		}))
	}
	return cmd
}

func schedulesCommand() *cobra.Command {
	cmd := remote("schedules", "List and cancel reminders and recurring work",
		cobra.NoArgs, route[api.Schedules]("/schedules"), func(all api.Schedules) string {
			return tabulate(all.Schedules, "ID\tFOR\tWHEN\tTEXT", func(s api.Schedule) []string {
				when := s.Cron + " in " + s.Zone
				if s.Cron == "" {
					when = s.Due.Local().Format("2006-01-02 15:04")
				}
				return []string{s.ID, s.Person, when, s.Text}
			})
		})
	cancel := order("cancel ID", "End a schedule", cobra.ExactArgs(1), "Cancelled.", func(in invocation) error {
		return in.client.Unschedule(in.ctx(), in.args[0])
	})
	cmd.AddCommand(completing(cancel, "/schedules", func(all api.Schedules) []cobra.Completion {
		return offer(all.Schedules, func(s api.Schedule) (string, string) { return s.ID, s.Text })
	}))
	return cmd
}
