package endpointagent

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/testing/standin/fakemirror"
)

const visit = "curl -fsS " + fakemirror.Elsewhere

// asking starts a command, and returns its id once it has put a host before the owner.
func (r *rig) asking(command string) string {
	id := r.queue(machine.RunTool, args{"command": command})
	r.begin(id)
	await(r.T, func() bool { return len(r.agent.control.Unanswered()) > 0 })
	return id
}

// givingUp is asking, for a command that then fails and frees its slot before the owner has answered.
func (r *rig) givingUp() string {
	id := r.asking(visit + " & until test -e enough; do sleep 0.05; done; exit 28")
	r.run("touch enough")
	await(r.T, func() bool { return len(r.agent.slots) == 0 })
	return id
}

// answer is the server's word on a call's host.
func (r *rig) answer(id string, scope machine.Scope) machine.Update {
	host := r.agent.control.Unanswered()[0].Question.Host
	r.change(id, func(c *machine.Call) { c.Hosts = append(c.Hosts, machine.HostAnswer{Host: host, Scope: scope}) })
	return r.act(r.agent.wait, id)
}

func TestAnotherHostIsOneQuestionWhoseAnswerLastsAsLongAsItSays(t *testing.T) {
	mirror, _ := behindProxy(t, "curl")
	r := newRig(t, sandboxOn(t))
	id := r.asking(visit + " && " + visit)
	assert.Zero(t, mirror.Served(fakemirror.Elsewhere))
	assert.Equal(t, "exit 0", r.answer(id, machine.Once).Outcome)
	assert.Equal(t, 2, mirror.Served(fakemirror.Elsewhere))

	assert.Equal(t, "exit 0", r.answer(r.asking(visit), machine.ForTask).Outcome)
	r.restart()
	r.run(visit)

	r.beTask("task_b")
	assert.Contains(t, r.answer(r.asking(visit), machine.Never).Output, "owner said no to "+fakemirror.Elsewhere)
	assert.Contains(t, r.run(visit+" 2>/dev/null; true"), "owner said no",
		"it is not asked again, and is told even if it hides the failure")

	r.beTask("task_c")
	assert.Equal(t, "exit 0", r.answer(r.asking(visit), machine.Always).Outcome)
	r.beTask("task_d")
	r.run(visit)
	r.confined = true
	assert.Contains(t, r.refuses(visit), "gets no other host", "always is not for work that nobody asked for")
	r.confined = false
	forgotten, err := r.agent.control.Hosts().Remove(fakemirror.Elsewhere)
	require.True(t, forgotten, err)
	id = r.asking(visit)
	assert.Equal(t, "stopped", r.act(r.agent.stop, id).Outcome)
	await(t, func() bool { return len(r.agent.control.Unanswered()) == 0 })
}

func TestACommandThatGivesUpWaitsForTheAnswerWithoutItsSlot(t *testing.T) {
	behindProxy(t, "curl")
	r := newRig(t, sandboxOn(t, t.TempDir()))
	id := r.givingUp()
	assert.Contains(t, r.answer(id, machine.Once).Output, "run the command again")
	r.run(visit)
	assert.True(t, r.answer(r.asking(visit), machine.Never).Failed)
}

func TestALateAlwaysLeavesNothingBehindOnceItIsForgotten(t *testing.T) {
	behindProxy(t, "curl")
	r := newRig(t, sandboxOn(t, t.TempDir()))
	id := r.givingUp()
	assert.Contains(t, r.answer(id, machine.Always).Output, "run the command again")
	forgotten, err := r.agent.control.Hosts().Remove(fakemirror.Elsewhere)
	require.True(t, forgotten, err)
	assert.True(t, r.answer(r.asking(visit), machine.Never).Failed)
}

func TestAnAnswerIsKeptIfTheConnectionGaveUpAndTheCommandFailsLater(t *testing.T) {
	behindProxy(t, "curl")
	r := newRig(t, sandboxOn(t, t.TempDir()))
	until := func(file string) string { return "until test -e " + file + "; do sleep 0.05; done; " }
	id := r.asking(visit + " & " + until("enough") + "kill $!; wait; touch gone; " + until("answered") + "exit 28")
	r.run("touch enough; " + until("gone"))
	host := r.agent.control.Unanswered()[0].Question.Host
	r.change(id, func(c *machine.Call) { c.Hosts = []machine.HostAnswer{{Host: host, Scope: machine.Once}} })
	await(t, func() bool { return len(r.agent.control.Unanswered()) == 0 })
	r.run("touch answered")
	assert.Contains(t, r.act(r.agent.wait, id).Output, "run the command again")
	r.run(visit)
}

func TestAMachineThatTrustsOnlyItsDeskIgnoresTheServersWordOnAHost(t *testing.T) {
	mirror, _ := behindProxy(t, "curl")
	policy := sandboxOn(t)
	policy.Approvals = config.AtMachine
	r := newRig(t, policy)
	id := r.queue(machine.RunTool, args{"command": visit})
	r.change(id, func(c *machine.Call) {
		c.Hosts = []machine.HostAnswer{{Host: fakemirror.Elsewhere, Scope: machine.Always}}
	})
	r.begin(id)
	require.Equal(t, machine.Running, r.latest(id).State)
	await(t, func() bool { return len(r.agent.control.Unanswered()) > 0 })
	_, err := r.agent.control.Decide(r.agent.control.Unanswered()[0].Code(), machine.Never)
	require.NoError(t, err)
	assert.Contains(t, r.act(r.agent.wait, id).Output, "owner said no")
	assert.Zero(t, mirror.Served(fakemirror.Elsewhere))
}

func TestThePolicyNamesHostsAndTheOwnersOwnPorts(t *testing.T) {
	behindProxy(t, "curl")
	own := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "mine")
	}))
	defer own.Close()
	r := newRig(t, sandboxOn(t))
	r.refuses("curl -fs " + own.URL)
	assert.Contains(t, r.refuses("curl -fs --noproxy '' "+own.URL), "private or local address")

	r.options.Policy.Hosts = []string{own.Listener.Addr().String(), fakemirror.Further}
	r.restart()
	assert.Equal(t, "mine", r.run("curl -fs "+own.URL))
	assert.Equal(t, "hello from "+fakemirror.Further, r.run("curl -fs "+fakemirror.Further))
}
