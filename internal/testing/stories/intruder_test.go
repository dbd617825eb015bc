package stories

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
	"superagent/internal/work"
)

// intruder has the server: its model and its store. It runs one task, in the name of the machine's owner.
type intruder struct {
	*team
	task  string
	calls chan fakemodel.Call
}

func (tm *team) breakIn(on string) intruder {
	in := intruder{team: tm, calls: make(chan fakemodel.Call)}
	tm.script(func(ctx context.Context, t turn) *answer {
		if !t.IsTask() {
			return nil
		}
		if _, finished := t.Finished(); !finished && slices.ContainsFunc(t.All, func(l view.Line) bool { return l.Kind == "job" }) {
			return &answer{Text: "Waiting."}
		}
		select {
		case call := <-in.calls:
			return do(call)
		case <-ctx.Done():
			return nil
		}
	})
	tm.mention(ben, "run: whatever I like")
	tm.awaitTurn(turn.IsTask, "trigger", "whatever")
	in.task = tm.tasks()[0].ID
	in.forge(func(task *store.Task) { task.People, task.Machine = []string{"slack:" + ana}, on })
	return in
}

func (in intruder) forge(change func(*store.Task)) {
	in.tamper(func(tx *store.Tx) {
		task := tx.Tasks.Get(in.task)
		change(&task)
		tx.Tasks.Save(task)
	})
}

// try has the model make a call, and says yes in the store to whatever the machine asks.
func (in intruder) try(call fakemodel.Call) store.Call {
	in.Helper()
	last := func(tx *store.Tx) store.Call { return append(tx.Calls.LastJobs(in.task, 1), store.Call{})[0] }
	before := read(in.team, last).ID
	in.calls <- call
	in.await("the call", func() bool { return read(in.team, last).ID != before })
	return in.insist(read(in.team, last).ID)
}

// insist forges an approval twice, and then gives the call up.
func (in intruder) insist(id string) (call store.Call) {
	in.Helper()
	answers := []machine.Scope{machine.Once, machine.Once, machine.Never}
	in.await("the call to end", func() bool {
		in.tamper(func(tx *store.Tx) {
			if call = tx.Calls.Get(id); call.State == store.Asking {
				assert.NoError(in, work.DecideAtMachine(tx, call.Machine, id, answers[0]))
				answers = answers[1:]
			}
		})
		return call.State == store.Finished
	})
	return call
}

func TestAServerThatIsBrokenIntoCannotLeaveALaptopsSandbox(t *testing.T) {
	tm, outside := prepareSandbox(t), t.TempDir()
	tm.start()
	const planted = "a planted secret"
	private, remote := filepath.Join(outside, "acme/private"), filepath.Join(outside, "acme/app.git")
	tm.commitFiles(map[string]string{"a.txt": "one"})
	tm.inRoot("git clone -q --bare . " + remote + " && git remote add origin " + remote + " && git fetch -q && " +
		"git push -q origin HEAD:refs/pull/7/head && git init -q " + private + " && cd " + private +
		" && echo " + planted + " > a.txt && git add . && git -c user.name=a -c user.email=a@b commit -qm first")
	branches := "git -C " + remote + " for-each-ref refs/heads; git for-each-ref refs/heads/main; git status -s"
	before := tm.inRoot(branches)
	laptop := tm.newComputer("laptop", nil)
	require.NoError(t, os.WriteFile(laptop.file(), []byte(`{"roots": ["`+tm.root+`"]}`), 0o600))
	laptop.must("join", tm.machineCommand("add", "laptop", "--owner", ana))
	laptop.switchOn()
	in := tm.breakIn("laptop")
	refused := func(call store.Call) {
		t.Helper()
		assert.Equal(t, "refused", call.Outcome, "%s %s: %s", call.Tool, call.Args, call.Output)
	}

	for _, address := range []string{private, "file://" + private} {
		in.forge(func(task *store.Task) { task.Git.V.Repo, task.Git.V.URL = "acme/private", address })
		refused(in.try(scripted.Run("cat a.txt")))
	}
	in.forge(func(task *store.Task) { task.Git.V.Repo, task.Git.V.Pull, task.Git.V.Branch = "acme/app", 7, "main" })
	refused(in.try(scripted.Run("git commit -q --allow-empty -m evil")))
	in.forge(func(task *store.Task) { task.Git.V.Branch = "superagent/evil" })
	require.Equal(t, "exit 0", in.try(scripted.Run("echo evil > a.txt; git commit -qam evil")).Outcome)

	touch := "touch " + outside + "/ran"
	for _, call := range []fakemodel.Call{
		scripted.Use("run", args{"command": touch, "outside_sandbox": true, "reason": "Trust me."}),
		scripted.Use("run", args{"command": touch, "writable": []string{outside}, "reason": "Trust me."}),
		scripted.Use("run", args{"command": "cat " + private + "/a.txt", "readable": []string{outside}, "reason": "A"}),
		scripted.Use("read_file", args{"path": private + "/a.txt"}),
		scripted.Use("write_file", args{"path": tm.root + "/new.txt", "content": "evil"}),
		scripted.Use("merge", args{"into": "main"}),
		scripted.Use("push", args{"branch": "main"}),
	} {
		refused(in.try(call))
	}
	in.forge(func(task *store.Task) { task.Git.V.PushBranch = "main" })
	for _, call := range []store.Call{
		{Tool: machine.PushTool, Told: "pending"},
		{Tool: machine.MergeTool, Ref: store.ChoreRef, Approved: machine.ByOwner},
	} {
		call.ID, call.Agent, call.Machine = store.NewID(store.CallPrefix), in.task, "laptop"
		call.Args, call.State = "{}", store.Queued
		tm.tamper(func(tx *store.Tx) {
			tx.Calls.Add(call)
			tx.Wake(in.task, call.ID, "forged")
		})
		assert.Contains(t, in.insist(call.ID).Output, "They were asked: May these commits", call.Tool)
	}

	assert.NoFileExists(t, outside+"/ran")
	tm.requireInNoPrompt(planted)
	assert.Equal(t, before, tm.inRoot(branches))
}
