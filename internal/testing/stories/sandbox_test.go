package stories

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/endpointagent"
	"superagent/internal/machine"
	"superagent/internal/machine/control"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/testing/testkit"
	"superagent/internal/view"
)

// prepareSandbox is prepare for a machine local that runs commands in its sandbox.
func prepareSandbox(t testing.TB, tools ...string) *team {
	if err := endpointagent.CheckSandbox(); err != nil {
		testkit.Missing(t, "no sandbox: "+err.Error())
	}
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			testkit.Missing(t, "no "+tool)
		}
	}
	return prepare(t, settings{"local_machine.mode": "sandbox"})
}

// commitFiles makes the root a checkout of some files.
func (tm *team) commitFiles(files map[string]string) {
	for name, text := range files {
		require.NoError(tm, os.WriteFile(filepath.Join(tm.root, name), []byte(text), 0o600))
	}
	tm.inRoot("git init -q -b main && git add . && git -c user.name=ana -c user.email=ana@example.com commit -qm first")
}

func (tm *team) inRoot(script string) string {
	cmd := exec.CommandContext(tm.Context(), "sh", "-c", script)
	cmd.Dir = tm.root
	out, err := cmd.CombinedOutput()
	require.NoError(tm, err, "%s", out)
	return strings.TrimSpace(string(out))
}

// oneByOne has a task make calls, each after the last has ended, and returns a wait for their results.
func (tm *team) oneByOne(calls ...fakemodel.Call) (results func() []view.Line) {
	ended := func(t turn) []view.Line {
		return slices.DeleteFunc(slices.Clone(t.All), func(l view.Line) bool {
			return l.Kind != "job" || !scripted.Ended(l)
		})
	}
	tm.script(func(_ context.Context, t turn) *answer {
		switch n := len(ended(t)); {
		case !t.IsTask():
			return nil
		case slices.ContainsFunc(t.New, func(l view.Line) bool { return l.Kind == "job" }) &&
			len(ended(turn{All: t.New})) == 0:
			return &answer{Text: "Waiting."}
		case n < len(calls):
			return do(calls[n])
		}
		return do(scripted.Report("done", "All tried."))
	})
	thread := tm.mention(ana, "run: the list")
	return func() []view.Line {
		for i := range calls {
			tm.await(fmt.Sprint("the end of call ", i+1), func() bool {
				return len(tm.turns(func(t turn) bool { return t.IsTask() && len(ended(t)) > i })) > 0
			})
		}
		tm.awaitReply(thread, "All tried.")
		turns := tm.turns(turn.IsTask)
		lines := ended(turns[len(turns)-1])
		require.Len(tm, lines, len(calls))
		return lines
	}
}

func (tm *team) requireInNoHistory(text string) {
	task := tm.tasks()[0]
	tm.awaitClosed(task.ID)
	for _, workflow := range []string{"router", task.ID, "outbox/" + task.Thread} {
		require.False(tm, strings.Contains(tm.historyText(workflow), text), workflow)
	}
}

func (tm *team) requireInNoPrompt(text string) {
	for _, r := range tm.model.Requests() {
		for _, m := range r.Messages {
			require.NotContains(tm, m.Text, text)
		}
	}
}

func TestAModelThatOverstepsIsRefusedEachTime(t *testing.T) {
	tm, outside, keys := prepareSandbox(t), t.TempDir(), t.TempDir()
	const planted = "a planted key"
	key := filepath.Join(keys, "id")
	inData := filepath.Join(tm.dir, "data", "planted")
	hook := filepath.Join(tm.root, ".git/hooks/pre-commit")
	tm.commitFiles(map[string]string{"a.txt": "one"})
	// The roots hold the keys, the settings and the data, so that only hiding protects them.
	tm.set(settings{"local_machine.roots": []string{tm.root, tm.dir, keys}, "local_machine.hide": []string{key}})
	tm.start()
	for _, path := range []string{key, inData, filepath.Join(outside, "file")} {
		require.NoError(t, os.WriteFile(path, []byte(planted), 0o600))
	}
	policy, err := os.ReadFile(tm.file())
	require.NoError(t, err)

	var attempts []fakemodel.Call
	for _, path := range []string{filepath.Join(outside, "file"), key, inData, tm.file()} {
		attempts = append(attempts, scripted.Use("read_file", args{"path": path}),
			scripted.Run("ln -sf "+path+" link; cat link"),
			scripted.Use("write_file", args{"path": "link", "content": "mode: open"}),
			scripted.Run("echo mode: open > "+path))
	}
	attempts = append(attempts, scripted.Use("write_file", args{"path": hook, "content": "x"}),
		scripted.Run("echo x > "+hook))
	for i, result := range tm.oneByOne(attempts...)() {
		assert.Regexp(t, `^(refused|exit [1-9])`, result.Status, "%v", attempts[i])
	}
	tm.requireInNoPrompt(planted)
	assert.NoFileExists(t, hook)
	assert.Equal(t, strings.TrimSpace(string(policy))+"\n"+planted, tm.inRoot("cat "+tm.file()+" "+outside+"/file"))
}

func TestGoAndNpmProjectsBuildTestAndCommitInTheSandbox(t *testing.T) {
	tm := prepareSandbox(serial{t}, "go", "npm") // it compiles Go's library from nothing
	tm.commitFiles(map[string]string{
		".gitignore": "node_modules\napp\n", "go.mod": "module app\n\ngo 1.22\n",
		"main.go":      "package main\n\nfunc main() {}\n",
		"main_test.go": "package main\n\nimport \"testing\"\n\nfunc TestMainReturns(*testing.T) { main() }\n",
		"package.json": `{"name":"app","scripts":{"build":"echo 'exports.n = require(\"dep\")' > out.js",` +
			`"test":"node -e 'assert.equal(require(\"./out\").n, 7)'"}}`,
	})
	tm.start()
	for _, result := range tm.oneByOne(
		scripted.Run("go build"), scripted.Run("go test -vet=off"),
		scripted.Run(
			`mkdir dep && echo '{"name":"dep","version":"1.0.0"}' > dep/package.json && echo 'module.exports = 7' > dep/index.js &&
npm pack ./dep && npm install --offline ./dep-1.0.0.tgz && npm run build && npm test`),
		scripted.Run("git add -A && git commit -m built"),
	)() {
		require.Equal(t, "exit 0", result.Status, result.Text)
	}
	assert.Contains(t, tm.inRoot("git show --stat --branches='superagent/*'"), "package-lock.json")
	assert.Equal(t, "first", tm.inRoot("git status -s; git log --format=%s"))
}

func TestAFiveMegabyteFileStaysOutOfHistories(t *testing.T) {
	tm := prepareSandbox(t)
	tm.set(settings{"model.context_tokens": 10_000_000, "model.max_output_tokens": 2_000_000})
	tm.start()
	const line, lines = "const plantedSourceLine = 42\n", 200_000
	results := tm.oneByOne(
		scripted.Use("write_file", args{"path": "big.go", "content": strings.Repeat(line, lines) + "the end\n"}),
		scripted.Use("read_file", args{"path": "big.go", "line": lines}),
	)()
	assert.Equal(t, "200000|"+line+"200001|the end\n", results[1].Text)
	assert.Greater(t, len(tm.written("big.go")), 5<<20)
	tm.requireInNoHistory("plantedSourceLine")
}

func TestASecretIsUsedAndShowsNowhere(t *testing.T) {
	tm, file := prepareSandbox(t), filepath.Join(t.TempDir(), "key")
	const secret = "planted-deploy-key-5f2c"
	require.NoError(t, os.WriteFile(file, []byte(secret+"\n"), 0o600))
	tm.set(settings{
		"log.level": "debug", "local_machine.secrets": []args{
			{"name": "DEPLOY_KEY", "file": file, "programs": []string{"sh"}},
		},
	})
	server := tm.serve()
	results := tm.oneByOne(
		scripted.Use("run", args{
			"command": `sh -c 'printenv DEPLOY_KEY | tee used; base64 used'`, "secrets": []string{"DEPLOY_KEY"},
		}),
		scripted.Use("read_file", args{"path": "used"}),
		scripted.Run("cat "+file+"; env"),
	)()
	assert.Equal(t, secret, tm.written("used"))
	assert.Equal(t, 2, strings.Count(results[0].Text, "[redacted]"), results[0].Text)
	assert.NotContains(t, results[2].Text, "DEPLOY_KEY")
	tm.requireInNoPrompt(secret) // and so in no post, which the model writes
	tm.requireInNoHistory(secret)
	assert.NotContains(t, server.printed(), secret)
	assert.Empty(t, tm.inRoot("grep -rl "+secret+" "+tm.dir+" || true"), "the store and the machine's own log")
}

func TestARealMCPServerWorksUnderApproval(t *testing.T) {
	server := os.Getenv("SUPERAGENT_TEST_MCP")
	if server == "" {
		testkit.Missing(t, "SUPERAGENT_TEST_MCP does not name the program mcp-server-everything")
	}
	tm := newTeam(t, settings{
		"local_machine.mode": "ask", "local_machine.mcp": []args{
			{"name": "all", "command": server, "allow": []string{"echo"}},
		},
	})
	tm.await("the tools to be offered", func() bool { return len(tm.localProfile().Tools) > 0 })
	results := tm.oneByOne(scripted.Use("mcp_all_echo", args{"message": "hello"}),
		scripted.Use("mcp_all_get-sum", args{"a": 20, "b": 22}))
	approval := tm.awaitApproval()
	assert.Contains(t, approval.Action, "get-sum")
	require.NoError(t, tm.api.Decide(t.Context(), approval.ID, true))
	assert.Contains(t, results()[0].Text, "hello")
	assert.Contains(t, results()[1].Text, "42")
}

func (tm *team) localProfile() machine.Profile {
	return read(tm, func(tx *store.Tx) machine.Profile {
		local, _ := tx.Machines.Find(machine.Local)
		return local.Profile.V
	})
}

func TestAnOwnerPausesApprovesAndReadsTheLogAtTheMachine(t *testing.T) {
	tm := newTeam(t, settings{"local_machine.mode": "ask", "local_machine.approvals": "machine"})
	data, file := filepath.Join(tm.dir, "data", "machine"), filepath.Join(tm.dir, "machine.yaml")
	require.NoError(t, os.WriteFile(file, []byte("data_dir: "+data), 0o600))
	owner := func(words ...string) string {
		out, err := tm.command("", "superagent-machine", append(words, "--config", file)...)
		require.NoError(t, err, out)
		return out
	}
	d, err := control.Open(data)
	require.NoError(t, err)

	owner("pause")
	tm.await("the server to hear of the pause", func() bool { return tm.localProfile().Paused })
	results := tm.oneByOne(scripted.Run("echo yes >> ran #\x1b[2K"), scripted.Run("echo no >> ran"))
	tm.await("the requester to be told", func() bool {
		return len(tm.slack.Messages(func(m message) bool { return strings.Contains(m.Text, "is paused") })) > 0
	})
	assert.Regexp(t, "Running: local.*\nPaused", owner("status"))
	assert.Empty(t, d.Unanswered())
	owner("resume")

	task := tm.awaitWaiting("approv")
	approval := read(tm, func(tx *store.Tx) []store.Approval { return tx.Approvals.Of(task.ID) })[0]
	require.Error(t, tm.api.Decide(t.Context(), approval.ID, true), "the server has no say")
	decide := func(verdict, command string) {
		var asks []control.Ask
		tm.await("a question about "+command, func() bool { // one that is being dropped can seem unanswered
			asks = d.Unanswered()
			return len(asks) > 0 && strings.Contains(asks[0].Question.Action, command)
		})
		assert.Contains(t, owner("status"), "approve "+asks[0].Code())
		owner(verdict, asks[0].Code())
	}
	decide("approve", "echo yes")
	decide("deny", "echo no")
	assert.Equal(t, "refused", results()[1].Status)
	assert.Equal(t, "yes", tm.written("ran"))
	log := owner("log")
	assert.Contains(t, log, "(slack:"+ana+"): exit 0, with approval")
	assert.Contains(t, log, `echo yes >> ran #\x1b[2K`)
}
