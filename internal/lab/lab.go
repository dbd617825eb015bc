// Package lab runs the real system among stand-ins for Slack, GitHub and the
// model, all on loopback. Demos and measurements start from here.
package lab

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/viper"

	"superagent/internal/config"
	"superagent/internal/console/api"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/work"
)

// RepoName is the one repository that the agent serves.
const RepoName = "acme/shop"

// Settings are keys of the settings file, with dots.
type Settings = map[string]any

// Options describe a lab.
type Options struct {
	// Dir holds everything that the lab writes.
	Dir string
	// Script plays the model, and its commands run unasked. Without one,
	// Models are used, and the machine keeps its default policy.
	Script fakemodel.Script
	Models config.Models
	// Files are the repository's first commit.
	Files fakegithub.Files
	// Settings override the lab's own.
	Settings Settings
	// UI starts the Temporal UI too.
	UI  bool
	Log *slog.Logger
}

// Lab is one running instance and the services around it.
type Lab struct {
	Slack  *fakeslack.Server
	GitHub *fakegithub.Server
	Repo   *fakegithub.Repo
	// Model is nil when the models are real.
	Model *fakemodel.Server

	// File is the settings file, through which "superagent chat" finds the server.
	File   string
	Config config.Server
	URL    string
	API    *api.Client
	Store  *store.Store

	stops []func()
}

// Prepare starts only the stand-ins, and writes the settings file. It removes the SUPERAGENT_
// variables from this process, since they could point the system at somebody's real services.
func Prepare(o Options) (*Lab, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, fmt.Errorf("the lab needs git: %w", err)
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SUPERAGENT_") {
			_ = os.Unsetenv(name)
		}
	}
	l := &Lab{
		Slack: fakeslack.New(), GitHub: fakegithub.New(filepath.Join(o.Dir, "github")),
		File: filepath.Join(o.Dir, "superagent.yaml"),
	}
	l.stops = []func(){l.Slack.Close, l.GitHub.Close}
	if o.Script != nil {
		l.Model = fakemodel.New(o.Script)
		l.OnStop(l.Model.Close)
	}
	if err := cmp.Or(os.MkdirAll(o.Dir, 0o700), l.configure(o)); err != nil {
		l.Stop()
		return nil, err
	}
	l.Repo = l.GitHub.AddRepo(RepoName, o.Files)
	return l, nil
}

// Reach points the stand-ins at a server that runs on the lab's settings, and opens its store.
func (l *Lab) Reach(ctx context.Context, url string) (err error) {
	l.URL, l.API = url, api.NewClient(url, l.Config.HTTP.Token)
	l.Slack.SendTo(url + "/webhooks/slack")
	l.GitHub.SendTo(url + "/webhooks/github")
	if l.Store != nil {
		return nil
	}
	if l.Store, err = store.Open(ctx, l.Config.Database.URL, l.Config.DataDir); err == nil {
		l.OnStop(func() { _ = l.Store.Close() })
	}
	return err
}

func (l *Lab) configure(o Options) (err error) {
	settings := Settings{
		"data_dir": filepath.Join(o.Dir, "data"), "http.addr": "127.0.0.1:0",
		"progress.after": "0s", // every post in a thread is counted as a reply
		"http.token":     rand.Text(), "gateway.addr": "127.0.0.1:0",
		"slack.bot_token": fakeslack.BotToken, "slack.signing_secret": fakeslack.SigningSecret,
		"slack.api_url": l.Slack.URL(),
		"github.token":  fakegithub.Token, "github.webhook_secret": fakegithub.WebhookSecret,
		"github.api_url": l.GitHub.URL(),
		"github.repos":   []string{RepoName}, "local_machine.allow": []string{"everyone"},
	}
	if l.Model != nil {
		settings["model.base_url"] = l.Model.URL
		settings["model.name"] = "scripted"
		settings["local_machine.mode"] = config.Open
	}
	maps.Copy(settings, o.Settings)
	file := viper.New()
	for key, value := range settings {
		file.Set(key, value)
	}
	file.SetConfigPermissions(0o600)
	if err := file.WriteConfigAs(l.File); err != nil {
		return err
	}
	// Real models stay out of the file, since they come with keys.
	l.Config, err = config.Load(l.File, nil)
	if l.Model == nil {
		l.Config.Models = o.Models
	}
	return err
}

// OnStop adds to what Stop ends.
func (l *Lab) OnStop(stop func()) { l.stops = append(l.stops, stop) }

// Stop ends the system and the stand-ins. It leaves their folder.
func (l *Lab) Stop() {
	for _, stop := range slices.Backward(l.stops) {
		stop()
	}
	l.stops = nil
}

// Await returns once ready says so, or ctx ends.
func Await(ctx context.Context, ready func() (bool, error)) error {
	for tick := time.Tick(20 * time.Millisecond); ; {
		if done, err := ready(); done || err != nil {
			return err
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// AtRest reports whether everything has been said, and only people can move the work on.
func AtRest(tx *store.Tx) bool {
	backlog := tx.Backlog()
	if len(tx.Mail.Open()) > 0 || len(tx.Wakeups.Oldest(1)) > 0 || backlog.Posts > 0 || backlog.Held > 0 {
		return false
	}
	return !slices.ContainsFunc(tx.Tasks.Active(math.MaxInt32), func(t store.Task) bool {
		waiting := work.Waiting(tx, t)
		return waiting.Kind != work.PullWait && waiting.Kind != work.AnswerWait
	})
}
