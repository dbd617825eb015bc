package bench

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"superagent/internal/config"
	"superagent/internal/lab"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/fakemodel"
)

// pollEvery is slow, to stay out of the way. Times are taken by the stand-ins, not by polling.
const pollEvery = 100 * time.Millisecond

var (
	apiAddress      = regexp.MustCompile(`(http://\S+)/api/v1`)
	temporalAddress = regexp.MustCompile(`Temporal +(\S+:\d+)`)
	residentBytes   = regexp.MustCompile(`(?m)^process_resident_memory_bytes (\S+)`)
)

// starting lets one server start at a time, since a start takes a whole core.
var starting sync.Mutex

// server is the real program, with its embedded Temporal server, among stand-ins.
type server struct {
	*lab.Lab
	options  Options
	dir      string
	keys     []string
	cmd      *exec.Cmd
	temporal string
	// readyIn is how long its last start took.
	readyIn time.Duration
	undo    []func()
}

// withServer runs fn against a new server. A role that has no real model has the script.
func (r *run) withServer(
	ctx context.Context, script fakemodel.Script, models config.Models, fn func(*server) error,
) (err error) {
	s := &server{options: r.Options}
	if s.dir, err = os.MkdirTemp("", "superagent-bench-"+r.Scenario+"-"); err != nil {
		return err
	}
	if err = s.prepare(ctx, script, models); err == nil {
		err = s.start(ctx)
	}
	if err == nil {
		err = fn(s)
	}
	s.kill()
	for _, undo := range slices.Backward(s.undo) {
		undo()
	}
	// A job's supervisor waits for a server to collect its result, for as long as its journal is there.
	_ = os.RemoveAll(filepath.Join(s.dir, "data", "machine"))
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w (the server's log is in %s)", err, s.dir)
	}
	if !r.Keep {
		_ = os.RemoveAll(s.dir)
	}
	return err
}

func (s *server) prepare(ctx context.Context, script fakemodel.Script, models config.Models) (err error) {
	settings := lab.Settings{
		"temporal.port": 0, "temporal.ui_port": 0, "local_machine.max_jobs": s.options.Running + 56,
	}
	unlimited := []string{"task", "person"}
	if !models.Router.Ready() && !models.Task.Ready() {
		unlimited = append(unlimited, "day")
	}
	for _, budget := range unlimited {
		settings["budgets."+budget+".steps"], settings["budgets."+budget+".tokens"] = 0, 0
	}
	for role, m := range map[string]config.Model{"router": models.Router, "task": models.Task} {
		if m.Ready() {
			settings["models."+role] = lab.Settings{
				"base_url": m.BaseURL, "name": m.Name,
				"context_tokens": m.ContextTokens, "max_output_tokens": m.MaxOutputTokens,
				"reasoning": m.Reasoning, "protocol": m.Protocol, "max_calls": m.MaxCalls,
			}
			s.keys = append(s.keys, "SUPERAGENT_MODELS_"+strings.ToUpper(role)+"_API_KEY="+m.APIKey)
		}
	}
	if models.Task.Ready() {
		settings["local_machine.mode"] = config.Sandbox
	}
	if s.options.Database != "" {
		url, drop, err := newSchema(ctx, s.options.Database)
		if err != nil {
			return err
		}
		settings["database.url"], s.undo = url, append(s.undo, drop)
	}
	maps.Copy(settings, s.options.Settings)
	s.Lab, err = lab.Prepare(lab.Options{
		Dir: s.dir, Script: script, Settings: settings, Files: fakegithub.Files{"README.md": "A shop.\n"},
	})
	if err == nil {
		s.undo = append(s.undo, s.Stop)
	}
	return err
}

// start returns once the server says that it is ready.
func (s *server) start(ctx context.Context) error {
	log, err := os.OpenFile(filepath.Join(s.dir, "server.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.CommandContext(ctx, s.options.Binary, "serve", "--config", s.File)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "TEMPORAL_")
	}), s.keys...)
	cmd.Stderr = log
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	starting.Lock()
	defer starting.Unlock()
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return err
	}
	s.cmd = cmd
	defer time.AfterFunc(s.options.Patience, func() { _ = cmd.Process.Kill() }).Stop()
	var printed string
	for lines := bufio.NewScanner(out); lines.Scan(); {
		printed += lines.Text() + "\n"
		api, temporal := apiAddress.FindStringSubmatch(printed), temporalAddress.FindStringSubmatch(printed)
		if api != nil && temporal != nil {
			s.readyIn, s.temporal = time.Since(began), temporal[1]
			return s.Reach(ctx, api[1])
		}
	}
	return errors.New("the server ended before it was ready")
}

// kill is kill -9.
func (s *server) kill() {
	if s.cmd != nil {
		_ = s.cmd.Process.Kill()
		_ = s.cmd.Wait()
		s.cmd = nil
	}
}

// megabytes is the server's resident memory. Jobs are processes of their own, and are not in it.
func (s *server) megabytes(ctx context.Context) (float64, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/metrics", nil)
	if err != nil {
		return 0, err
	}
	req.Header.Set("Authorization", "Bearer "+s.Config.HTTP.Token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	found := residentBytes.FindSubmatch(text)
	if found == nil {
		return 0, cmp.Or(err, errors.New("/metrics gives no resident memory on this system"))
	}
	bytes, err := strconv.ParseFloat(string(found[1]), 64)
	return bytes / 1e6, err
}

var errPatience = errors.New("gave up waiting")

func (s *server) await(ctx context.Context, what string, ready func() bool) error {
	for deadline := time.Now().Add(s.options.Patience); !ready(); {
		if time.Now().After(deadline) {
			return fmt.Errorf("%w for %s after %s", errPatience, what, s.options.Patience)
		}
		if err := pause(ctx, pollEvery); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) awaitStore(ctx context.Context, what string, ready func(*store.Tx) bool) error {
	var failure error
	err := s.await(ctx, what, func() (done bool) {
		done, failure = store.Get(ctx, s.Store, ready)
		return done || failure != nil
	})
	return cmp.Or(err, failure)
}

// settle waits until the Router and the Outbox have nothing in hand.
func (s *server) settle(ctx context.Context) error {
	return s.awaitStore(ctx, "the Router to finish", func(tx *store.Tx) bool {
		backlog := tx.Backlog()
		return backlog.Unread+backlog.Posts+backlog.Held+backlog.Wakeups+len(tx.Mail.Open()) == 0
	})
}
