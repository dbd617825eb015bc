package endpointagent

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
)

// owned is a machine with no forge, whose task works beside the owner's checkout.
type owned struct {
	*rig
	checkout, remote string
}

func newOwned(t *testing.T) owned {
	t.Parallel()
	checkout, remote := project(t, "seq 20 > lines; echo ignored > .gitignore")
	o := owned{newRig(t, openOn(checkout)), checkout, remote}
	o.git.NoForge = true
	return o
}

func (o owned) owner(script string) string { o.Helper(); return sh(o.T, o.checkout, script) }

// state is all of the owner's that a task could spoil.
func (o owned) state() string {
	return o.owner("git rev-parse main HEAD; git status -sb --ignored; git diff; git diff --cached; " +
		"git ls-files -o | xargs -r cat")
}

// fix commits a change to a.txt, and returns the task's folder.
func (o owned) fix() string { return o.run("echo two > a.txt; git commit -qam 'Fix the count'; pwd") }

// asks makes a call that must wait for the owner, and returns it with what they are shown.
func (o owned) asks(tool string, a args) (id, action string) {
	o.Helper()
	id = o.queue(tool, a)
	u := o.carryOut(id)
	require.Equal(o, machine.Asking, u.State, u.Output)
	return id, u.Question.Action
}

// approved makes a call that must succeed after one approval, and returns what the owner was shown.
func (o owned) approved(tool string, a args) string {
	o.Helper()
	id, action := o.asks(tool, a)
	u := o.approve(id)
	require.Equal(o, "ok", u.Outcome, "%+v", u)
	return action
}

// chore is a call that the owner orders, once the task is over.
func (o owned) chore(tool string, a args) machine.Update {
	id := o.queue(tool, a)
	o.change(id, func(c *machine.Call) { c.Chore, c.Approved = true, machine.ByOwner })
	o.over = true
	defer func() { o.over = false }()
	return o.carryOut(id)
}

func (o owned) end() machine.Update { return o.chore(machine.CleanTool, nil) }

func TestAFixReachesMainByOneApprovalAndLeavesNothing(t *testing.T) {
	o := newOwned(t)
	assert.Contains(t, o.fails(machine.MergeTool, nil), "commit the changes first")
	dir, before := o.fix(), o.state()
	id, action := o.asks(machine.MergeTool, nil)
	for _, want := range []string{"merge into main", "1 commit", "Fix the count", "a.txt"} {
		assert.Contains(t, action, want)
	}
	assert.Equal(t, before, o.state())
	assert.Equal(t, "ok", o.approve(id).Outcome)
	assert.Equal(t, "two\nFix the count\nfirst", o.owner("cat a.txt; git log --format=%s; git status -s"))
	assert.Contains(t, o.ok(machine.MergeTool, nil), "already has")

	assert.Equal(t, machine.Cleared, o.end().Outcome)
	assert.NoDirExists(t, dir)
	assert.Equal(t, "* main\n1", o.owner("git branch; git worktree list | grep -c ."))
}

func TestAnApprovalCoversOnlyTheCommitsThatItListed(t *testing.T) {
	o := newOwned(t)
	o.fix()
	id, _ := o.asks(machine.MergeTool, nil)
	o.run("git commit -q --allow-empty -m Another")
	assert.Contains(t, o.approve(id).Question.Action, "Another")
	assert.Equal(t, "one", o.owner("cat a.txt"))
}

func TestAMergeKeepsWhatTheOwnerDidMeanwhile(t *testing.T) {
	o := newOwned(t)
	o.fix()
	id, _ := o.asks(machine.MergeTool, nil)
	o.owner("touch mine; git add mine; git commit -qm Mine; echo draft >> lines; echo staged > new; git add new")
	assert.Equal(t, "ok", o.approve(id).Outcome)
	assert.Equal(t, "two\n M lines\nA  new", o.owner("cat a.txt; git status -s"))
	assert.Equal(t, ".gitignore\na.txt\nlines\nmine", o.owner("git ls-tree --name-only main"))
}

func TestAMergeThatWouldOverwriteTheOwnerChangesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ owner, want string }{
		"an edit":           {"echo mine > a.txt", "has not committed, in a.txt"},
		"a staged edit":     {"echo mine > a.txt; git add a.txt", "has not committed, in a.txt"},
		"a new file":        {"echo mine > résumé", "has not committed, in résumé"},
		"an ignored file":   {"echo mine > ignored", "has not committed, in ignored"},
		"a commit":          {"echo mine > a.txt; git commit -qam Mine", "conflicts in a.txt"},
		"another worktree":  {"git switch -qc other; git worktree add -q ../second main", "is checked out in"},
		"a folder of files": {"mkdir résumé; echo mine > résumé/file", "résumé"},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOwned(t)
			o.run("echo two | tee a.txt résumé ignored; git add -f .; git commit -qm Fix")
			id, _ := o.asks(machine.MergeTool, nil)
			o.owner(c.owner + "; git config core.quotePath false")
			before := o.state()
			u := o.approve(id)
			assert.True(t, u.Failed)
			assert.Contains(t, u.Output, c.want)
			assert.Equal(t, before, o.state())
		})
	}
}

func TestAConflictIsResolvedOnTheTasksSide(t *testing.T) {
	o := newOwned(t)
	o.fix()
	o.owner("echo mine > a.txt; git commit -qam Mine")
	assert.Contains(t, o.fails(machine.MergeTool, nil), "`git merge main`")
	o.run("git merge main; echo both > a.txt; git commit -qam Both")
	assert.NotContains(t, o.approved(machine.MergeTool, nil), "Mine")
	assert.Equal(t, "both", o.owner("cat a.txt"))
}

func TestAMergeIntoMainLeavesTheOwnersOtherBranchOutOfIt(t *testing.T) {
	o := newOwned(t)
	o.owner("git switch -qc feature; touch half-done; git add .; git commit -qm 'Half done'")
	o.fix()
	assert.Contains(t, o.fails(machine.MergeTool, args{"into": "trunk"}), `no local branch named "trunk"`)
	assert.NotContains(t, o.approved(machine.MergeTool, args{"into": "main"}), "Half done")
	assert.Equal(t, "Fix the count\nfirst\n## feature\none",
		o.owner("git log --format=%s main; git status -sb; cat a.txt"))
	assert.Equal(t, machine.Cleared, o.end().Outcome)
}

func TestWithNoForgeAPushAsksAndListsItsCommits(t *testing.T) {
	o := newOwned(t)
	o.fix()
	assert.Contains(t, o.approved(machine.PushTool, nil), "Fix the count")
	assert.Equal(t, "two\none", sh(t, o.remote, "git show superagent/task_a:a.txt main:a.txt"))

	o.owner("git commit -q --allow-empty -m 'Not yet pushed'")
	o.approved(machine.MergeTool, nil)
	o.end()
	action := o.approved(machine.PushTool, nil)
	for _, want := range []string{"the branch main", "Fix the count", "Not yet pushed"} {
		assert.Contains(t, action, want)
	}
	assert.Equal(t, o.owner("git rev-parse main"), sh(t, o.remote, "git rev-parse main"))
	assert.Equal(t, "main\nmain", o.owner(
		"git for-each-ref --points-at main --format='%(refname:lstrip=-1)' refs/heads/main refs/remotes/origin/main"))
}

func TestOneApprovalCanCoverAMergeAndItsPush(t *testing.T) {
	o := newOwned(t)
	o.fix()
	o.owner("git commit -q --allow-empty -m Theirs; git push -q origin main; git reset -q --hard HEAD^; " +
		"git commit -q --allow-empty -m Unpushed")
	before := o.state()
	assert.Contains(t, o.fails(machine.MergeTool, args{"push": true}), "git merge refs/remotes/origin/main")
	assert.Equal(t, before, o.state())

	o.run("git merge -q --no-edit refs/remotes/origin/main")
	action := o.approved(machine.MergeTool, args{"push": true})
	assert.Contains(t, action, "Fix the count")
	assert.Contains(t, action, "Unpushed")
	assert.Equal(t, o.owner("git rev-parse main"), sh(t, o.remote, "git rev-parse main"))
	assert.Equal(t, "two", sh(t, o.remote, "git show main:a.txt"))
}

// carrying starts the task from the owner's checkout, with an edit of the first line and a new file.
func (o owned) carrying() {
	o.owner("seq 20 | sed 1s/.*/draft/ > lines; echo private > notes")
	o.ok(machine.CheckoutTool, args{"uncommitted": true})
	assert.Equal(o, "draft\nprivate", o.run("head -1 lines; cat notes"))
}

// leaks lists the commits of any branch that hold the owner's uncommitted changes.
const leaks = "git log --branches --format=%s -Gdraft; git log --branches --format=%s -- notes"

func TestUncommittedChangesThatWereTakenAlongAreNeverCommitted(t *testing.T) {
	o := newOwned(t)
	o.carrying()
	dir := o.run("echo two > a.txt; git add -A; git commit -qm 'Fix the count'; pwd")
	assert.Empty(t, o.owner(leaks))
	assert.NotContains(t, o.approved(machine.PushTool, nil), "notes")
	assert.Empty(t, sh(t, o.remote, leaks))

	o.end()
	assert.NoDirExists(t, dir)
	assert.Equal(t, "draft\ntwo", o.run("head -1 lines; cat a.txt; touch more; git add -A; git commit -qm More"),
		"a follow-up")
	assert.Equal(t, machine.Kept, o.end().Outcome)
	assert.Equal(t, "More\nFix the count\nfirst", o.owner("git log --format=%s refs/heads/superagent/task_a"))
	assert.Equal(t, "ok", o.chore(machine.MergeTool, nil).Outcome)
	assert.Equal(t, "two\n M lines\n?? notes\n* main", o.owner("cat a.txt; git status -s; git branch"))
	assert.Empty(t, o.owner(leaks))
}

func TestWorkThatBuildsOnUncommittedChangesComesBackAsEdits(t *testing.T) {
	t.Parallel()
	for name, work := range map[string]string{
		"the same line": "seq 20 | sed 1s/.*/final/ > lines; git commit -qam Finish",
		"an amend":      "seq 20 | sed 1s/.*/final/ > lines; git commit -qa --amend -m Finish",
	} {
		t.Run(name, func(t *testing.T) {
			o := newOwned(t)
			o.carrying()
			dir := o.run(work + "; pwd")
			assert.Contains(t, o.fails(machine.MergeTool, nil), "as_edits")
			assert.Contains(t, o.fails(machine.PushTool, nil), "cannot be parted")
			assert.Contains(t, o.end().Output, "are on no branch")
			assert.DirExists(t, dir)

			o.approved(machine.MergeTool, args{"as_edits": true})
			assert.Equal(t, "final\nfirst\n M lines\n?? notes",
				o.owner("head -1 lines; git log --branches --format=%s; git status -s"))
			assert.Equal(t, machine.Cleared, o.end().Outcome)
		})
	}
}

func TestChangesThatTheOwnerHasSinceCommittedNoLongerHoldAMergeUp(t *testing.T) {
	o := newOwned(t)
	o.carrying()
	o.run("seq 20 | sed 1s/.*/final/ > lines; git commit -qam Finish")
	o.owner("git add -A; git commit -qm Mine")
	o.approved(machine.MergeTool, nil)
	assert.Equal(t, "Finish\nMine\nfirst", o.owner("git log --format=%s; git status -s"))
}

func TestUncommittedChangesArePushedOnlyWhenAskedAndApproved(t *testing.T) {
	o := newOwned(t)
	o.git.NoForge = false
	o.carrying()
	before := o.owner("git status -s")
	id, action := o.asks(machine.PushTool, args{"with_uncommitted": true})
	assert.Contains(t, action, "notes")
	assert.Empty(t, sh(t, o.remote, "git branch --list 'superagent/*'"))
	assert.NotNil(t, o.approve(id).Pushed)
	assert.Equal(t, "private", sh(t, o.remote, "git show superagent/task_a:notes"))
	assert.Equal(t, before, o.owner("git status -s"))
}

func TestWorkFromTheSandboxIsMergedWithoutWhatWasTakenAlong(t *testing.T) {
	t.Parallel()
	checkout, remote := project(t, "seq 20 > lines")
	o := owned{newRig(t, sandboxOn(t, checkout)), checkout, remote}
	o.carrying()
	dir := o.fix()
	o.approved(machine.MergeTool, nil)
	assert.Equal(t, machine.Cleared, o.end().Outcome)
	assert.NoDirExists(t, dir)
	assert.Equal(t, "two\n M lines\n?? notes", o.owner("cat a.txt; git status -s;"+leaks))
}

func TestMergedWorkCanGoToASecondBranchOrBeMergedAgain(t *testing.T) {
	o := newOwned(t)
	o.owner("git branch release")
	o.fix()
	o.approved(machine.MergeTool, nil)
	o.end()
	assert.Contains(t, o.approved(machine.MergeTool, args{"into": "release"}), "Fix the count")
	assert.Equal(t, "two", o.owner("git show release:a.txt"))
	o.end()
	assert.Contains(t, o.chore(machine.DiffTool, nil).Output, "+two")
	o.owner("git reset -q --hard HEAD^")
	o.approved(machine.MergeTool, args{"into": "main"})
	assert.Equal(t, "two", o.owner("cat a.txt"))
}

func TestEditsNeverLandOnLinesThatOnlyLookTheSame(t *testing.T) {
	o := newOwned(t)
	o.owner("for block in A B; do echo $block; seq 4; echo timeout=5; seq 4; done > conf; git add conf; " +
		"git commit -qm Conf")
	o.run("awk 'NR == 6 { $0 = \"timeout=9\" } 1' conf > new; mv new conf; git commit -qam Longer")
	o.owner("awk 'NR == 6 { $0 = \"timeout=7\" } 1' conf > new; mv new conf")
	assert.Contains(t, o.fails(machine.MergeTool, args{"as_edits": true}), "conflicts in conf")
	assert.Equal(t, "timeout=7\ntimeout=5", o.owner("grep timeout conf"))
	for range 2 { // the second time, after the owner has thrown the edits away
		o.owner("git checkout -q .")
		o.approved(machine.MergeTool, args{"as_edits": true})
		assert.Equal(t, "timeout=9\ntimeout=5", o.owner("grep timeout conf"))
	}
	o.run("awk 'NR == 6 { $0 = \"timeout=8\" } 1' conf > new; mv new conf; git commit -qam Shorter")
	o.approved(machine.MergeTool, args{"as_edits": true})
	assert.Equal(t, "timeout=8\ntimeout=5", o.owner("grep timeout conf"))
}

func TestAMergeByHandSaysWhatStayedBehind(t *testing.T) {
	o := newOwned(t)
	o.fix()
	o.run("touch draft")
	o.end()
	assert.Contains(t, o.chore(machine.MergeTool, nil).Output, "uncommitted changes, in draft")
}
