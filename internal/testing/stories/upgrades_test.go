package stories

import (
	"bytes"
	"context"
	"flag"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"superagent/internal/config"
	"superagent/internal/console/api"
	"superagent/internal/store"
	"superagent/internal/temporal/cluster"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/testing/testkit"
)

var saveAs = flag.String("save", "", "keep today's data folder and histories under this name")

// savedRoot stands for the machine's root in a saved data folder.
const savedRoot = "/saved/root"

var alone = settings{"temporal.namespace": "default", "database.url": "", "watchdog.interval": "2s"}

// TestEverySavedDataFolderCarriesOn also makes one with today's code, which -save keeps.
func TestEverySavedDataFolderCarriesOn(t *testing.T) {
	embeddedOnly(t)
	t.Parallel()
	saved, err := filepath.Glob("testdata/formats/*.tar.gz")
	require.NoError(t, err)
	for _, archive := range saved {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			tm := prepare(t, ownTemporal, alone)
			tm.tar("-xzf", archive)
			tm.moveRoot(savedRoot, tm.root)
			tm.carryOn()
		})
	}
	t.Run("today", func(t *testing.T) {
		tm := prepare(t, ownTemporal, alone)
		tm.leaveWorkUnfinished()
		if *saveAs != "" {
			tm.moveRoot(tm.root, savedRoot)
			tm.tar("-czf", "testdata/formats/"+*saveAs+".tar.gz", "--exclude=token", "--exclude=address",
				"--exclude=temporal.pem", "--exclude=temporal.toml", "--exclude=model-secret", "data")
			tm.moveRoot(savedRoot, tm.root)
		}
		tm.carryOn()
	})
}

func TestTodaysFormatIsSaved(t *testing.T) {
	embeddedOnly(t)
	saved, err := filepath.Glob("testdata/formats/*.tar.gz")
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(saved, func(archive string) bool {
		tm := &team{TB: t, dir: t.TempDir()}
		tm.tar("-xzf", archive)
		s, err := store.OpenExisting(t.Context(), "", filepath.Join(tm.dir, "data"))
		return err == nil && s.Close() == nil
	}), "every saved data folder needs a migration; add one with -save")
}

func (tm *team) tar(arguments ...string) {
	out, err := exec.CommandContext(tm.Context(), "tar", slices.Insert(arguments, 2, "-C", tm.dir)...).CombinedOutput()
	require.NoError(tm, err, "%s", out)
}

func (tm *team) moveRoot(from, to string) {
	files, _ := filepath.Glob(filepath.Join(tm.dir, "data", "machine", "tasks", "*.json"))
	require.NotEmpty(tm, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(tm, err)
		require.NoError(tm, os.WriteFile(file, bytes.ReplaceAll(text, []byte(from), []byte(to)), 0o600))
	}
}

// leaveWorkUnfinished runs every type of workflow, and stops with a task waiting for an answer.
func (tm *team) leaveWorkUnfinished() {
	tm.script(func(_ context.Context, t turn) *answer {
		if line, heard := t.Heard("trigger", "keep these"); heard {
			return do(scripted.Use("remember", args{"trigger": line.ID, "text": "We deploy on Tuesdays."}),
				scripted.Use("schedule", args{"trigger": line.ID, "text": "Happy new year.", "cron": "0 9 1 1 *"}),
				scripted.Use("schedule", args{
					"trigger": line.ID, "text": "Much later.", "at": time.Now().AddDate(9, 0, 0).Format(time.DateTime),
				}), scripted.Reply(line, "Kept."))
		}
		if t.IsTask() && t.Has("job", "before") {
			return do(scripted.Report("question", "What next?"))
		}
		return nil
	})
	server, url := tm.serveFrom(tm.file(), nil)
	tm.reach(url)
	credential, err := cluster.Credential(tm.config().DataDir)
	require.NoError(tm, err)
	temporal, err := cluster.Dial(config.Temporal{
		Address: regexp.MustCompile(`Temporal +(\S+:\d+)`).FindStringSubmatch(server.printed())[1], TLS: credential,
	}, slog.New(slog.DiscardHandler), nil)
	require.NoError(tm, err)
	defer temporal.Close()
	tm.requireOnly(tm.mention(ana, "keep these"), "Kept.")
	tm.awaitPost(tm.ask("run: sleep 4; echo before").Thread, "What next?")
	yearly := temporal.ScheduleClient().GetHandle(tm.Context(), tm.schedules()[0].ID)
	tm.await("Temporal to have the schedule", func() bool {
		return yearly.Trigger(tm.Context(), client.ScheduleTriggerOptions{}) == nil
	})
	out, err := tm.command("", "superagent", "watchdog", "--config", tm.file(), "is all well?")
	require.NoError(tm, err, out)
	tm.await("the schedule to fire", func() bool {
		return slices.ContainsFunc(tm.triggers(), func(t api.Trigger) bool { return t.Event == "reminder" })
	})
	tm.settle()
	if *saveAs != "" {
		tm.saveHistories(temporal)
	}
	require.NoError(tm, server.cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(tm, server.cmd.Wait())
	tm.override.Store(nil)
}

func (tm *team) saveHistories(temporal client.Client) {
	list, err := temporal.ListWorkflow(tm.Context(), &workflowservice.ListWorkflowExecutionsRequest{})
	require.NoError(tm, err)
	dir := filepath.Join(testkit.Root(), "workflows", "testdata", *saveAs)
	require.NoError(tm, os.MkdirAll(dir, 0o755))
	for _, run := range slices.DeleteFunc(list.Executions, func(run *workflow.WorkflowExecutionInfo) bool {
		return run.Execution.WorkflowId == "store"
	}) {
		var whole history.History
		for events := temporal.GetWorkflowHistory(tm.Context(), run.Execution.WorkflowId, run.Execution.RunId, false,
			0); events.HasNext(); {
			event, err := events.Next()
			require.NoError(tm, err)
			whole.Events = append(whole.Events, event)
		}
		text, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(&whole)
		require.NoError(tm, err)
		require.NoError(tm,
			os.WriteFile(filepath.Join(dir, run.Type.Name+"-"+run.Execution.RunId[24:]+".json"), text, 0o644))
	}
}

func (tm *team) carryOn() {
	_, url := tm.serveFrom(tm.file(), nil)
	tm.reach(url)
	notes, err := tm.api.Notes(tm.Context())
	require.NoError(tm, err)
	require.Len(tm, notes, 1)
	assert.Equal(tm, "Happy new year.", tm.schedules()[0].Text)

	task := tm.awaitWaiting("an answer")
	_, err = tm.api.Send(tm.Context(), api.NewMessage{Thread: task.Thread, Text: "run: echo after | tee ran"})
	require.NoError(tm, err)
	tm.awaitPost(task.Thread, "exit 0: after")
	assert.Equal(tm, "after", tm.written("ran"))
	assert.Equal(tm, task.ID, tm.awaitTurn(turn.IsTask, "job", "after").All[0].ID, "it has its transcript")
}
