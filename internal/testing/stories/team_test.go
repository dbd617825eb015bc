package stories

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spf13/viper"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"superagent/internal/config"
	"superagent/internal/console/api"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/testing/testkit"
	"superagent/internal/testing/teststore"
	"superagent/workers"
)

// patience is only how long a failure takes to show.
var patience time.Duration

func init() {
	flag.DurationVar(&patience, "patience", slowdown*3*time.Minute, "how long a story waits for anything")
}

const (
	apiToken = "story-token"
	general  = "C0GENERAL"
	ana, ben = "U0ANA", "U0BEN"
)

type (
	// settings are keys of the settings file, with dots.
	settings map[string]any
	turn     = scripted.Turn
	args     = scripted.Args
	answer   = fakemodel.Response
	message  = fakeslack.Message
)

// team is one instance of superagent and the services around it.
type team struct {
	testing.TB
	slack    *fakeslack.Server
	model    *fakemodel.Server
	temporal client.Client
	store    *store.Store
	api      *api.Client
	url      string
	// dir holds the settings file and the data. root is where commands run.
	dir, root string
	settings  *viper.Viper
	stop      func()
	log       *storyLog
	override  atomic.Pointer[func(context.Context, turn) *answer]
}

// newTeam starts a server in this process.
func newTeam(t testing.TB, changes ...settings) *team {
	tm := prepare(t, changes...)
	tm.start()
	return tm
}

// serial is for a story that must have no other running beside it.
type serial struct{ *testing.T }

// prepare sets up everything but the server.
func prepare(t testing.TB, changes ...settings) *team {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	if slices.ContainsFunc(changes, func(s settings) bool {
		return s["temporal.address"] == "" || s["database.url"] == ""
	}) {
		embeddedOnly(t)
	}
	tm := &team{
		TB: t, slack: fakeslack.New(), dir: t.TempDir(), root: t.TempDir(), settings: viper.New(), stop: func() {},
	}
	tm.model, tm.log = fakemodel.New(tm.answer), newStoryLog(t)
	var namespace string
	namespace, tm.temporal = newNamespace(t)
	tm.set(settings{
		"data_dir": filepath.Join(tm.dir, "data"), "http.addr": "127.0.0.1:0",
		"http.token": apiToken, "gateway.addr": "127.0.0.1:0",
		"temporal.address": temporalAddress, "temporal.namespace": namespace, "shutdown.grace": "2s",
		"progress.after": "0s", // it would come or not with the load
		"model.base_url": tm.model.URL, "model.name": "scripted",
		"slack.bot_token": fakeslack.BotToken, "slack.signing_secret": fakeslack.SigningSecret,
		"slack.api_url":      tm.slack.URL(),
		"local_machine.mode": "open", "local_machine.allow": []string{"everyone"},
		"local_machine.roots": []string{tm.root},
	})
	if onCluster {
		tm.set(settings{"database.url": testkit.Postgres(t)})
	}
	for _, change := range changes {
		tm.set(change)
	}
	t.Cleanup(func() {
		tm.stop()
		tm.model.Close()
		tm.slack.Close()
		assert.Empty(t, tm.model.Violations(), "requests that a provider would refuse")
		// Jobs outlive their server by design, and one may still be writing.
		tm.await("the folders to be removed", func() bool {
			return errors.Join(os.RemoveAll(tm.dir), os.RemoveAll(tm.root)) == nil
		})
	})
	return tm
}

func (tm *team) set(change settings) {
	for key, value := range change {
		tm.settings.Set(key, value)
	}
	require.NoError(tm, tm.settings.WriteConfigAs(tm.file()))
}

func (tm *team) file() string { return filepath.Join(tm.dir, "superagent.yaml") }

func (tm *team) config() config.Server {
	cfg, err := config.Load(tm.file(), nil)
	require.NoError(tm, err)
	return cfg
}

func (tm *team) start(roles ...string) {
	log := slog.New(slog.NewTextHandler(tm.log, &slog.HandlerOptions{Level: slog.LevelInfo}))
	if onCluster {
		tm.startReplicas(roles, log)
		return
	}
	cfg := tm.config()
	if store.Find(cfg.Database.URL, cfg.DataDir) != nil { // the real binaries make their own
		require.NoError(tm, teststore.Create(cfg.DataDir))
	}
	server, err := workers.Start(tm.Context(), cfg, roles, log)
	require.NoError(tm, err)
	tm.stop = server.Stop
	tm.reach(server.URL)
}

func (tm *team) restart(change settings) {
	tm.stop()
	tm.set(change)
	tm.start()
}

func (tm *team) reach(url string) {
	tm.url, tm.api = url, api.NewClient(url, apiToken)
	tm.slack.SendTo(url + "/webhooks/slack")
	if tm.store == nil {
		cfg := tm.config()
		s, err := store.Open(tm.Context(), cfg.Database.URL, cfg.DataDir)
		require.NoError(tm, err)
		tm.store = s
		tm.Cleanup(func() { _ = s.Close() })
	}
}

// script has fn answer the model's requests. Where it returns nil, scripted.Plain does.
func (tm *team) script(fn func(context.Context, turn) *answer) { tm.override.Store(&fn) }

func (tm *team) answer(ctx context.Context, r fakemodel.Request) answer {
	t := scripted.Read(r)
	if fn := tm.override.Load(); fn != nil {
		if a := (*fn)(ctx, t); a != nil {
			return *a
		}
	}
	return scripted.Plain(t)
}

func do(calls ...fakemodel.Call) *answer { return new(scripted.Do(calls...)) }

// turns returns the model's requests that keep accepts.
func (tm *team) turns(keep func(turn) bool) (list []turn) {
	for _, r := range tm.model.Requests() {
		if t := scripted.Read(r); keep(t) {
			list = append(list, t)
		}
	}
	return list
}

func (tm *team) routerCalls() int { return len(tm.turns(turn.IsRouter)) }

// awaitTurn waits for a request, from the Router or a task as who says, that brings a line.
func (tm *team) awaitTurn(who func(turn) bool, kind, words string) (found turn) {
	tm.Helper()
	tm.await("the model to hear "+kind+" "+words, func() bool {
		list := tm.turns(func(t turn) bool { return who(t) && t.Has(kind, words) })
		if len(list) > 0 {
			found = list[0]
		}
		return len(list) > 0
	})
	return found
}

func (tm *team) await(what string, ready func() bool) {
	tm.Helper()
	deadline := time.After(patience)
	for pause := 10 * time.Millisecond; !ready(); pause = min(pause*5/4, 100*time.Millisecond) {
		select {
		case <-time.After(pause):
		case <-deadline:
			tm.dump()
			tm.Fatal("gave up waiting for " + what)
		}
	}
}

// keepToOneDay is for a story that counts something by the day, which starts again at midnight UTC.
func (tm *team) keepToOneDay() {
	tm.await("a day that will outlast the story", func() bool {
		return store.Now().Day() == store.Now().Add(patience*2/3).Day()
	})
}

func (tm *team) dump() {
	for _, t := range tm.turns(func(turn) bool { return true }) {
		tm.Logf("model (router: %t) heard %.900v", t.IsRouter(), t.New)
	}
	for _, m := range tm.slack.Messages(func(message) bool { return true }) {
		tm.Logf("slack %s in %s: %.200s", m.User, m.ThreadTS, m.Text)
	}
}

func read[T any](tm *team, fn func(*store.Tx) T) T {
	value, err := store.Get(tm.Context(), tm.store, fn)
	require.NoError(tm, err)
	return value
}

func (tm *team) tasks() []api.Task {
	tasks, err := tm.api.Tasks(tm.Context())
	require.NoError(tm, err)
	return tasks
}

func (tm *team) triggers() []api.Trigger {
	triggers, err := tm.api.Triggers(tm.Context())
	require.NoError(tm, err)
	return triggers
}

// written returns a file that a command wrote, or nothing.
func (tm *team) written(name string) string {
	text, _ := os.ReadFile(filepath.Join(tm.root, name))
	return strings.TrimSpace(string(text))
}

// untilReleased is a command that runs until release is called, or the story's folder is gone.
const untilReleased = `while [ ! -e released ] && [ -d "$PWD" ]; do sleep 0.1; done`

func (tm *team) release() {
	require.NoError(tm, os.WriteFile(filepath.Join(tm.root, "released"), nil, 0o600))
}

// gate holds a scripted answer back until it is opened.
type gate chan struct{}

func (g gate) pass(ctx context.Context) {
	select {
	case <-g:
	case <-ctx.Done():
	}
}
