package endpointagent

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/worktree"
)

// inherited are the only variables that a command gets from the worker.
var inherited = []string{"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR"}

// strangers asks about those who direct a task and whom the policy does not allow.
func (a *Agent) strangers(call machine.Call) *machine.Question {
	var ids []string
	for _, person := range call.People {
		if !person.Admitted && !a.allows(person) {
			ids = append(ids, person.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return &machine.Question{Reason: "May " + strings.Join(ids, " and ") + " direct this task on your machine?", People: ids}
}

func (a *Agent) allows(person machine.Person) bool {
	names := append([]string{person.ID}, person.Handles...)
	return slices.ContainsFunc(append([]string{a.options.Owner}, a.options.Policy.Allow...), func(allowed string) bool {
		return strings.EqualFold(allowed, "everyone") || slices.ContainsFunc(names, func(name string) bool {
			// Slack's ids are written bare, since nobody can choose theirs.
			return strings.EqualFold(name, allowed) || name == "slack:"+allowed
		})
	})
}

// plan reads a call and holds it to the policy.
func (a *Agent) plan(ctx context.Context, call machine.Call) (action, error) {
	var t *task
	err := a.withTask(ctx, call.Task, func(saved *task) error {
		if t, saved.LastCall = saved, call.ID; call.Tool == machine.CheckoutTool {
			return nil
		}
		return a.settle(ctx, t, call.Git)
	})
	if err != nil {
		return action{}, err
	}
	switch call.Tool {
	case machine.RunTool:
		return withArgs(call, t, func(t *task, args machine.RunArgs) (action, error) { return a.planRun(t, args, call.Approved) })
	case machine.ReadFileTool:
		return withArgs(call, t, a.planRead)
	case machine.WriteFileTool:
		return withArgs(call, t, a.planWrite)
	case machine.EditFileTool:
		return withArgs(call, t, a.planEdit)
	case machine.GrepTool:
		return withArgs(call, t, a.planGrep)
	case machine.CheckoutTool:
		return withArgs(call, t, func(_ *task, args machine.CheckoutArgs) (action, error) { return a.planCheckout(call, args), nil })
	case machine.DiffTool:
		return planDiff(t.home())
	case machine.PushTool:
		return a.planPush(ctx, t, call.Git)
	}
	return action{}, fmt.Errorf("this machine's worker has no tool named %q; it may need an upgrade", call.Tool)
}

func withArgs[Args any](call machine.Call, t *task, plan func(*task, Args) (action, error)) (action, error) {
	var args Args
	if err := json.Unmarshal(call.Args, &args); err != nil {
		return action{}, fmt.Errorf("bad arguments: %w", err)
	}
	return plan(t, args)
}

func (a *Agent) planRun(t *task, args machine.RunArgs, approved string) (action, error) {
	dir, err := a.locate(t, args.Dir)
	if err != nil {
		return action{}, err
	}
	shell, err := exec.LookPath("bash")
	if err != nil {
		shell = "/bin/sh"
	}
	act := action{job: &command{argv: []string{shell, "-c", args.Command}, dir: dir.path(), env: environment()}}
	what := fmt.Sprintf("in %s\n%s", dir.path(), args.Command)
	h := t.homeOf(dir.path())
	if h != nil && h.Anonymous {
		act.job.env = append(act.job.env, worktree.Identity...)
	}
	if h != nil && h.Tree != nil {
		s := setup{shell: shell, command: a.settingsOf(h.Tree.Repo).Setup, dir: h.Dir, marker: a.setupMarker(h)}
		both := fmt.Sprintf("the repository's setup, in %s\n%s\nand then, %s", s.dir, s.command, what)
		// An approval of both still stands once another job has done the setup.
		if s.command != "" && (!s.done() || approved == both) {
			act.setup, what = &s, both
		}
	}
	if a.options.Policy.Mode != config.Open {
		act.question = &machine.Question{Reason: "May this command run?", Action: what}
	}
	return act, nil
}

func environment() []string {
	env := []string{"TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=true"}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}
