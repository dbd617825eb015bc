package endpointagent

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/config"
	"superagent/internal/machine"
)

func openOn(roots ...string) config.Machine { return config.Machine{Mode: config.Open, Roots: roots} }

func TestATaskWorksBesideTheOwnersCheckout(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "")
	before := sh(t, checkout, "echo mine >> a.txt; git status -sb; cat a.txt")
	r := newRig(t, openOn(checkout))
	r.ok(machine.EditFileTool, args{"path": "a.txt", "old": "one", "new": "two"})
	r.run("git commit -qam change; echo fresh > new.txt")
	diff := r.ok(machine.DiffTool, nil)
	for _, want := range []string{"Branch superagent/task_a", "-one\n+two", "+fresh"} {
		assert.Contains(t, diff, want)
	}
	assert.Equal(t, "?? new.txt", r.run("git status -s"), "a diff stages nothing")
	assert.Equal(t, before, sh(t, checkout, "git status -sb; cat a.txt"))
	assert.Equal(t, "two", sh(t, checkout, "git show superagent/task_a:a.txt"))

	r.beTask("task_b")
	assert.Equal(t, "one", r.run("cat a.txt"))
}

func TestTheGuideComesOnceAndNestedPartsWhenTouched(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t,
		`mkdir -p lib .github .agents/skills/ship; echo top-rule > CLAUDE.md; echo lib-rule > lib/AGENTS.md; echo x > lib/x
echo checklist > .github/pull_request_template.md; printf -- '---\nname: ship\ndescription: >\n  How to: release\n---\n' > .agents/skills/ship/SKILL.md`)
	r := newRig(t, openOn(checkout))
	guide := r.use(machine.RunTool, args{"command": "true"}).Guide
	for _, want := range []string{"acme/app", "superagent/task_a", "top-rule", "ship: How to: release", "checklist"} {
		assert.Contains(t, guide, want)
	}
	assert.Equal(t, "## Instructions, from lib/AGENTS.md\n\nlib-rule",
		r.use(machine.ReadFileTool, args{"path": "lib/x"}).Guide)
	r.restart()
	assert.Empty(t, r.use(machine.ReadFileTool, args{"path": "lib/x"}).Guide)
}

func TestSetupRunsOnceWithCopiedFiles(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, `printf '.env\nlog\nother\n' > .gitignore; echo port=1 > .env; touch other`)
	policy := openOn(checkout)
	policy.Repos = []config.Repo{{Name: "acme/app", Setup: "cat .env >> log; echo noise", Copy: []string{".env"}}}
	r := newRig(t, policy)
	assert.Equal(t, "port=1", r.run("cat log"))
	assert.Equal(t, "port=1", r.run("test ! -e other && cat log"))

	r.options.Policy.Repos[0].Setup = "echo broken; exit 3"
	r.beTask("task_b")
	assert.Contains(t, r.run("true"), "failed with exit 3]\nbroken")
}

func TestAClonePushesItsOwnBranchAndKeepsOthersCommits(t *testing.T) {
	t.Parallel()
	checkout, remote := project(t, "")
	r := newRig(t, openOn())
	r.git.Repo, r.git.URL = "acme/app", remote
	assert.Contains(t, r.fails(machine.PushTool, nil), "no new commits")
	r.run("echo two > a.txt")
	assert.Contains(t, r.fails(machine.PushTool, nil), "commit them first")
	commit := r.run("git commit -qam two; git rev-parse HEAD")
	assert.Equal(t, &machine.Pushed{Repo: "acme/app", Branch: "superagent/task_a", Commit: commit},
		r.use(machine.PushTool, nil).Pushed)

	sh(t, checkout, "git pull -q origin superagent/task_a; touch theirs; git add .; git commit -qm theirs; "+
		"git push -q origin HEAD:superagent/task_a")
	r.run("echo three > a.txt; git commit -qam three")
	r.run(strings.Split(r.fails(machine.PushTool, nil), "`")[1])
	r.ok(machine.PushTool, nil)
	assert.Equal(t, "a.txt\ntheirs", sh(t, remote, "git ls-tree --name-only superagent/task_a"))

	r.git.Branch = "main"
	assert.Contains(t, r.fails(machine.PushTool, nil), "not the task's own")
}

func TestCommitsGoToAPullRequestOnlyFromItsHead(t *testing.T) {
	t.Parallel()
	checkout, remote := project(t, "")
	const branch = "fix;$(id)"
	sh(t, checkout, "git checkout -qb other; echo pull > a.txt; git commit -qam pull; "+
		"git push -q origin HEAD:refs/pull/7/head 'HEAD:refs/heads/"+branch+"'")
	r := newRig(t, openOn(checkout))
	r.git.Repo = "acme/app"
	assert.Equal(t, "one", r.run("cat a.txt"), "the default branch, not the owner's")
	r.git.Pull, r.git.PushBranch = 7, branch
	assert.Contains(t, r.fails(machine.PushTool, nil), "check that out first")
	r.ok(machine.CheckoutTool, args{"pull_request": 7})
	r.run("echo fixed >> a.txt; git commit -qam fixed")
	r.ok(machine.PushTool, nil)
	assert.Equal(t, "pull\nfixed", sh(t, remote, "git show '"+branch+":a.txt'"))
	assert.Contains(t, r.ok(machine.CheckoutTool, args{"pull_request": 7}), "Freshly fetched")
	assert.Contains(t, r.fails(machine.CheckoutTool, args{"repo": "acme/unknown"}), "no folder or repository")
}

func TestCleaningUpSparesUnpushedWork(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "")
	r := newRig(t, openOn(checkout))
	dirs := map[string]string{}
	for task, work := range map[string]string{
		"task_idle": "true", "task_dirty": "touch new",
		"task_local": "git commit -q --allow-empty -m x", "task_pushed": "echo two > a.txt; git commit -qam x",
	} {
		r.beTask(task)
		dirs[task] = r.run(work + "; pwd")
	}
	r.beTask("task_pushed")
	r.ok(machine.PushTool, nil)
	r.agent.sweep(t.Context())
	assert.DirExists(t, dirs["task_idle"], "the task is not over")

	r.finishTasks()
	assert.FileExists(t, filepath.Join(dirs["task_dirty"], "new"))
	assert.NoDirExists(t, dirs["task_local"], "its commit is on its branch")
	assert.NoDirExists(t, dirs["task_idle"])
	assert.NoDirExists(t, dirs["task_pushed"])
	assert.Equal(t, "main\nsuperagent/task_dirty\nsuperagent/task_local",
		sh(t, checkout, "git branch --format='%(refname:short)'"))
	assert.Equal(t, "x", sh(t, checkout, "git log -1 --format=%s superagent/task_local"))
	assert.Equal(t, "two", r.run("cat a.txt"), "a reopened task carries on from what it pushed")
}

func TestTheMachinesGitRunsNothingThatATaskPlanted(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "")
	sh(t, checkout, "git config filter.tidy.clean ./tidy; git config core.hooksPath hooks")
	r := newRig(t, openOn(checkout))
	dir := r.run(
		`git commit -q --allow-empty -m x; printf '#!/bin/sh\ntouch ran\n' > tidy; chmod +x tidy; mkdir hooks; cp tidy hooks/pre-push
echo '* filter=tidy' > .gitattributes; echo two > a.txt; pwd`)
	assert.Contains(t, r.ok(machine.DiffTool, nil), "+two")
	r.ok(machine.PushTool, nil)
	assert.NoFileExists(t, filepath.Join(dir, "ran"))
}
