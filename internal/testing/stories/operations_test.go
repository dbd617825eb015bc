package stories

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/testkit"
	"superagent/internal/view"
)

func fetch(t testing.TB, url string) string {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	return string(text)
}

// launch starts any program in the story's folder, with only PATH and env as its variables.
func (tm *team) launch(path string, env []string, arguments ...string) *process {
	p := &process{cmd: exec.CommandContext(context.Background(), path, arguments...)}
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.Dir = p, p, tm.dir
	p.cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + tm.TempDir()}, env...)
	require.NoError(tm, p.cmd.Start())
	tm.Cleanup(func() {
		p.kill()
		if tm.Failed() {
			tm.Log(path, arguments, "printed:\n", p.printed())
		}
	})
	return p
}

func (tm *team) awaitServing(p *process) {
	tm.await("the server to be ready", func() bool { return strings.Contains(p.printed(), "Talk to it") })
	tm.reach(regexp.MustCompile(`(http://\S+)/api/v1`).FindStringSubmatch(p.printed())[1])
}

func TestSIGTERMLetsAModelCallFinish(t *testing.T) {
	embeddedOnly(t) // either replica might have the call
	tm, slow := prepare(t, settings{"shutdown.grace": "1m"}), make(gate)
	tm.script(func(ctx context.Context, _ turn) *answer { slow.pass(ctx); return nil })
	server := tm.serve()
	first := tm.mention(ana, "first")
	tm.awaitTurn(turn.IsRouter, "trigger", "first")

	require.NoError(t, server.cmd.Process.Signal(syscall.SIGTERM))
	tm.await("readiness to fail", func() bool { return strings.Contains(fetch(t, tm.url+"/readyz"), "stopping") })
	second := tm.mention(ben, "second")
	close(slow)
	require.NoError(t, server.cmd.Wait())

	tm.start()
	tm.requireOnly(first, "first")
	tm.requireOnly(second, "second")
	assert.Len(t, tm.turns(func(t turn) bool { return t.IsRouter() && t.Has("trigger", "first") }), 1)
}

func TestLogsAndMetricsFollowARequest(t *testing.T) {
	tm := prepare(t, settings{"log.format": "json"})
	server := tm.serve()
	tm.requireOnly(tm.mention(ana, "run: echo private-words"), "private-words")
	trigger, task := tm.triggers()[0].ID, tm.tasks()[0].ID
	for _, line := range []string{
		`"msg":"heard","trigger":"` + trigger, `"trigger":"` + trigger + `","action":"dispatch","object":"` + task,
		`"msg":"reported","task":"` + task,
	} {
		tm.await("the log to hold "+line, func() bool { return strings.Contains(server.printed(), line) })
	}
	assert.NotContains(t, server.printed(), "private-words")

	alerts, err := os.ReadFile(filepath.Join(testkit.Root(), "deploy", "alerts.yml"))
	require.NoError(t, err)
	wanted := append(regexp.MustCompile(`\b(superagent|temporal)_\w+`).FindAllString(string(alerts), -1),
		`superagent_events_total{verdict="explicit"} 1`, `superagent_reports_total{status="done"} 1`,
		`superagent_model_tokens_total{`, `model="scripted"`, "superagent_build_info", "temporal_request_total")
	for _, name := range wanted {
		tm.await("the metric "+name, func() bool { return strings.Contains(fetch(t, tm.url+"/metrics"), name) })
	}
}

func TestANoisySenderWaitsBehindOthersAndLosesNothing(t *testing.T) {
	tm := prepare(t)
	tm.start("intake", "console")
	flood := tm.mention(ana, "noise 0")
	for i := range 139 {
		tm.followUp(flood, ana, fmt.Sprint("noise ", i+1))
	}
	quiet := tm.mention(ben, "a quiet word")
	tm.rulingOn(quiet)
	tm.restart(nil)
	tm.requireOnly(quiet, "a quiet word")
	steps := tm.turns(turn.IsRouter)
	assert.True(t, steps[0].Has("trigger", "a quiet word"))
	assert.False(t, steps[0].Has("trigger", "noise 139"), "the flood is more than one batch")
	for i := range 140 {
		said := func(l view.Line) bool {
			return l.Kind == "trigger" && strings.HasSuffix(l.Text, fmt.Sprint("noise ", i))
		}
		assert.True(t, slices.ContainsFunc(steps, func(t turn) bool { return slices.ContainsFunc(t.New, said) }), i)
	}
}

func TestReplicasShareATokenAndOneIsTheMachineLocal(t *testing.T) {
	tm := prepare(t, settings{"database.url": testkit.Postgres(t), "http.token": ""})
	folders := []string{t.TempDir(), t.TempDir()}
	replicas := []*process{tm.spawn("serve", "--data-dir", folders[0]), tm.spawn("serve", "--data-dir", folders[1])}
	tm.awaitServing(replicas[0])
	tm.awaitServing(replicas[1])
	var tokens []string
	for _, folder := range folders {
		token, err := os.ReadFile(filepath.Join(folder, "token"))
		require.NoError(t, err)
		tokens = append(tokens, string(token))
	}
	assert.Equal(t, tokens[0], tokens[1])
	if strings.Contains(replicas[0].printed(), "standing by") {
		slices.Reverse(replicas)
	}
	assert.NotContains(t, replicas[0].printed(), "standing by")
	assert.Contains(t, replicas[1].printed(), "standing by")

	tm.awaitServing(replicas[1])
	thread := tm.mention(ana, "run: echo once >> ran; "+untilReleased)
	tm.await("the command to run", func() bool { return tm.written("ran") != "" })
	replicas[0].kill()
	tm.requireOnly(thread, "unknown")
	tm.requireOnly(tm.mention(ana, "run: echo moved"), "exit 0: moved")
	assert.Equal(t, "once", tm.written("ran"))
}
