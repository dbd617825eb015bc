package endpointagent

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/machine"
)

func TestAFinishedTaskLetsGoOfItsBranchAndCanCarryOn(t *testing.T) {
	o := newOwned(t)
	dir := o.fix()
	o.run("echo built > ignored")
	assert.Contains(t, o.end().Output, "superagent/task_a in "+o.checkout+" has 1 commit")
	assert.NoDirExists(t, dir)
	assert.Equal(t, "two", o.owner("git switch -q superagent/task_a; cat a.txt; git switch -q main"))
	diff := o.chore(machine.DiffTool, nil)
	assert.Contains(t, diff.Output, "-one\n+two")
	assert.Empty(t, diff.Guide)
	assert.NoDirExists(t, dir, "a look makes no folder")

	o.restart()
	assert.Contains(t, o.approved(machine.MergeTool, nil), "Fix the count")
	assert.Equal(t, machine.Cleared, o.end().Outcome)
	o.owner("git switch -q --detach HEAD^")
	assert.Equal(t, "two", o.run("cat a.txt"), "it carries on from where its work went")
}

func TestAFollowUpLeavesTheBranchToAnOwnerWhoHasTakenIt(t *testing.T) {
	t.Parallel()
	for name, work := range map[string]string{"cleared away": "true", "kept": "touch draft"} {
		t.Run(name, func(t *testing.T) {
			o := newOwned(t)
			o.fix()
			o.run(work)
			o.end()
			tip := o.owner("git switch -q superagent/task_a; git commit -q --allow-empty -m Mine; git rev-parse HEAD")
			o.finishTasks()
			assert.Equal(t, "two\nsuperagent/task_a-2",
				o.run("cat a.txt; echo three > a.txt; git commit -qam More; git branch --show-current"))
			o.end()
			assert.Equal(t, tip+"\nthree",
				o.owner("git rev-parse HEAD; git status -s; git show superagent/task_a-2:a.txt"))
		})
	}
}

func TestAWorktreeStaysWhileSomethingInItCouldBeLost(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		tool       string
		args       args
		file, want string
	}{
		"an edit": {
			machine.RunTool, args{"command": "echo two > a.txt"}, "a.txt", "uncommitted changes, in a.txt",
		},
		"a new file": {
			machine.RunTool, args{"command": "touch new"}, "new", "uncommitted changes, in new",
		},
		"a written, ignored file": {
			machine.WriteFileTool, args{"path": "ignored", "content": "notes"},
			"ignored", "uncommitted changes, in ignored",
		},
		"a rebase": {
			machine.RunTool, args{
				"command": "git commit -q --allow-empty -m x; git rebase -x false HEAD^; true",
			}, "a.txt", "rebase",
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOwned(t)
			dir := o.run("pwd")
			o.ok(c.tool, c.args)
			u := o.end()
			assert.Equal(t, machine.Kept, u.Outcome)
			assert.Contains(t, u.Output, c.want)
			o.finishTasks()
			assert.FileExists(t, filepath.Join(dir, c.file))

			assert.Equal(t, machine.Cleared, o.chore(machine.CleanTool, args{"force": true}).Outcome)
			assert.NoDirExists(t, dir)
			assert.Equal(t, "* main", o.owner("git branch"))
		})
	}
}

func TestCommitsOnADetachedHeadEndOnTheBranch(t *testing.T) {
	o := newOwned(t)
	o.run("git switch -q --detach")
	dir := o.fix()
	o.end()
	assert.NoDirExists(t, dir)
	assert.Equal(t, "two", o.owner("git show superagent/task_a:a.txt"))
}

func TestAPersonAtWorkInAKeptFolderStaysOnTheirBranch(t *testing.T) {
	o := newOwned(t)
	dir := o.run("touch a b; pwd")
	o.end()
	sh(t, dir, "git switch -qc mine; git add a; git commit -qm Mine")
	o.finishTasks()
	assert.Equal(t, "## mine\n?? b", sh(t, dir, "git status -sb"))
}

func TestOnlyTheOwnerDiscardsWorkAndOnlyOnceTheTaskIsOver(t *testing.T) {
	o := newOwned(t)
	dir := o.run("touch draft; pwd")
	id := o.queue(machine.CleanTool, args{"force": true})
	o.change(id, func(c *machine.Call) { c.Chore = true })
	assert.Contains(t, o.carryOut(id).Question.Action, dir)
	assert.Contains(t, o.approve(id).Output, "still at work")
	assert.FileExists(t, filepath.Join(dir, "draft"))
}

func TestABranchOutlivesAWorktreeThatItsOwnerRemoved(t *testing.T) {
	o := newOwned(t)
	o.fix()
	o.end()
	o.owner("git worktree remove " + o.run("pwd"))
	assert.Equal(t, machine.Kept, o.end().Outcome)
	assert.Equal(t, "two", o.owner("git show superagent/task_a:a.txt"))
}
