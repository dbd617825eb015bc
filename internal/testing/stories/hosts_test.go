package stories

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine/control"
	"superagent/internal/testing/standin/fakemirror"
	"superagent/internal/testing/standin/scripted"
)

func TestHostsAllowedFromEitherCommandLineStillServeABackgroundJobAfterAKill(t *testing.T) {
	tm, outside := prepareSandbox(t, "curl"), fakemirror.New()
	defer outside.Close()
	tm.set(mortalTemporal())
	tm.set(settings{"local_machine.env": []string{"http_proxy=" + outside.Proxy()}})
	server := tm.serve()
	data, file := filepath.Join(tm.dir, "data", "machine"), filepath.Join(tm.dir, "machine.yaml")
	require.NoError(t, os.WriteFile(file, []byte("data_dir: "+data), 0o600))
	d, err := control.Open(data)
	require.NoError(t, err)
	cli := func(name string, words ...string) string {
		out, err := tm.command("", name, words...)
		require.NoError(t, err, out)
		return out
	}
	const visit = "curl -fsS " + fakemirror.Elsewhere + " " + fakemirror.Further
	results := tm.inOneAnswer(
		scripted.Run(visit),
		scripted.Use("run", args{
			"background": true,
			"command":    "echo yes > ready; " + untilReleased + "; " + visit + " > new 2>&1; mv new pages; sleep 600",
		}),
		scripted.Run("until test -e pages; do sleep 0.1; done; cat pages"),
	)

	approval := tm.awaitApproval()
	out, err := tm.command("", "superagent", "approvals", "approve", approval.ID, "--for", "ever")
	require.Error(t, err)
	assert.Contains(t, out, "once, task or always")
	cli("superagent", "approvals", "approve", approval.ID, "--for", "task")
	var asks []control.Ask
	tm.await("the second question", func() bool {
		asks = d.Unanswered()
		return len(asks) == 1 && asks[0].Question.Host == fakemirror.Further
	})
	cli("superagent-machine", "approve", asks[0].Code(), "--for", "always", "--config", file)

	tm.await("the background job", func() bool { return tm.written("ready") != "" })
	server.kill()
	tm.serve()
	tm.release()
	assert.Equal(t, "hello from "+fakemirror.Elsewhere+"hello from "+fakemirror.Further, results()[2].Output)
	assert.Equal(t, fakemirror.Further+"\n", cli("superagent-machine", "hosts", "--config", file))
	cli("superagent-machine", "forget", fakemirror.Further, "--config", file)
	assert.Contains(t, cli("superagent-machine", "hosts", "--config", file), "none")
}
