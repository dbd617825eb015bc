package endpointagent

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
)

// serve starts a command in the background, and returns its id.
func (r *rig) serve(command string) string {
	id := r.queue(machine.RunTool, args{"command": command, "background": true})
	r.begin(id)
	e := r.agent.journal.find(id) // which this worker finishes even after a restart, and writes as it does
	r.Cleanup(func() { e.interrupt(); <-e.done })
	return id
}

func TestATaskMovesNoBranchButItsOwn(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "")
	r := newRig(t, sandboxOn(t, checkout))
	r.run("git commit -q --allow-empty -m Mine")
	const state = "git fsck --no-dangling; git log --format='%s%d' main superagent/task_a --"
	r.beTask("task_b")
	assert.Equal(t, "Mine", r.run("git commit -q --allow-empty -m Theirs; git log -1 --format=%s superagent/task_a"))
	before := sh(t, checkout, state)
	for _, command := range []string{"git update-ref refs/heads/superagent/task_a HEAD", "git branch superagent/new"} {
		assert.Contains(t, r.refuses(command), "outside_sandbox", command)
	}
	// The machine tidies this folder while a command runs, which can fail one between its steps.
	const inRefs = `cd "$(git rev-parse --git-common-dir)/refs/heads/superagent"
for try in 1 2 3 4 5; do (%s) 2>/dev/null && exit; done; exit 1`
	for _, command := range []string{
		"cp task_b task_a; cp task_b new", "rm task_a task_b", "echo ref: refs/heads/main > task_b",
		"printf '%040d\\n' 1 > task_b", "git -C $OLDPWD rev-parse HEAD^{tree} > new; mv new task_b", "rm task_b; mkfifo task_b",
		"rm task_b; mkdir -p task_b/x", "ln -sf ../main task_b",
	} {
		said := r.run(fmt.Sprintf(inRefs, command))
		assert.Regexp(t, `^$|^\[superagent/task_b was not moved to \w+: it is not a commit`, said, command)
		assert.Equal(t, before, sh(t, checkout, state), command)
	}
	assert.Equal(t, "Theirs", sh(t, checkout, "git log -1 --format=%s superagent/task_b"))
	assert.Equal(t, "main\nsuperagent/task_a\nsuperagent/task_b", sh(t, checkout, "git branch --format='%(refname:short)'"))

	sh(t, r.run("git clone -q . copy; pwd"), "git -C copy fsck; git commit -q --allow-empty -m Helped; git pack-refs --all")
	assert.Equal(t, "More\nHelped", r.run("git commit -q --allow-empty -m More; git log -2 --format=%s"))
	assert.Equal(t, "More", sh(t, checkout, "git log -1 --format=%s superagent/task_b"))
	r.finishTasks()
	assert.Empty(t, sh(t, r.options.DataDir, "ls quarantine"))
}

func TestARunningCommandSharesItsCommitsAndCannotHarmTheOwnersObjects(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "")
	r := newRig(t, sandboxOn(t, checkout))
	dir := r.run("pwd")
	id := r.serve(`git commit -q --allow-empty -m Early; until [ -e go ]; do sleep 0.02; done; git log -1 --format=%s main
cd "$(git rev-parse --git-common-dir)"; rm -rf objects/?? shared-objects/?? 2>/dev/null
for wrong in planted "$(echo other | git hash-object -w --stdin)"; do
	name=$(echo "later $wrong" | git hash-object --stdin); mkdir -p objects/${name:0:2}
	{ cat objects/${wrong:0:2}/${wrong:2} 2>/dev/null || echo $wrong; } > objects/${name:0:2}/${name:2}
done`)
	await(t, func() bool { return sh(t, checkout, "git log -1 --format=%s superagent/task_a") == "Early" })
	sh(t, checkout, "echo two > a.txt; git commit -qam Meanwhile; touch "+dir+"/go")
	assert.Equal(t, "Meanwhile\n", r.act(r.agent.wait, id).Output)
	assert.Equal(t, "two", sh(t, checkout, "git fsck --no-dangling; git show main:a.txt"))
}

func TestACommandThatIsLentTheRepositoryCanStash(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "")
	r := newRig(t, sandboxOn(t, checkout))
	id := r.queue(machine.RunTool, args{
		"command": "echo two > a.txt; git stash -q", "writable": []string{checkout + "/.git"}, "reason": "to stash",
	})
	require.Equal(t, machine.Asking, r.carryOut(id).State)
	assert.Equal(t, "exit 0", r.approve(id).Outcome)
	assert.Equal(t, "two", sh(t, checkout, "git fsck --no-dangling; git show stash:a.txt"))
}

func TestTwoWorktreesOfOneTaskBothCommit(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "")
	sh(t, checkout, "git push -q origin HEAD:refs/pull/7/head")
	r := newRig(t, sandboxOn(t, checkout))
	first := r.run("pwd")
	r.serve("sleep 600") // which knows of the first alone
	r.ok(machine.CheckoutTool, args{"pull_request": 7})
	second := r.run("pwd")
	id := r.serve("for dir in . " + first + "; do (cd $dir; pwd > b; git add b; git commit -qm ${PWD##*/}); done")
	assert.Equal(t, "exit 0", r.act(r.agent.wait, id).Outcome)
	assert.Empty(t, sh(t, second, "git status -s"))
	assert.Equal(t, "task_a\ntask_a-2",
		sh(t, checkout, "git fsck --no-dangling; git for-each-ref --format='%(subject)' refs/heads/superagent"))
}

func TestABranchThatLeadsToTheOwnersIsNeverSet(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "git commit -q --allow-empty -m start; git branch release")
	r := newRig(t, openOn(checkout))
	r.run("git switch -q --detach; git symbolic-ref refs/heads/superagent/task_a refs/heads/release")
	r.finishTasks()
	assert.Equal(t, "start", sh(t, checkout, "git log -1 --format=%s release"))
}

func TestACacheIsSharedOnlyByTrustedTasksOfTheSamePeople(t *testing.T) {
	t.Parallel()
	r := newRig(t, sandboxOn(t))
	// Each notes its task in its cache, and lists all that it can see in any.
	visit := func(task string, people ...string) string {
		r.beTask(task)
		id := r.queue(machine.RunTool, args{"command": "mkdir -p $GOCACHE; touch $GOCACHE/" + task +
			"; echo $(find " + r.agent.folders.cachesDir() + " -path '*/gocache/*' -printf '%f\\n' | sort)"})
		r.change(id, func(c *machine.Call) {
			c.People = nil
			for _, person := range people {
				c.People = append(c.People, machine.Person{ID: person, Admitted: true})
			}
		})
		return strings.TrimSpace(r.carryOut(id).Output)
	}
	assert.Equal(t, "task_a", visit("task_a", "ana"))
	assert.Equal(t, "task_b", visit("task_b", "ben"))
	assert.Equal(t, "task_c", visit("task_c", "ana", "ben"))
	r.confined = true
	assert.Equal(t, "task_d", visit("task_d", "ana"))
	assert.Equal(t, "task_e", visit("task_e", "ana"))
	r.confined = false
	assert.Equal(t, "task_a task_f", visit("task_f", "ana"))
	assert.Equal(t, "task_c task_g", visit("task_g", "ben", "ana"))
	strangers := &task{ID: "task_h", Homes: []*home{{Source: source{Stranger: true}}}}
	assert.Equal(t, "task_h", filepath.Base(r.agent.folders.cacheDir(strangers)))
	r.finishTasks()
	assert.Equal(t, "3", sh(t, r.agent.folders.cachesDir(), "ls | wc -l"), "a task's own goes with it")
}

func TestCachesThatAreOldOrDoNotFitGoUnlessTheyAreInUse(t *testing.T) {
	t.Parallel()
	r := newRig(t, sandboxOn(t))
	r.agent.options.Policy.Limits.CacheMB = 16
	r.confined = true
	r.run("true")
	r.serve("sleep 600")
	dir := r.agent.folders.cachesDir()
	sh(t, dir, "mkdir -p ancient new/mod old/mod; for f in new old; do fallocate -l 10M $f/mod/f; chmod 500 $f/mod; done")
	for name, hours := range map[string]time.Duration{"new": 1, "old": 2, "ancient": 1000, "task_a": 2000} {
		require.NoError(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-hours*time.Hour)))
	}
	r.agent.trimCaches(t.Context())
	assert.Equal(t, "new\ntask_a", sh(t, dir, "ls; chmod 700 new/mod"))
}

func TestACommitIsNeverDroppedInSilence(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "")
	r := newRig(t, sandboxOn(t, checkout))
	const last = "git log -1 --format=%s superagent/task_a"
	dir := r.run("pwd")
	sh(t, checkout, "touch .git/refs/remotes/origin/broken")
	assert.Empty(t, r.run("git commit -q --allow-empty -m Beside"))
	assert.Equal(t, "Beside", sh(t, checkout, "rm .git/refs/remotes/origin/broken; "+last))

	id := r.serve("until [ -e go ]; do sleep 0.02; done; git commit -q --allow-empty -m Later")
	sh(t, r.options.DataDir, "echo '{' | tee quarantine/*/*/given.json; touch "+dir+"/go")
	assert.Empty(t, r.act(r.agent.wait, id).Output)
	assert.Equal(t, "Later", sh(t, checkout, last), "what a crash left is no move of the owner's")
}
