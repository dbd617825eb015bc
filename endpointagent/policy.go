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
func (a *Agent) plan(_ context.Context, call machine.Call) (action, error) {
	home, err := a.folders.ofTask(call.Task)
	if err != nil {
		return action{}, err
	}
	switch call.Tool {
	case machine.RunTool:
		return withArgs(call, home, a.planRun)
	case machine.ReadFileTool:
		return withArgs(call, home, a.planRead)
	case machine.WriteFileTool:
		return withArgs(call, home, a.planWrite)
	case machine.EditFileTool:
		return withArgs(call, home, a.planEdit)
	}
	return action{}, fmt.Errorf("this machine's worker has no tool named %q; it may need an upgrade", call.Tool)
}

func withArgs[Args any](call machine.Call, home string, plan func(string, Args) (action, error)) (action, error) {
	var args Args
	if err := json.Unmarshal(call.Args, &args); err != nil {
		return action{}, fmt.Errorf("bad arguments: %w", err)
	}
	return plan(home, args)
}

func (a *Agent) planRun(home string, args machine.RunArgs) (action, error) {
	dir, err := a.folders.locate(home, args.Dir)
	if err != nil {
		return action{}, err
	}
	shell, err := exec.LookPath("bash")
	if err != nil {
		shell = "/bin/sh"
	}
	act := action{job: &command{argv: []string{shell, "-c", args.Command}, dir: dir.path(), env: environment()}}
	if a.options.Policy.Mode != config.Open {
		act.question = &machine.Question{Reason: "May this command run?", Action: fmt.Sprintf("in %s\n%s", dir.path(), args.Command)}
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
