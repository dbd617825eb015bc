package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"superagent/internal/config"
	"superagent/internal/lab"
	"superagent/internal/lab/inprocess"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/work"
)

const (
	terms = " That is in " + lab.RepoName + ". Please open a pull request. " +
		"I am away, so use your judgement and ask nothing. Nothing can be downloaded."
	// mostParks is how often a model may fail in a row before the run ends.
	mostParks = 3
	lookEvery = 250 * time.Millisecond
)

// Options describe who sits an exam, and for how long.
type Options struct {
	Models  config.Models
	Prompts config.Prompts
	Time    time.Duration
	Log     *slog.Logger
}

// Result is how the models did at one job.
type Result struct {
	Name string `json:"name"`
	// Fault is empty if all the hidden tests passed.
	Fault string `json:"fault"`
	// Said is what was posted in the thread, and Output what the hidden tests wrote if they failed.
	Said   []string `json:"said"`
	Diff   string   `json:"diff"`
	Output string   `json:"output"`

	Calls            int     `json:"model_calls"`
	PromptTokens     int     `json:"prompt_tokens"`
	CachedTokens     int     `json:"cached_tokens"`
	CompletionTokens int     `json:"completion_tokens"`
	Seconds          float64 `json:"seconds"`
}

// Sit asks a new server for the change, and grades the branch that it pushed last.
// A model that cannot be reached is an error, and not a failed job.
func (e Exam) Sit(ctx context.Context, o Options) (r Result, err error) {
	r.Name = e.Name
	dir, err := os.MkdirTemp("", "superagent-job-")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir)
	repo, err := e.work(ctx, o, dir, &r)
	if err != nil {
		return r, err
	}
	branches, err := exec.CommandContext(ctx, "git", "-C", repo, "for-each-ref", "--count=1", "--sort=-committerdate",
		"--no-merged="+fakegithub.DefaultBranch, "--format=%(refname:lstrip=2)", "refs/heads").Output()
	branch := strings.TrimSpace(string(branches))
	if err != nil || branch == "" {
		r.Fault = strings.TrimPrefix(r.Fault+"; nothing was pushed", "; ")
		return r, err
	}
	return r, e.mark(ctx, repo, branch, &r)
}

func (e Exam) mark(ctx context.Context, repo, branch string, r *Result) error {
	code, err := committed(ctx, repo, branch)
	if errors.Is(err, errTooLarge) {
		r.Fault = err.Error()
		return nil
	} else if err != nil {
		return err
	}
	diff, err := outcome(ctx, exec.CommandContext(ctx, "git", "-C", repo, "diff", "--no-ext-diff",
		fakegithub.DefaultBranch+"...refs/heads/"+branch))
	if err != nil {
		return err
	}
	failing, output, err := e.grade(ctx, code)
	r.Diff, r.Fault = diff.output, ""
	if len(failing) > 0 {
		r.Fault, r.Output = fmt.Sprintf("%d of %d hidden tests did not pass", len(failing), len(e.Tests)), output
	}
	return err
}

// work runs the server until it has no more to do, and returns the repository's folder.
// The server has stopped by then, so no task is there to see the hidden tests run.
func (e Exam) work(ctx context.Context, o Options, dir string, r *Result) (repo string, err error) {
	settings, err := shutIn(ctx, dir)
	if err != nil {
		return "", err
	}
	settings["policy.prompts.router"], settings["policy.prompts.task"] = o.Prompts.Router, o.Prompts.Task
	settings["policy.prompts.chat"] = o.Prompts.Chat
	l, err := inprocess.Start(ctx, lab.Options{
		Dir: dir, Models: o.Models, Files: fakegithub.Files(e.before), Settings: settings, Log: o.Log,
	})
	if err != nil {
		return "", err
	}
	defer l.Stop()
	if err := requireSandbox(ctx, l); err != nil {
		return "", err
	}
	began := time.Now()
	asked, err := l.Slack.Say(fakeslack.Message{
		Channel: "C0SHOP", User: "U0ANA", Text: fakeslack.Mention + " " + e.Request + terms,
	})
	if err != nil {
		return "", err
	}
	if r.Fault, err = awaitEnd(ctx, l, o.Time); err != nil {
		return "", err
	}
	r.Seconds = time.Since(began).Seconds()
	for _, m := range l.Slack.Replies(asked) {
		r.Said = append(r.Said, m.Text)
	}
	return l.Repo.Dir(), l.Store.Do(ctx, r.count)
}

// shutIn gives the settings that keep the later release from a task. A sandbox would otherwise
// reach the user's module proxy, and read what they have downloaded.
func shutIn(ctx context.Context, dir string) (lab.Settings, error) {
	cache, err := exec.CommandContext(ctx, "go", "env", "GOMODCACHE").Output()
	if err != nil {
		return nil, fmt.Errorf("find Go's module cache: %w", err)
	}
	return lab.Settings{
		"local_machine.env":  []string{"GOPROXY=off", "GOSUMDB=off", "GOMODCACHE=" + filepath.Join(dir, "modules")},
		"local_machine.hide": []string{strings.TrimSpace(string(cache))},
		// So that every question comes here, to be denied.
		"local_machine.approvals": "server",
	}, nil
}

func requireSandbox(ctx context.Context, l *lab.Lab) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("the machine local did not start"))
	defer cancel()
	return lab.Await(ctx, func() (bool, error) {
		mode, err := store.Get(ctx, l.Store, func(tx *store.Tx) string {
			local, _ := tx.Machines.Find(machine.Local)
			return local.Profile.V.Mode
		})
		if mode != "" && mode != config.Sandbox {
			err = errors.New("jobs need the sandbox, which does not work here; see docs/reference/sandbox.md")
		}
		return mode != "", err
	})
}

// awaitEnd denies whatever is asked, until the work ends. It says why, if that was before its time.
func awaitEnd(ctx context.Context, l *lab.Lab, limit time.Duration) (cut string, err error) {
	for tick, late := time.Tick(lookEvery), time.After(limit); ; {
		var (
			resting bool
			asked   []store.Approval
		)
		err := l.Store.Read(ctx, func(tx *store.Tx) error {
			resting, asked = lab.AtRest(tx), tx.Approvals.Open(machine.Operator)
			for _, id := range agents(tx) {
				if agent := tx.Agents.Get(id); agent.Parks >= mostParks {
					return fmt.Errorf("the model keeps failing: %s", agent.ParkCause)
				}
				if work.Halt(tx, id).Kind == work.BudgetWait {
					cut = "it used up its budget"
				}
			}
			return nil
		})
		if err != nil || resting || cut != "" {
			return cut, err
		}
		for _, approval := range asked {
			_ = l.API.Decide(ctx, approval.ID, false) // if it is still open, the next look tries again
		}
		select {
		case <-tick:
		case <-late:
			return fmt.Sprint("it took over ", limit), nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func agents(tx *store.Tx) []string {
	ids := tx.Agents.Routers()
	for _, task := range tx.Tasks.Page(store.Latest, math.MaxInt32) {
		ids = append(ids, task.ID)
	}
	return ids
}

func (r *Result) count(tx *store.Tx) {
	for _, id := range agents(tx) {
		used := tx.Steps.Usage(id)
		r.Calls, r.PromptTokens = r.Calls+used.Steps, r.PromptTokens+used.PromptTokens
		r.CachedTokens, r.CompletionTokens = r.CachedTokens+used.CachedTokens, r.CompletionTokens+used.CompletionTokens
	}
}
