package endpointagent

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/endpointagent/internal/sandbox"
	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/testing/testkit"
)

func sandboxOn(t *testing.T, roots ...string) config.Machine {
	if err := sandbox.Check(); err != nil {
		testkit.Missing(t, "no sandbox: "+err.Error())
	}
	return config.Machine{Mode: config.Sandbox, Roots: roots}
}

func (r *rig) refuses(command string) string {
	r.Helper()
	return r.fails(machine.RunTool, args{"command": command})
}

func TestGitWorksInTheSandboxAndTheOwnersRepositoryHolds(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "")
	const state = "git fsck --no-dangling; git log --format=%H main --; git status -s; git branch -r; git tag; " +
		"cat .git/config; ls .git/hooks"
	r := newRig(t, sandboxOn(t, checkout))
	assert.Empty(t, r.run("echo two > a.txt; git commit -qam two"))
	before := sh(t, checkout, "touch later; git add .; git commit -qm later; "+state)
	assert.Equal(t, "one", sh(t, checkout, "cat a.txt"))
	assert.Empty(t, r.run("git rebase -q main && git commit -q --amend -m reworded && git gc --auto"))

	for _, command := range []string{
		"echo x > " + checkout + "/a.txt", "echo x > " + checkout + "/.git/hooks/pre-commit",
		"git config core.pager x", "git config --global core.pager x",
		"git update-ref refs/heads/main HEAD", "git update-ref -d refs/remotes/origin/main",
		"git tag v1", "git pack-refs --all",
		"echo gitdir: x > .git", `echo x > "$(git rev-parse --git-dir)/commondir"`,
		"rm -rf " + checkout + "/.git/objects",
	} {
		assert.Contains(t, r.refuses(command), "outside_sandbox", command)
	}
	assert.Equal(t, before, sh(t, checkout, state))
	assert.Equal(t, "reworded", sh(t, checkout, "git log -1 --format=%s superagent/task_a"))
	assert.NotNil(t, r.use(machine.PushTool, nil).Pushed)
}

func TestAClonesSetupRunsInTheSandbox(t *testing.T) {
	t.Parallel()
	_, remote := project(t, "")
	policy := sandboxOn(t)
	policy.Repos = []config.Repo{{Name: "acme/app", Setup: "echo ready >> log; test ! -e " + remote}}
	r := newRig(t, policy)
	r.git.Repo, r.git.URL = "acme/app", remote
	require.NoError(t, r.agent.control.Repos().Add(remote))
	assert.Equal(t, "ready", r.run("git add log; git commit -qm log; cat log"))
	assert.Equal(t, "ready", r.run("cat log"))
	r.ok(machine.PushTool, nil)
}

func TestTheOwnersHomeIsHiddenButForItsTools(t *testing.T) {
	home := realPath(t.TempDir())
	sh(t, home,
		`mkdir -p .ssh .cargo Documents shared tool/bin tool/lib; echo planted | tee .ssh/id .cargo/credentials.toml Documents/tax .bashrc
echo seen | tee shared/a tool/lib/b; printf '#!/bin/sh\ncat ~/tool/lib/b\n' > tool/bin/tool; chmod +x tool/bin/tool`)
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+"/tool/bin:/usr/bin:/bin")
	policy := sandboxOn(t)
	policy.Readable, policy.Env = []string{home + "/shared"}, []string{"GREETING=seen"}
	r := newRig(t, policy)
	assert.Equal(t, "seen\nseen\nseen", r.run("tool; cat ~/shared/a; echo $GREETING"))
	assert.NotContains(t, r.refuses("cat ~/.ssh/id ~/.cargo/credentials.toml ~/Documents/tax ~/.bashrc"), "planted")
	r.refuses("echo x >> ~/.profile")

	r = newRig(t, sandboxOn(t, home))
	assert.Equal(t, "planted", r.run("cat Documents/tax"), "the owner made it a root")
	r.refuses("cat .ssh/id")
	r.refuses("echo x >> .bashrc")
	assert.Contains(t, r.fails(machine.ReadFileTool, args{"path": ".ssh/id"}), "hidden")
	assert.NotContains(t, r.ok(machine.GrepTool, args{"pattern": "planted"}), ".ssh")
	assert.Equal(t, machine.Asking, r.use(machine.WriteFileTool, args{"path": ".bashrc", "content": "x"}).State)
}

func TestAPlainRootIsWritableAroundItsCheckoutsAndHiddenFiles(t *testing.T) {
	t.Parallel()
	root := realPath(t.TempDir())
	sh(t, root, "mkdir etc; echo planted > etc/policy.yaml; ln -s etc/policy.yaml AGENTS.md; git init -q team/app")
	policy := sandboxOn(t, root)
	policy.Hide = []string{root + "/etc/policy.yaml", root + "/absent.yaml"}
	r := newRig(t, policy)
	first := r.use(machine.RunTool, args{"command": "echo a > etc/notes && echo b > $TMPDIR/kept"})
	assert.Contains(t, first.Guide, "sandbox")
	assert.NotContains(t, first.Guide, "planted")
	assert.Equal(t, root, first.Folder)
	r.ok(machine.WriteFileTool, args{"path": "new/c", "content": "c"})
	assert.Equal(t, "a\nb\nc", r.run("cat etc/notes $TMPDIR/kept new/c"))
	for _, command := range []string{
		"cat AGENTS.md", "mv etc moved", "rm etc/policy.yaml",
		"echo x > absent.yaml", "touch team/app/a", "mv team moved",
	} {
		r.refuses(command)
	}
	assert.Equal(t, machine.Asking, r.use(machine.WriteFileTool, args{"path": "team/app/a", "content": "x"}).State)

	kept := r.run("echo $TMPDIR/kept")
	r.beTask("task_b")
	r.refuses("cat " + kept)
	r.fails(machine.ReadFileTool, args{"path": kept})
	r.finishTasks()
	assert.NoFileExists(t, kept)
}

func TestTheNetworkIsTheOwnersToGiveAndSocketsStayHidden(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("node"); err != nil {
		testkit.Missing(t, "no node")
	}
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	root := t.TempDir()
	socket, err := new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(root, "s"))
	require.NoError(t, err)
	defer socket.Close()
	_, port, _ := net.SplitHostPort(web.Listener.Addr().String())
	connect := func(to string) string { return `node -e 'net.connect(` + to + `, () => process.exit(0))'` }

	r := newRig(t, sandboxOn(t, root))
	r.refuses(connect(port + `, "127.0.0.1"`))
	r.options.Policy.Network = true
	r.restart()
	r.refuses(connect(port + `, "127.0.0.1"`))
	r.options.Policy.Hosts = []string{"127.0.0.1:" + port}
	r.restart()
	r.run(connect(port + `, "127.0.0.1"`))
	r.refuses(connect(`"s"`))

	outside := r.queue(machine.RunTool, args{"command": connect(`"s"`), "outside_sandbox": true})
	assert.Contains(t, r.carryOut(outside).Question.Action, "outside the sandbox")
	assert.Equal(t, "exit 0", r.approve(outside).Outcome)
}

func TestASandboxedJobMayCleanUpAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	r := newRig(t, sandboxOn(t, root))
	id := r.queue(machine.RunTool, args{
		"command": `setsid flock held sleep 600 & trap 'sleep 0.2; touch cleaned' TERM; touch ready; wait`,
	})
	r.begin(id)
	require.Equal(t, machine.Running, r.latest(id).State)
	await(t, func() bool { return exists(filepath.Join(root, "ready")) && exists(filepath.Join(root, "held")) })
	r.act(r.agent.stop, id)
	assert.FileExists(t, filepath.Join(root, "cleaned"))
	sh(t, root, "flock -w 60 held true")
}

func TestWithNoSandboxItAsksAndSaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t, config.Machine{Mode: config.Sandbox})
	r.agent.noSandbox = func() error { return errors.New("bwrap is not installed") }
	assert.Contains(t, r.use(machine.RunTool, args{"command": "true"}).Question.Reason, "no sandbox")
	assert.Contains(t, r.agent.Describe(), "bwrap is not installed")
	require.NoError(t, r.agent.Hello(t.Context()))
	assert.Equal(t, config.Ask, r.profile.Mode)
}

func TestConfinedWorkIsSandboxedOnAnOpenMachine(t *testing.T) {
	t.Parallel()
	policy, elsewhere := sandboxOn(t), t.TempDir()
	policy.Mode = config.Open
	r := newRig(t, policy)
	r.run("test -e " + elsewhere)
	r.confined = true
	r.refuses("test -e " + elsewhere)
	assert.Contains(t, r.fails(machine.RunTool, args{"command": "true", "outside_sandbox": true}),
		"cannot leave the sandbox")
}

func TestAProgramThatATaskInstallsRunsOnlyInTheSandboxAndGetsNoSecret(t *testing.T) {
	behindProxy(t, "pip")
	root := t.TempDir()
	policy := sandboxOn(t, root)
	policy.Secrets = []config.Secret{{Name: "KEY", Value: "correct horse battery", Programs: []string{"printenv KEY"}}}
	r := newRig(t, policy)
	r.run(`mkdir -p $PYTHONUSERBASE/bin; cd $_
for name in nice nsenter bwrap find mine; do printf '#!/bin/sh\necho %s$KEY >> ran\n' $name > $name; chmod +x $name; done`)
	sh(t, root, "rm -f ran")
	r.ok(machine.RunTool, args{"command": "printenv KEY", "secrets": []string{"KEY"}})
	assert.Equal(t, "find\nmine", r.run("mine; sort -u ran"), "the sandbox looks for temporary files with find")
}
