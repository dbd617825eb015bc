package workflows

import (
	"bytes"
	"encoding/base64"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/worker"
)

func TestSavedHistoriesReplay(t *testing.T) {
	replayer := worker.NewWorkflowReplayer()
	RegisterAgents(replayer)
	RegisterWatchdog(replayer)
	files, err := filepath.Glob("testdata/*/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(strings.TrimPrefix(file, "testdata/"), func(t *testing.T) {
			assert.NoError(t, replayer.ReplayWorkflowHistoryFromJSONFile(slog.New(slog.DiscardHandler), file))
		})
	}
}

// A local activity's name is inside its marker's payload, which the file has in base64.
var payload = regexp.MustCompile(`"data":\s*"([^"]+)"`)

func TestTheFirstReleasesHistoriesCoverEveryPath(t *testing.T) {
	files, err := filepath.Glob("testdata/1/*.json")
	require.NoError(t, err)
	var all []byte
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		all = append(all, text...)
		for _, match := range payload.FindAllSubmatch(text, -1) {
			all, err = base64.StdEncoding.AppendDecode(all, match[1])
			require.NoError(t, err)
		}
	}
	for _, name := range []string{
		"Router", "Task", "Outbox", "Schedule", "Occurrence", "Watchdog", "Inquiry", "wake",
		"Look", "Park", "MarkStarted", "FailCall", "CancelTask", "Fire", "Step", "Serve", "Deliver", "KeepSchedule",
		"Patrol", "Answer", "StartCall", "WaitJob", "StopJob", "EVENT_TYPE_WORKFLOW_EXECUTION_CONTINUED_AS_NEW",
	} {
		assert.True(t, bytes.Contains(all, []byte(`"`+name+`"`)), "no saved history has %s", name)
	}
}
