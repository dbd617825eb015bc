package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"superagent/internal/config"
	"superagent/internal/lab"
	"superagent/internal/lab/inprocess"
	"superagent/internal/service/github"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/fakeslack"
)

func init() {
	var (
		file           string
		scripted, exit bool
	)
	cmd := &cobra.Command{
		Use: "demo", Short: "Play one request from Slack to a merged pull request", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			own, err := config.Load(file, nil)
			if err != nil {
				return err
			}
			if scripted || !own.Models.Router.Fixed() || !own.Models.Task.Fixed() {
				own.Models = config.Models{}
			}
			return (&demo{out: cmd.OutOrStdout(), shown: map[string]bool{}}).run(cmd.Context(), own.Models, exit)
		},
	}
	cmd.Flags().StringVar(&file, "config", "",
		"settings file, of which only the models are used (default ./superagent.yaml, if there is one)")
	cmd.Flags().BoolVar(&scripted, "scripted", false, "use the scripted model even if a real one is set")
	cmd.Flags().BoolVar(&exit, "exit", false, "stop at the end of the story")
	root.AddCommand(cmd)
}

// demo plays the people's part, and prints what they would see.
type demo struct {
	*lab.Lab
	out    io.Writer
	thread fakeslack.Message
	shown  map[string]bool
}

func (d *demo) run(ctx context.Context, models config.Models, exit bool) error {
	dir, err := os.MkdirTemp("", "superagent-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	options := lab.Options{
		Dir: dir, Models: models, Files: lab.RetriesFiles, UI: true,
		Settings: lab.Settings{"people": []lab.Settings{{"name": "Ana", "slack": "U0ANA", "github": "ana"}}},
		Log:      slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})),
	}
	d.print("superagent, Temporal and git are real here. Slack and GitHub are stand-ins on this computer.")
	if models.Router.Ready() && models.Task.Ready() {
		d.print("The models are real, and their calls are billed to you: %s and %s.",
			models.Router.Name, models.Task.Name)
	} else {
		options.Script = lab.RetriesScript
		d.print("The model is scripted: its words and edits are fixed. Name a model in the settings for a real one.")
	}
	if d.Lab, err = inprocess.Start(ctx, options); err != nil {
		return err
	}
	defer d.Stop()
	if err := d.showUI(ctx); err != nil {
		return err
	}
	if err := d.play(ctx); err != nil || exit {
		return err
	}
	d.print("\nEvery step is in the Temporal UI. Start from the workflow \"router\".")
	if err := d.showUI(ctx); err != nil {
		return err
	}
	d.print("The repository is in %s. Ctrl-C stops the demo and removes its files.", d.Repo.Dir())
	<-ctx.Done()
	return nil
}

func (d *demo) showUI(ctx context.Context) error {
	link, err := d.API.Link(ctx, "")
	if err == nil {
		d.print("Temporal UI: %s, once you have signed in at %s\n", d.Config.Temporal.UIURL, link.URL)
	}
	return err
}

func (d *demo) play(ctx context.Context) (err error) {
	d.Repo.Allow("ana", "ben")
	d.say("Slack", "Ana", "@superagent "+lab.RetriesRequest)
	d.thread, err = d.Slack.Say(fakeslack.Message{
		Channel: "C0SHOP", User: "U0ANA", Text: fakeslack.Mention + " " + lab.RetriesRequest,
	})
	if err != nil {
		return err
	}
	if err := d.watch(ctx); err != nil {
		return err
	}
	if issues := d.Repo.Issues(); len(issues) == 0 || !issues[0].IsPull() {
		return errors.New("the agent opened no pull request, so the story cannot go on")
	}
	for _, act := range []func(){d.review, d.runCI, d.runCI, d.merge} {
		act()
		if err := d.watch(ctx); err != nil {
			return err
		}
	}
	d.print("\nfetch.sh on main:\n\n    %s",
		strings.ReplaceAll(d.Repo.File(fakegithub.DefaultBranch, "fetch.sh"), "\n", "\n    "))
	tasks, err := d.API.Tasks(ctx)
	d.print("\nTasks: %d. Pull requests: %d.", len(tasks), len(d.Repo.Issues()))
	return err
}

func (d *demo) review() {
	lines := strings.Split(d.Repo.File(d.Repo.Issue(1).Head, "fetch.sh"), "\n")
	line := 1 + max(0, slices.IndexFunc(lines, func(text string) bool { return strings.Contains(text, "sleep") }))
	d.print("")
	d.say("GitHub", "Ben", fmt.Sprintf("(review of fetch.sh:%d) %s", line, lab.RetriesReview))
	d.Repo.Review(1, "ben", fakegithub.ChangesRequested, "",
		fakegithub.Comment{Path: "fetch.sh", Line: line, Body: lab.RetriesReview})
}

func (d *demo) runCI() {
	head := d.Repo.Issue(1).Head
	job := lab.RetriesCI(d.Repo, head)
	d.print("")
	d.say("GitHub", "CI", fmt.Sprintf("(on %.7s) %s", head, job.Log))
	d.Repo.RunCI(head, job)
}

func (d *demo) merge() {
	d.say("GitHub", "Ben", "(merges #1)")
	d.Repo.Merge(1, "ben")
}

// watch prints what the agent does until it has nothing left to do.
func (d *demo) watch(ctx context.Context) error {
	return lab.Await(ctx, func() (bool, error) {
		resting, err := store.Get(ctx, d.Store, lab.AtRest)
		for _, issue := range d.Repo.Issues() {
			d.agent("GitHub", fmt.Sprintf("(opens #%d from %s)", issue.Number, issue.Branch))
			for _, c := range issue.Replies() {
				text := strings.TrimSpace(github.Visible(c.Body))
				if c.ReplyTo != 0 {
					text = "(in the review thread) " + text
				}
				d.agent("GitHub", text)
			}
		}
		for _, m := range d.Slack.Replies(d.thread) {
			d.agent("Slack", m.Text)
		}
		if approvals, _ := d.API.Approvals(ctx); len(approvals) > 0 {
			d.agent("Machine", "(waits for your approval; give it with: bin/superagent chat --config "+d.File+")")
		}
		return resting, err
	})
}

// agent prints something of the agent's, once.
func (d *demo) agent(place, text string) {
	if !d.shown[place+text] {
		d.shown[place+text] = true
		d.say(place, "superagent", text)
	}
}

func (d *demo) say(place, who, text string) {
	d.print("%-7s %-11s %s", place, who,
		strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n"+strings.Repeat(" ", 20)))
}

func (d *demo) print(format string, args ...any) { _, _ = fmt.Fprintf(d.out, format+"\n", args...) }
