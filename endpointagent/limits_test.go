package endpointagent

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/config"
	"superagent/internal/machine"
)

// Every hog here is bounded: it stops by itself at a few times its limit, and then waits to be found.
func TestAHogEndsAtItsLimitWhileAnotherJobFinishes(t *testing.T) {
	t.Parallel()
	const (
		memory, disk = "64 MB of memory", "16 MB of disk"
		hold         = "dd if=/dev/zero bs=100M count=1 | sleep 20"
		fill         = "for i in {1..60}; do fallocate -l 4M $i; sleep 0.1; done; sleep 20"
	)
	policy := sandboxOn(t)
	policy.Limits = config.Limits{MemoryMB: 64, Processes: 32, DiskMB: 16}
	r := newRig(t, policy)
	r.agent.servers = make(chan struct{}, 20)
	dir := r.run("pwd")
	other := r.serve("until [ -e go ]; do sleep 0.1; done; echo finished")
	hogs := map[string]string{}
	for name, c := range map[string]struct{ command, limit string }{
		"memory":   {hold, memory},
		"detached": {"setsid sh -c '" + hold + " &'; sleep 20", memory},
		"tmp":      {"for i in {1..8}; do fallocate -l 10M /tmp/$i; done; sleep 20", memory},
		"shm":      {"for i in {1..8}; do fallocate -l 10M /dev/shm/$i; done; sleep 20", memory},
		"forks":    {"for i in {1..40}; do sleep 20 & done; wait", "32 processes and threads"},
		"onefile":  {"head -c 40M /dev/zero > big", disk},
		"caught":   {"trap '' XFSZ; head -c 40M /dev/zero > big", disk},
		"files":    {fill, disk},
		"empty":    {"for i in {1..20}; do touch $i-{1..1000}; sleep 0.2; done; sleep 20", disk},
		"cache": {
			"cd $GOCACHE/..; for i in {1..60}; do head -c 2M /dev/zero > $i; sleep 0.1; done; sleep 20", disk,
		},
	} {
		r.beTask("task_" + name)
		hogs[r.serve("mkdir -p $GOCACHE; "+c.command)] = c.limit
	}
	for id, limit := range hogs {
		u := r.act(r.agent.wait, id)
		assert.Equal(t, "stopped at the limit of "+limit, u.Outcome, "%s", r.calls[id].Args)
		assert.Regexp(t, "this machine's limit of "+limit+`\. .* raise limits\.`, u.Output)
		assert.True(t, u.Failed)
	}
	r.beTask("task_a")
	assert.Equal(t, "exit 1", r.use(machine.RunTool, args{"command": "echo upload: file too large; false"}).Outcome)
	sh(t, dir, "touch go")
	u := r.act(r.agent.wait, other)
	assert.Equal(t, "exit 0: finished\n", u.Outcome+": "+u.Output)
}

func TestAJobYieldsToTheOwnerAndIsHeldToItsLimitsOutsideTheSandboxAndByANewWorker(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	policy := openOn(root)
	policy.Limits.MemoryMB = 64
	r := newRig(t, policy)
	assert.Equal(t, sh(t, root, "nice -n 10 nice")+"\n1000\n0", r.run("nice; cat /proc/self/oom_score_adj; ulimit -c"))
	assert.Regexp(t, `^\d+$`, r.run("ulimit -u"))

	r.options.Policy.Limits.MemoryMB = 0
	r.restart() // the worker that starts the job would let it be
	id := r.queue(machine.RunTool, args{"command": "touch ready; dd if=/dev/zero bs=100M count=1 | sleep 20"})
	r.begin(id)
	await(t, func() bool { return exists(filepath.Join(root, "ready")) })
	first := r.agent.journal.find(id)
	r.options.Policy.Limits.MemoryMB = 64
	r.restart()
	assert.Equal(t, "stopped at the limit of 64 MB of memory", r.act(r.agent.wait, id).Outcome)
	<-first.done
}
