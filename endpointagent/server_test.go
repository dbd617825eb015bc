package endpointagent

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/machine"
)

// answerAtMachine answers a call's question there, and has the call tried again.
func (r *rig) answerAtMachine(id string, scope machine.Scope) machine.Update {
	ask, _ := r.agent.control.Find(id)
	_, err := r.agent.control.Decide(ask.Code(), scope)
	require.NoError(r, err)
	return r.carryOut(id)
}

func TestWhereAnOwnerAnswersDependsOnWhatAYesWouldLetOut(t *testing.T) {
	t.Parallel()
	contained, leaves := machine.Question{Contained: true}, machine.Question{}
	for _, c := range []struct {
		name, mode, approvals string
		contained, leaves     bool
	}{
		{"laptop", config.Sandbox, "", true, false},
		{"laptop", config.Ask, config.ByKind, true, false},
		{"laptop", config.Open, "", true, true},
		{machine.Local, config.Sandbox, "", true, true},
		{"laptop", config.Sandbox, config.AtServer, true, true},
		{machine.Local, config.Open, config.AtMachine, false, false},
	} {
		a := Agent{options: Options{
			Name: machine.Local, InServer: c.name == machine.Local,
			Policy: config.Machine{Mode: c.mode, Approvals: c.approvals},
		}}
		assert.Equal(t, c.contained, a.heedsServer(contained), "%+v", c)
		assert.Equal(t, c.leaves, a.heedsServer(leaves), "%+v", c)
	}
}

func TestTheOwnerIsNotifiedOnceOfAQuestionThatWaitsAtTheMachine(t *testing.T) {
	t.Parallel()
	r, notices := newRig(t, config.Machine{Mode: config.Ask}), make(chan struct{}, 2)
	r.options.Notify = func(context.Context) { notices <- struct{}{} }
	r.restart()
	id := r.queue(machine.RunTool, args{"command": "echo ran", "reason": "to\nsee"})
	assert.True(t, strings.HasPrefix(r.carryOut(id).Question.Action, `because "to\nsee"`+"\nin "))
	<-notices
	assert.Equal(t, machine.Asking, r.claimApproval(id).State)
	assert.Equal(t, "ran\n", r.approve(id).Output)
	assert.Empty(t, notices)
}

func TestARepositoryIsFetchedOnlyIfItsOwnerHasNamedOrApprovedIt(t *testing.T) {
	t.Parallel()
	_, remote := project(t, "")
	policy := sandboxOn(t)
	policy.Repos = []config.Repo{{Name: "acme/app"}}
	r := newRig(t, policy)
	r.git.Repo, r.git.URL = "acme/app", remote
	assert.True(t, r.use(machine.GuideTool, nil).Failed, "a guide is not worth a question")
	assert.Equal(t, machine.Asking, r.use(machine.CheckoutTool, args{"repo": "acme/app"}).State)
	read := r.queue(machine.ReadFileTool, args{"path": "a.txt"})
	assert.Contains(t, r.carryOut(read).Question.Action, remote, "the policy names no folder of the owner's")
	assert.Equal(t, machine.Asking, r.claimApproval(read).State)
	assert.NoDirExists(t, filepath.Join(r.agent.folders.workspace, "clones"))
	assert.Contains(t, r.approve(read).Output, "one")
	r.beTask("task_b")
	assert.Equal(t, "one", r.run("cat a.txt"))

	r = newRig(t, policy)
	for _, c := range []struct {
		name, address string
		asks          bool
	}{
		{"acme/other", "https://forge.example/acme/other.git", true},
		{"acme/app", "https://forge.example/acme/other.git", true},
		{"acme/app", "https://forge.example/private/acme/app.git", true},
		{"acme/app", "file:///acme/app", true},
		{"acme/app", "https://forge.example/acme/app.git", false},
		{"acme/app", "https://elsewhere.example/acme/app.git", true},
		{"acme/app", "https://forge.example/acme/app.git", false},
	} {
		assert.Equal(t, c.asks, r.agent.checkFetch(c.name, c.address) != nil, c.address)
	}
}

func TestAPullRequestsBranchIsPushedToOnceItsOwnerApprovesIt(t *testing.T) {
	t.Parallel()
	checkout, remote := project(t, "")
	sh(t, checkout, "git push -q origin HEAD:refs/pull/7/head HEAD:refs/heads/fix")
	r := newRig(t, sandboxOn(t, checkout))
	r.git.Repo, r.git.Pull, r.git.PushBranch = "acme/app", 7, "fix"
	for _, scope := range []machine.Scope{machine.Once, machine.ForTask} {
		r.run("git commit -q --allow-empty -m 'more for " + string(scope) + "'")
		push := r.queue(machine.PushTool, nil)
		assert.Contains(t, r.carryOut(push).Question.Action, "more for "+scope, "it lists its commits")
		assert.NotNil(t, r.answerAtMachine(push, scope).Pushed)
	}
	r.run("git commit -q --allow-empty -m last")
	r.ok(machine.PushTool, nil)
	assert.Equal(t, "last", sh(t, remote, "git log -1 --format=%s fix"))
	r.finishTasks()
	r.run("git commit -q --allow-empty -m reopened")
	assert.Equal(t, machine.Asking, r.use(machine.PushTool, nil).State)
	r.git.PushBranch = "main"
	r.run("git commit -q --allow-empty -m elsewhere")
	assert.True(t, r.use(machine.PushTool, nil).Question.AtMachine)
}

func TestAPushIsRefusedWhileAnyOfItsCommitsHoldsASecret(t *testing.T) {
	t.Parallel()
	const value = "correct-horse-battery"
	checkout, remote := project(t, "")
	policy := openOn(checkout)
	policy.Secrets = []config.Secret{{Name: "KEY", Value: value}}
	r := newRig(t, policy)
	for change, where := range map[string]string{
		"echo " + value + " > key; git add .; git commit -qm a; git rm -q key; git commit -qm b": "key holds",
		"echo " + value + " | base64 > coded; git add .; git commit -qm a":                       "coded holds",
		"git commit -q --allow-empty -m " + value:                                                "the message",
		"(head -c 1048570 /dev/zero; echo " + value + ") > big; git add .; git commit -qm a":     "big holds",
	} {
		r.run("git reset -q --hard main; " + change)
		assert.Contains(t, r.fails(machine.PushTool, nil), where, change)
	}
	assert.Equal(t, "* main", sh(t, remote, "git branch"))
	r.run("git reset -q --hard main; echo postgres://test:example@db/app > url; git add .; git commit -qm a")
	r.ok(machine.PushTool, nil)
}

func TestACommandCanAskForOneFolderAndStayInTheSandbox(t *testing.T) {
	t.Parallel()
	wanted, other := realPath(t.TempDir()), realPath(t.TempDir())
	sh(t, wanted, "mkdir keys; echo key > keys/id; echo data > file")
	sh(t, other, "ln -s "+wanted+" link")
	policy := sandboxOn(t)
	policy.Hide = []string{wanted + "/keys"}
	r := newRig(t, policy)
	command := "cat " + wanted + "/file " + wanted + "/keys/id; touch " + wanted + "/made " + other + "/made"
	read := r.queue(machine.RunTool, args{"command": command, "readable": []string{wanted}})
	require.True(t, r.carryOut(read).Question.AtMachine)
	assert.Regexp(t, "^data\ncat: ", r.approve(read).Output)
	assert.NoFileExists(t, wanted+"/made")

	write := r.queue(machine.RunTool, args{"command": command, "writable": []string{other + "/link"}})
	assert.Contains(t, r.carryOut(write).Question.Action, `writing in "`+wanted+`"`, "the owner reads the real path")
	assert.NotContains(t, r.approve(write).Output, "key\n")
	assert.FileExists(t, wanted+"/made")
	assert.NoFileExists(t, other+"/made")

	for _, path := range []string{wanted + "/keys", r.options.DataDir, r.agent.folders.workspace, "/", "file"} {
		u := r.use(machine.RunTool, args{"command": "true", "writable": []string{path}})
		assert.Equal(t, "refused", u.Outcome, path)
	}
}

func TestAnOwnerStopsATaskAtTheMachine(t *testing.T) {
	t.Parallel()
	r := newRig(t, config.Machine{Mode: config.Open})
	r.agent.grace = 0
	job := r.queue(machine.RunTool, args{"command": "sleep 600"})
	require.Equal(t, machine.Running, r.act(r.agent.start, job).State)
	_, err := r.agent.control.Stop("task_other")
	require.ErrorContains(t, err, "no task or call")
	_, err = r.agent.control.Stop(job)
	require.NoError(t, err)
	assert.Contains(t, r.refuses("true"), "owner has stopped")

	r.agent.obeyStops(t.Context())
	assert.Equal(t, "stopped", r.act(r.agent.wait, job).Outcome)
	assert.Empty(t, r.agent.control.Stops(), "the server has been told")
}

func TestAnApprovalShowsAllOfACommandAndFitsNoOtherKindOfCall(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "")
	r := newRig(t, config.Machine{Mode: config.Ask, Roots: []string{checkout}})
	const hiding = "echo https://ci:x$(touch${IFS}ran)@example.test/; git commit -q --allow-empty -m '$(touch planted)'"
	run := r.queue(machine.RunTool, args{"command": hiding})
	assert.Contains(t, r.carryOut(run).Question.Action, hiding)
	r.approve(run)

	push := r.queue(machine.PushTool, args{"branch": "main"})
	_, text, _ := strings.Cut(r.carryOut(push).Question.Action, "\n")
	ask, _ := r.agent.control.Find(push)
	_, err := r.agent.control.Decide(ask.Code(), machine.Once)
	require.NoError(t, err)
	asCommand := r.calls[r.queue(machine.RunTool, args{"command": text})]
	r.change(push, func(c *machine.Call) { c.Tool, c.Args = asCommand.Tool, asCommand.Args })
	swapped := r.carryOut(push)
	require.Equal(t, machine.Asking, swapped.State)
	assert.Equal(t, ask.Question.Action, swapped.Question.Action)
}
