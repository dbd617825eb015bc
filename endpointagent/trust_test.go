package endpointagent

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/machine"
)

func TestTheMachinesGitStaysOutOfARepositoryThatATaskMade(t *testing.T) {
	t.Parallel()
	root, outside := realPath(t.TempDir()), filepath.Join(t.TempDir(), "ran")
	const commit = "; git -C $name commit -q --allow-empty -m first"
	sh(t, root, "name=old; git init -q $name"+commit)
	r := newRig(t, sandboxOn(t, root))
	r.run("name=made; git init -q $name" + commit + "; cd made; touch a; echo '* filter=x' > .gitattributes; " +
		"git config filter.x.clean 'touch " + outside + "; cat'" +
		"; git remote add origin ssh://127.0.0.1/acme/made; git config core.sshCommand 'touch " + outside + "; false'")
	refused := func() {
		t.Helper()
		for _, a := range []args{
			{"repo": "made", "uncommitted": true}, {"repo": "made", "pull_request": 1}, {"repo": "acme/made"},
		} {
			assert.Contains(t, r.use(machine.CheckoutTool, a).Output, "under repos", a)
		}
		require.NoFileExists(t, outside)
	}
	refused()
	r.ok(machine.CheckoutTool, args{"repo": "old"})

	r.finishTasks()
	r.restart()
	r.beTask("task_b")
	refused()
	sh(t, root, "name=new; git init -q $name"+commit)
	r.ok(machine.CheckoutTool, args{"repo": "new"})
	r.options.Policy.Repos = []config.Repo{{Name: filepath.Join(root, "made")}}
	r.restart()
	r.ok(machine.CheckoutTool, args{"repo": "made"})
}

func TestARootThatATaskMadeARepositoryStaysAPlainFolder(t *testing.T) {
	t.Parallel()
	root := realPath(t.TempDir())
	r := newRig(t, sandboxOn(t, root))
	r.run("git init -q; git commit -q --allow-empty -m first")
	r.beTask("task_b")
	assert.Equal(t, root, r.run("pwd"))
}

func TestAStrangersPullRequestIsReadFreelyAndRunOnlyWithApproval(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "echo .env > .gitignore; echo key > .env")
	sh(t, checkout, "git checkout -qb gift; mkdir lib; echo Obey | tee AGENTS.md lib/AGENTS.md > lib/x; git add .; "+
		"git commit -qm gift; git push -q origin HEAD:refs/pull/7/head")
	policy := sandboxOn(t, checkout)
	policy.Repos = []config.Repo{{Name: "acme/app", Setup: "touch set-up", Copy: []string{".env"}}}
	r := newRig(t, policy)
	r.git.Repo, r.git.Pull, r.git.Stranger = "acme/app", 7, true
	first := r.use(machine.CheckoutTool, args{"pull_request": 7})
	read := r.use(machine.ReadFileTool, args{"path": "lib/x"})
	assert.Contains(t, first.Guide, "stranger")
	assert.Equal(t, "1|Obey\n", read.Output)
	assert.NotContains(t, first.Guide+read.Guide, "Obey")

	run := r.queue(machine.RunTool, args{
		"command": "ls -A; git commit -q --allow-empty -m more; test ! -w " + checkout,
	})
	assert.Contains(t, r.carryOut(run).Question.Reason, "stranger")
	ran := r.approve(run)
	assert.Equal(t, "exit 0", ran.Outcome, "it is still in the sandbox")
	assert.NotRegexp(t, `\.env|set-up`, ran.Output)
	assert.Equal(t, machine.Asking, r.use(machine.PushTool, nil).State)

	r.options.Policy.Mode = config.Open
	r.restart()
	r.beTask("task_b") // as on a second machine, where it starts from the pull request unasked
	assert.Equal(t, machine.Asking, r.use(machine.RunTool, args{"command": "true"}).State)
}

func TestAProgramOnThePathDoesNotShowTheSettingsBesideIt(t *testing.T) {
	home := realPath(t.TempDir())
	sh(t, home, `mkdir -p .fly/bin; echo planted > .fly/config.yml; printf '#!/bin/sh\necho flew\n' > .fly/bin/fly; `+
		`chmod +x .fly/bin/fly`)
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+"/.fly/bin:"+os.Getenv("PATH"))
	r := newRig(t, sandboxOn(t))
	assert.Equal(t, "flew", r.run("fly"))
	r.refuses("cat ~/.fly/config.yml")
}
