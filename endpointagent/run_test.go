package endpointagent

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/endpointagent/internal/sandbox"
	"superagent/internal/config"
	"superagent/internal/machine"
)

// begin starts a job, and does not wait the few seconds for its result.
func (r *rig) begin(id string) {
	r.agent.grace = 0
	defer func() { r.agent.grace = machine.Grace }()
	r.act(r.agent.start, id)
}

func TestAHungJobIsStoppedAtItsLimitAndGivesUpItsSlot(t *testing.T) {
	t.Parallel()
	r := newRig(t, config.Machine{Mode: config.Open})
	u := r.use(machine.RunTool, args{"command": "sleep 600", "timeout_seconds": 1})
	assert.Equal(t, "timed out", u.Outcome)
	assert.True(t, u.Failed)
	assert.Contains(t, u.Output, "raise timeout_seconds")
	assert.Empty(t, r.agent.slots)
	assert.Contains(t, r.fails(machine.RunTool, args{"command": "true", "timeout_seconds": 120_000}), "from 1 to 86400")

	limit, err := machine.RunArgs{}.Limit()
	require.NoError(t, err)
	assert.Equal(t, machine.DefaultTimeout, limit)
}

func TestACommandThatWaitsForInputFailsAtOnce(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "")
	for _, policy := range []config.Machine{{Mode: config.Open, Roots: []string{checkout}}, sandboxOn(t, checkout)} {
		r := newRig(t, policy)
		r.beTask("task_" + policy.Mode)
		for _, command := range []string{
			"read -r name", "read -r name </dev/tty", "$EDITOR a.txt", "git commit --allow-empty",
			"printf 'protocol=https\\nhost=example.com\\n\\n' | git -c credential.helper= credential fill",
		} {
			assert.Regexp(t, `^exit [1-9]`,
				r.use(machine.RunTool, args{"command": command, "timeout_seconds": 60}).Outcome, command)
		}
	}
}

func TestABackgroundServerIsReachedByItsOwnTaskAloneAndLeavesNothingBehind(t *testing.T) {
	behindProxy(t, "node", "curl")
	root := t.TempDir()
	r := newRig(t, sandboxOn(t, root))
	const query = "curl -fs localhost:3000"
	id := r.serve(`flock held node -e 'http.createServer((_, w) => w.end("up")).listen(3000, ` +
		`() => fs.writeFileSync("ready", ""))' &`)
	await(t, func() bool { return exists(filepath.Join(root, "ready")) })
	assert.Equal(t, "up", r.run(query))
	assert.Empty(t, r.agent.slots, "a server takes no command's slot")

	r.beTask("task_b")
	r.refuses(query)
	r.beTask("task_a")
	r.confined = true
	r.refuses(query) // or it could use the server's proxy too
	r.confined = false
	r.restart()
	assert.Equal(t, "up", r.run(query), "a new worker finds the task's localhost")

	assert.Equal(t, "stopped", r.act(r.agent.stop, id).Outcome)
	sh(t, root, "flock -w 60 held true")
	r.refuses(query)
	assert.Empty(t, r.agent.localhosts.byTask)
}

func TestANewWorkerKnowsWhichPortsWereTakenBeforeATasksServerBegan(t *testing.T) {
	behindProxy(t)
	root := t.TempDir()
	r := newRig(t, sandboxOn(t, root))
	shared := sharers{r.task, true}
	_, leave, err := r.agent.localhosts.join(shared, func(ctx context.Context) (sandbox.Loopback, error) {
		l, err := sandbox.NewLoopback(ctx)
		l.Taken = []int{5432} // as on macOS
		return l, err
	})
	require.NoError(t, err)
	defer leave()
	id := r.serve("touch ready; sleep 600")
	await(t, func() bool { return exists(filepath.Join(root, "ready")) })
	r.restart()
	assert.Equal(t, []int{5432}, r.agent.localhosts.byTask[shared].Taken)
	r.act(r.agent.stop, id)
}

func TestABackgroundJobFailsWithTheServerThatItLeftRunning(t *testing.T) {
	t.Parallel()
	r := newRig(t, config.Machine{Mode: config.Open})
	for command, want := range map[string]string{
		"(exit 3) &": "exit 3", "(exit 3) & while kill -0 $! 2>/dev/null; do :; done": "exit 3",
		"true & false": "exit 1", "true &": "exit 0", "true": "exit 0",
	} {
		assert.Equal(t, want, r.use(machine.RunTool, args{"command": command, "background": true}).Outcome, command)
	}
}

func TestTheRepositorysSetupDoesNotUseUpACommandsTime(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "")
	r := newRig(t, config.Machine{
		Mode: config.Open, Roots: []string{checkout}, Repos: []config.Repo{{Name: "acme/app", Setup: "sleep 4"}},
	})
	r.ok(machine.GuideTool, nil) // which makes the folder, and runs no setup
	began := time.Now()
	u := r.use(machine.RunTool, args{"command": "echo began; sleep 600", "timeout_seconds": 3})
	assert.Equal(t, "timed out", u.Outcome)
	assert.Regexp(t, `(?s)^began\n.*\[It was stopped after 3 seconds`, u.Output)
	assert.GreaterOrEqual(t, time.Since(began), 7*time.Second, "the command had all its time after that")
}

func TestOneBackgroundJobTooManyIsRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t, config.Machine{Mode: config.Open})
	server := args{"command": "sleep 600", "background": true}
	for range r.options.Policy.MaxJobs {
		id := r.queue(machine.RunTool, server)
		r.begin(id)
		defer r.act(r.agent.stop, id)
	}
	assert.Contains(t, r.fails(machine.RunTool, server), "4 background jobs")
	r.run("true")
}
