package endpointagent

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/machine"
)

func (r *rig) approveAtMachine() {
	asks := r.agent.control.Unanswered()
	require.Len(r, asks, 1)
	_, err := r.agent.control.Decide(asks[0].Code(), machine.Once)
	require.NoError(r, err)
}

func TestAServerCannotApproveForAMachineThatTrustsOnlyItself(t *testing.T) {
	t.Parallel()
	r := newRig(t, config.Machine{Mode: config.Ask, Approvals: config.AtMachine})
	id := r.queue(machine.RunTool, args{"command": "echo ran"})
	r.change(id, func(c *machine.Call) { c.People = []machine.Person{{ID: "ben", Admitted: true}} })
	assert.Equal(t, []string{"ben"}, r.carryOut(id).Question.People)
	r.approveAtMachine()
	assert.True(t, r.carryOut(id).Question.AtMachine)
	assert.Equal(t, machine.Asking, r.claimApproval(id).State)

	r.approveAtMachine()
	r.change(id, func(c *machine.Call) { c.Args = json.RawMessage(`{"command":"echo swapped"}`) })
	assert.Contains(t, r.carryOut(id).Question.Action, "swapped")
	r.approveAtMachine()
	r.restart()
	assert.Equal(t, "swapped\n", r.carryOut(id).Output)
	assert.Empty(t, r.agent.control.Calls())
}

func TestANearlyFullDiskRefusesWorkButNotReading(t *testing.T) {
	t.Parallel()
	r := newRig(t, config.Machine{Mode: config.Open, MinFreeMB: 1 << 40})
	assert.Contains(t, r.refuses("true"), "nearly full")
	r.ok(machine.ReadFileTool, args{"path": "."})
}

func TestASecretGoesOnlyToItsPrograms(t *testing.T) {
	t.Parallel()
	const value = "correct horse battery"
	root := t.TempDir()
	policy := openOn(root)
	policy.Secrets = []config.Secret{{Name: "KEY", Value: value, Programs: []string{"printenv KEY"}}}
	r := newRig(t, policy)
	with := func(command string) args { return args{"command": command, "secrets": []string{"KEY"}} }
	assert.Equal(t, "[redacted]", r.ok(machine.RunTool, with(`printenv "K"'EY'`)))
	r.refuses("printenv KEY")
	for _, command := range []string{
		"env", "printenv", "./printenv KEY", "A=b printenv KEY", "printenv KEY | rev",
		"printenv KEY $(id)", `printenv KEY "$KEY"`, "printenv KEY\nenv", "printenv KEY '", "",
	} {
		assert.Equal(t, "refused", r.use(machine.RunTool, with(command)).Outcome, command)
	}
	assert.Contains(t, r.fails(machine.RunTool, args{"command": "printenv KEY", "secrets": []string{"OTHER"}}),
		"no secret named")

	sh(t, root, "echo 'key = "+value+"' > conf")
	assert.Equal(t, "No matches in what could be searched.\n[secrets are masked, and cannot be searched, in: conf]",
		r.ok(machine.GrepTool, args{"pattern": "correct h"}))
	assert.Equal(t, "1|key = [redacted]", r.ok(machine.ReadFileTool, args{"path": "conf"}))
	assert.NotContains(t, r.fails(machine.EditFileTool, args{"path": "conf", "old": "key  =", "new": "x"}), "horse")
	// Lines of 22 bytes put both cuts of a long output inside the value.
	long := r.run(`yes "$(cut -c7- conf)" | head -c 2200000`)
	assert.Regexp(t, `^\[\d+ bytes left out\]$`, strings.TrimSpace(strings.ReplaceAll(long, "[redacted]", "")))
}

func TestLiveOutputHoldsBackHalfASecret(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	policy := openOn(root)
	policy.Secrets = []config.Secret{{Name: "KEY", Value: "correct horse battery"}}
	r := newRig(t, policy)
	id := r.queue(machine.RunTool, args{"command": `gate() { until [ -e $1 ] || [ ! -d $PWD ]; do sleep 0.05; done; }
printf 'one correct horse '; gate a; echo battery two; gate b`})
	require.Equal(t, machine.Running, r.act(r.agent.start, id).State)
	ended := make(chan machine.Update)
	go func() { ended <- r.act(r.agent.wait, id) }()
	await(t, func() bool { return r.latest(id).Output == "one " })
	sh(t, root, "touch a")
	await(t, func() bool { return r.latest(id).Output == "one [redacted] two\n" })
	sh(t, root, "touch b")
	assert.Equal(t, "exit 0", (<-ended).Outcome)
}
