package stories

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemirror"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/testing/testkit"
	"superagent/internal/view"
)

const opencodeKey = "planted-key-of-the-owner"

// prepareOpencode gives the machine local the real opencode. Its model, when it is told one of
// the orders, makes that order's calls one by one, and then says that it is done.
func prepareOpencode(t *testing.T, orders func(*team) map[string][]fakemodel.Call) *team {
	program, err := filepath.EvalSymlinks(os.Getenv("SUPERAGENT_TEST_OPENCODE"))
	if err != nil || !filepath.IsAbs(program) {
		testkit.Missing(t, "SUPERAGENT_TEST_OPENCODE does not name opencode")
	}
	tm := prepareSandbox(t, "flock")
	model := fakemodel.New(func(_ context.Context, r fakemodel.Request) answer {
		var next []fakemodel.Call
		for _, m := range r.Messages {
			for order, calls := range orders(tm) {
				if m.Role == "user" && strings.Contains(m.Text, order) {
					next = calls
				}
			}
			next = next[min(len(m.Calls), len(next)):]
		}
		if len(next) == 0 || len(r.Tools) == 0 {
			return answer{Text: "It is done."}
		}
		return answer{Text: "On to " + next[0].Name + ".", Calls: next[:1]}
	})
	model.SetKey(opencodeKey)
	t.Cleanup(model.Close)
	outside := fakemirror.New() // so that nothing can leave this computer
	t.Cleanup(outside.Close)
	tm.set(settings{
		"people":                 []settings{{"name": "operator", "slack": ana}},
		"local_machine.env":      []string{"http_proxy=" + outside.Proxy(), "https_proxy=" + outside.Proxy()},
		"local_machine.readable": []string{program},
		"local_machine.secrets": []settings{{
			"name": "MODEL_KEY", "value": opencodeKey, "header": "Authorization: Bearer",
			"hosts": []string{strings.TrimSuffix(strings.TrimPrefix(model.URL, "http://"), "/v1")},
		}},
		"local_machine.coder": settings{
			"command": program, "args": []string{"acp"}, "secrets": []string{"MODEL_KEY"},
			"env": []string{
				"XDG_CONFIG_HOME=$CODER_HOME/config", "XDG_DATA_HOME=$CODER_HOME/data", "XDG_STATE_HOME=$CODER_HOME/state",
				"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
				"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true",
				fmt.Sprintf(`OPENCODE_CONFIG_CONTENT={"model": "own/scripted", "permission": {"bash": {"*rm *": "ask"}},
"provider": {"own": {"npm": "@ai-sdk/openai-compatible", "models": {"scripted": {}},
"options": {"baseURL": %q, "apiKey": "{env:MODEL_KEY}"}}}}`, model.URL),
			},
		},
	})
	return tm
}

// awaitCoder returns the task's nth coding agent's job, once its output holds some words.
func (tm *team) awaitCoder(n int, words string) (job store.Call) {
	tm.Helper()
	tm.await(fmt.Sprint("job ", n, " to say ", words), func() bool {
		jobs := read(tm, func(tx *store.Tx) (jobs []store.Call) {
			for _, task := range tx.Tasks.Active(1) {
				jobs = tx.Calls.LastJobs(task.ID, 100)
			}
			return slices.DeleteFunc(jobs, func(c store.Call) bool { return c.Tool != machine.CoderTool })
		})
		if len(jobs) >= n {
			job = jobs[len(jobs)-n]
		}
		return job.State == store.Finished || strings.Contains(job.Output, words)
	})
	require.Contains(tm, job.Output, words)
	return job
}

func TestOpencodeEditsATasksWorktreeCannotLeaveItAndIsSteeredAndStopped(t *testing.T) {
	bash := func(command string) fakemodel.Call {
		return scripted.Use("bash", args{"command": command, "description": "A command"})
	}
	tm := prepareOpencode(t, func(tm *team) map[string][]fakemodel.Call {
		return map[string][]fakemodel.Call{
			"Fix the greeting": {
				scripted.Use("read", args{"filePath": "hello.txt"}),
				scripted.Use("edit", args{"filePath": "hello.txt", "oldString": "helo", "newString": "hello"}),
				bash("exec 2>&1; echo $MODEL_KEY; grep -ahs . /proc/*/environ | grep -ac 'planted[-]key'; " +
					"echo x > " + tm.root + "/by-shell"),
				scripted.Use("write", args{"filePath": tm.root + "/by-tool", "content": "x"}),
			},
			"Build it":    {bash("flock building sleep 600")},
			"Use the new": {bash("flock rebuilding sleep 600; touch built")},
			"Tidy up":     {bash("rm hello.txt")},
		}
	})
	tm.commitFiles(map[string]string{"hello.txt": "helo\n"})
	tm.set(mortalTemporal())
	server := tm.serve()
	tm.script(func(_ context.Context, t turn) *answer {
		if !t.IsTask() {
			return nil
		}
		return passOn(t)
	})

	// It edits. Its request for a path outside waits through a kill of the server, and a yes opens nothing.
	thread := tm.mention(ana, "run: Fix the greeting")
	request := tm.awaitApproval()
	require.Contains(t, request.Action, tm.root+"/by-tool")
	tm.awaitCoder(1, "[asks]")
	server.kill()
	tm.serve()
	require.NoError(t, tm.slack.Click(tm.awaitCard("request 1"), ana, "Approve"))
	tm.awaitReply(thread, "exit 0: It is done.")
	log := tm.awaitCoder(1, "[approved]").Output
	assert.Regexp(t, `(?s)\+hello.*placeholder-for-MODEL_KEY\n0\n.*by-shell: Read-only.*\[edit failed\]`, log)
	assert.Empty(t, tm.inRoot("git status -s"))
	folder := read(tm, func(tx *store.Tx) string { return tx.Tasks.Active(1)[0].Folder })
	assert.Equal(t, "hello", tm.inRoot("cat "+folder+"/hello.txt"))

	// A second run is watched, told more, and stopped midway.
	awaitHeld := func(file string) {
		tm.await("a command to hold "+file, func() bool {
			return tm.inRoot("flock -n "+folder+"/"+file+" true || echo held") != ""
		})
	}
	tm.followUp(thread, ana, "next: Build it")
	tm.awaitCoder(2, "flock building")
	awaitHeld("building")
	tm.followUp(thread, ana, "tell it: Use the new compiler")
	awaitHeld("rebuilding")
	tm.followUp(thread, ana, "end that job, please")
	tm.awaitReply(thread, "stopped:")
	assert.Equal(t, "stopped", tm.awaitCoder(2, "told to cancel").Outcome)
	tm.inRoot("cd " + folder + " && flock -n building true && flock -n rebuilding true && test ! -e built")

	// A no is passed on.
	tm.followUp(thread, ana, "next: Tidy up")
	request = tm.awaitApproval()
	assert.Contains(t, request.Action, "rm hello.txt")
	require.NoError(t, tm.api.Decide(t.Context(), request.ID, false))
	tm.awaitReply(thread, "exit 0: It finished without a word.")
	tm.awaitCoder(3, "The user rejected permission")
	assert.FileExists(t, folder+"/hello.txt")
	tm.requireInNoPrompt(opencodeKey)
}

// passOn is a task that gives its coding agent what it is told, and asks for more whenever that has ended.
func passOn(t turn) *answer {
	var running string
	for _, line := range t.All {
		if line.Status == "started" {
			running = line.ID
		}
	}
	for _, line := range t.New {
		switch _, words, _ := strings.Cut(line.Text, ": "); {
		case line.Kind == "job" && scripted.Ended(line) && line.Status != "ok":
			return do(scripted.Report("question", line.Status+": "+view.Clip(line.Text, 40)))
		case line.Kind != "trigger":
		case strings.HasPrefix(line.Text, "tell it"):
			return do(scripted.Use("tell_coder", args{"job": running, "text": words}))
		case strings.HasPrefix(line.Text, "end that job"):
			return do(scripted.Use("stop", args{"job": running}))
		default:
			return do(scripted.Use("coder", args{"brief": words}))
		}
	}
	return &answer{Text: "Waiting."}
}
