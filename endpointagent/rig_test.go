package endpointagent

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/testsuite"

	"superagent/internal/config"
	"superagent/internal/extract"
	"superagent/internal/machine"
)

// args are a tool's arguments.
type args map[string]any

// rig is a machine, with itself as the server's end of the Link.
type rig struct {
	*testing.T
	agent   *Agent
	options Options
	// These go into every call.
	task     string
	git      machine.Git
	confined bool

	mu      sync.Mutex
	calls   map[string]machine.Call
	updates map[string]machine.Update
	profile machine.Profile
	over    bool
	// slow has the server run out of time for every document.
	slow bool
	// asked is set once the server has been sent a question.
	asked atomic.Bool
}

func newRig(t *testing.T, policy config.Machine) *rig {
	r := &rig{T: t, calls: map[string]machine.Call{}, updates: map[string]machine.Update{}}
	policy.MaxJobs, policy.Workspace = 4, realPath(t.TempDir())
	r.options = Options{Name: "laptop", Owner: "ana", DataDir: t.TempDir(), Policy: policy, Link: r}
	r.beTask("task_a")
	r.restart()
	return r
}

func (r *rig) restart() {
	var err error
	r.agent, err = New(r.options)
	require.NoError(r, err)
}

func (r *rig) beTask(id string) { r.task, r.git.Branch = id, machine.BranchPrefix+id }

func (r *rig) Confirm(_ context.Context, id string) (machine.Call, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	call := r.calls[id]
	call.Ended = r.over
	return call, nil
}

func (r *rig) Update(_ context.Context, id string, u machine.Update) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if u.Question != nil {
		r.asked.Store(true)
	}
	if r.updates[id].State != machine.Done || u.State == machine.Done { // a question can come after the result
		r.updates[id] = u
	}
	return nil
}

func (r *rig) Hello(_ context.Context, p machine.Profile) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.profile = p
	return nil
}

func (r *rig) Read(ctx context.Context, _ string, document machine.File) (machine.Reading, error) {
	if r.slow {
		return machine.Reading{Text: "[page 1]", Partial: "it takes too long to read"}, nil
	}
	text, unread := extract.Text(ctx, document.Name, "", document.Data, extract.MaxText)
	if text == "" {
		return machine.Reading{Unread: unread.Error()}, ctx.Err()
	}
	return machine.Reading{Text: text}, nil
}

func (r *rig) Decide(context.Context, string, machine.Scope) error { return nil }

func (r *rig) Cancel(_ context.Context, id string) error {
	r.change(id, func(c *machine.Call) { c.Wanted = false })
	return nil
}

func (r *rig) latest(id string) machine.Update {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.updates[id]
}

// queue makes a call, and returns its id.
func (r *rig) queue(tool string, a args) string {
	raw, err := json.Marshal(a)
	require.NoError(r, err)
	r.mu.Lock()
	defer r.mu.Unlock()
	id := fmt.Sprintf("job_%d", len(r.calls))
	r.calls[id] = machine.Call{
		ID: id, Task: r.task, Wanted: true, Tool: tool,
		Args: raw, Git: r.git, Confined: r.confined, People: []machine.Person{{ID: "ana"}},
	}
	return id
}

func (r *rig) act(activity func(context.Context, string) (string, error), id string) machine.Update {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(slog.New(slog.DiscardHandler))
	env := suite.NewTestActivityEnvironment()
	env.RegisterActivity(activity)
	_, err := env.ExecuteActivity(activity, id)
	require.NoError(r, err)
	return r.latest(id)
}

func (r *rig) carryOut(id string) machine.Update {
	if u := r.act(r.agent.start, id); u.State != machine.Running {
		return u
	}
	return r.act(r.agent.wait, id)
}

func (r *rig) use(tool string, a args) machine.Update { return r.carryOut(r.queue(tool, a)) }

func (r *rig) change(id string, fn func(*machine.Call)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	call := r.calls[id]
	fn(&call)
	r.calls[id] = call
}

// approve has the owner say yes to a call's question, through the server if the machine takes that.
func (r *rig) approve(id string) machine.Update {
	question := r.latest(id).Question
	require.NotNil(r, question, "%+v", r.latest(id))
	if question.AtMachine {
		ask, _ := r.agent.control.Find(id)
		_, err := r.agent.control.Decide(ask.Code(), machine.Once)
		require.NoError(r, err)
	}
	return r.claimApproval(id)
}

// claimApproval has the server say that the owner agreed.
func (r *rig) claimApproval(id string) machine.Update {
	action := r.latest(id).Question.Action
	r.change(id, func(c *machine.Call) { c.Approved = action })
	return r.carryOut(id)
}

// ok uses a tool that must succeed.
func (r *rig) ok(tool string, a args) string {
	r.Helper()
	u := r.use(tool, a)
	require.True(r, u.State == machine.Done && !u.Failed, "%s %v: %+v", tool, a, u)
	return strings.TrimSpace(u.Output)
}

// fails uses a tool that must not.
func (r *rig) fails(tool string, a args) string {
	r.Helper()
	u := r.use(tool, a)
	require.True(r, u.Failed, "%s %v: %+v", tool, a, u)
	return u.Output
}

func (r *rig) run(command string) string {
	r.Helper()
	return r.ok(machine.RunTool, args{"command": command})
}

// finishTasks ends every task, and has the machine clear up.
func (r *rig) finishTasks() {
	r.over = true
	r.agent.sweep(r.Context())
	r.over = false
}

func await(t *testing.T, ready func() bool) {
	t.Helper()
	require.Eventually(t, ready, time.Minute, 10*time.Millisecond)
}

// sh is the owner at work.
func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_AUTHOR_NAME=ana",
		"GIT_AUTHOR_EMAIL=ana@example.com", "GIT_COMMITTER_NAME=ana", "GIT_COMMITTER_EMAIL=ana@example.com")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

// project makes the bare repository acme/app from what a script writes, and the owner's checkout of it.
func project(t *testing.T, script string) (checkout, remote string) {
	dir := realPath(t.TempDir())
	sh(t, dir,
		`git init -q --bare -b main acme/app.git; git init -q -b main app; cd app; git remote add origin "$PWD/../acme/app.git"
echo one > a.txt; `+script+`
git add -A; git commit -qm first; git push -q origin main`)
	return filepath.Join(dir, "app"), filepath.Join(dir, "acme/app.git")
}
