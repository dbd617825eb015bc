package stories

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"superagent/internal/machine/uplink"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/testkit"
)

type composeService struct {
	Image, User string
	WorkingDir  string `json:"working_dir"`
	Entrypoint  []string
	Command     []string
	Environment map[string]string
	Networks    map[string]struct{}
}

// composeConfig reads a copy of the file, so that nobody's own .env takes part. own is the text of superagent.env.
func composeConfig(t *testing.T, own string, env ...string) (map[string]composeService, error) {
	if _, err := exec.LookPath("docker-compose"); err != nil {
		testkit.Missing(t, "docker-compose is not installed")
	}
	text, err := os.ReadFile(filepath.Join(testkit.Root(), "docker-compose.yml"))
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), "docker-compose", "--profile", "ui", "config", "--format", "json")
	cmd.Dir, cmd.Env = t.TempDir(), append([]string{"HOME=" + t.TempDir()}, env...)
	require.NoError(t, os.WriteFile(filepath.Join(cmd.Dir, "docker-compose.yml"), text, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(cmd.Dir, "superagent.env"), []byte(own), 0o600))
	out, err := cmd.Output()
	if err != nil {
		return nil, err
	}
	var project struct{ Services map[string]composeService }
	require.NoError(t, json.Unmarshal([]byte(strings.ReplaceAll(string(out), "$$", "$")), &project))
	return project.Services, nil
}

func TestComposeHasPinnedImagesAndNoDefaultPasswords(t *testing.T) {
	t.Parallel()
	services, err := composeConfig(t, "", "POSTGRES_PASSWORD=p", "API_TOKEN=t")
	require.NoError(t, err)
	for name, service := range services {
		assert.Regexp(t, `^$|:\d+\.\d+`, service.Image, name)
	}
	for network := range services["machine"].Networks {
		assert.NotContains(t, services["temporal"].Networks, network)
		assert.NotContains(t, services["postgres"].Networks, network)
	}
	assert.Empty(t, services["server"].Environment["SUPERAGENT_MACHINES_LEND_GIT"],
		"only the operator lends credentials")
	for _, only := range []string{"POSTGRES_PASSWORD=p", "API_TOKEN=t"} {
		_, err := composeConfig(t, "", only)
		assert.Error(t, err, only)
	}
}

func TestComposeCreatesTheNamespaceThatItUses(t *testing.T) {
	t.Parallel()
	services, err := composeConfig(t, "", "POSTGRES_PASSWORD=p", "API_TOKEN=t")
	require.NoError(t, err)
	if _, err := exec.LookPath("temporal"); err != nil {
		testkit.Missing(t, "Temporal's CLI is not installed")
	}
	step := services["temporal-namespace"]
	step.Environment["TEMPORAL_ADDRESS"] = temporalAddress
	for range 2 { // it runs at every start
		cmd := exec.CommandContext(t.Context(), step.Entrypoint[0], slices.Concat(step.Entrypoint[1:], step.Command)...)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
		for variable, value := range step.Environment {
			cmd.Env = append(cmd.Env, variable+"="+value)
		}
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	name := services["server"].Environment["SUPERAGENT_TEMPORAL_NAMESPACE"]
	_, c := newNamespace(t)
	_, err = c.WorkflowService().DescribeNamespace(t.Context(),
		&workflowservice.DescribeNamespaceRequest{Namespace: name})
	require.NoError(t, err)
	assert.Equal(t, name, services["temporal-ui"].Environment["TEMPORAL_DEFAULT_NAMESPACE"])
}

// composeImage lays out, for the image's own user too, what the Dockerfile installs and the machine's volumes.
func composeImage(t *testing.T) (dir string) {
	if os.Geteuid() != 0 {
		testkit.Missing(t, "only root can start a process as another user")
	}
	dir = t.TempDir()
	build := exec.CommandContext(t.Context(), "sh", "-ec", `
		chmod 755 .. . && mkdir bin enrolment && install -d -o 10001 -m 700 home
		ln -s "$1" bin/ && install -m 711 "$2" bin/ && install "$3" bin/`, "sh", program(t, "superagent"),
		program(t, "superagent-machine"), filepath.Join(testkit.Root(), "deploy", "superagent-shared-machine"))
	build.Dir = dir
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return dir
}

// This runs the file's own commands and variables, with addresses on loopback.
func TestTheComposeLayoutWorksAsProcesses(t *testing.T) {
	tm, gateway := prepareHub(t, settings{"github.token": "", "github.webhook_secret": ""}), spareAddr(t)
	app := fmt.Sprintf("SUPERAGENT_GITHUB_APP_ID=%d\nSUPERAGENT_GITHUB_PRIVATE_KEY='%s'\n",
		fakegithub.AppID, tm.github.PrivateKey()) + "SUPERAGENT_MACHINES_LEND_GIT=shared\n"
	services, err := composeConfig(t, app, "POSTGRES_PASSWORD=p",
		"API_TOKEN="+apiToken, "MACHINE_ALLOW=everyone", "GATEWAY_ADDR="+gateway)
	require.NoError(t, err)
	database, image := testkit.Postgres(t), composeImage(t)
	mounted := strings.NewReplacer("/enrolment", image+"/enrolment", "/home/superagent", image+"/home")
	onLoopback := map[string]string{
		"SUPERAGENT_DATABASE_URL": database, "SUPERAGENT_TEMPORAL_ADDRESS": temporalAddress,
		"SUPERAGENT_TEMPORAL_NAMESPACE": tm.config().Temporal.Namespace,
		"SUPERAGENT_HTTP_ADDR":          "127.0.0.1:0", "SUPERAGENT_GATEWAY_ADDR": gateway,
	}
	// The story's settings file stands in for the rest of superagent.env.
	tm.set(settings{"database.url": database, "watchdog.interval": "1s"})
	up := func(name string) *process {
		env := []string{"PATH=" + image + "/bin:" + os.Getenv("PATH")}
		for variable, value := range services[name].Environment {
			if local, found := onLoopback[variable]; found {
				value = local
			}
			env = append(env, variable+"="+mounted.Replace(value))
		}
		var command []string
		if name == "machine" { // whose user cannot enter the story's folder
			command = []string{"--chdir=" + services[name].WorkingDir}
		}
		for _, word := range services[name].Command {
			command = append(command, mounted.Replace(word))
		}
		return tm.launch("env", env, command...)
	}
	tm.awaitServing(up("server"))
	up("watchdog")
	for range 2 { // it runs at every start
		require.NoError(t, up("enrol").cmd.Wait())
	}
	machine := up("machine")
	tm.await("the machine to connect", func() bool { return strings.Contains(machine.printed(), "msg=connected") })
	tm.awaitMachine("shared", store.Online)
	tm.propose()
	assert.Equal(t, "A", tm.repo.File(tm.head(), "word"), "a command wrote it, and the machine pushed it")
	assert.Equal(t, "shared", tm.tasks()[0].Machine)
	assert.NotContains(t, services["machine"].Environment, "SUPERAGENT_GITHUB_PRIVATE_KEY")
	assert.Equal(t, []string{"0", "0"}, []string{services["enrol"].User, services["machine"].User})
	tm.requireTokenOutOfReach(image, machine.cmd.Process.Pid)
	tm.await("the Watchdog to keep its schedule", func() bool {
		described, err := tm.temporal.ScheduleClient().GetHandle(t.Context(), "watchdog").Describe(t.Context())
		return err == nil && described.Info.NumActions > 0
	})
}

// requireTokenOutOfReach has a task's command try the file, the worker's process, and all that it may itself write.
func (h *hub) requireTokenOutOfReach(image string, worker int) {
	member, err := uplink.Load(image + "/enrolment/private")
	require.NoError(h, err)
	h.script(func(context.Context, turn) *answer { return nil })
	h.awaitReply(h.mention(ana, fmt.Sprintf("run: cd %s; exec > home/found 2>&1; id -u; env; "+
		"cat enrolment/private/membership.json home/.superagent/machine/membership.json; "+
		"for f in environ mem fd/0 cmdline; do cat /proc/%d/$f; done", image, worker)), "exit 0")
	h.awaitClosed(h.tasks()[0].ID) // grep fails if the task's folder goes while it reads
	found, err := os.ReadFile(image + "/home/found")
	require.NoError(h, err)
	assert.True(h, strings.HasPrefix(string(found), "10001\n"), "%s", found)
	for _, refused := range []string{"private/membership.json", "/environ", "/mem", "/fd/0"} {
		assert.Contains(h, string(found), refused+": Permission denied")
	}
	out, err := exec.CommandContext(h.Context(), "grep", "-rlF", member.Token, image+"/home").CombinedOutput()
	assert.EqualError(h, err, "exit status 1", "%s", out)
}
