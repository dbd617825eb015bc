package workflows

import (
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/worker"
)

func TestSavedHistoriesReplay(t *testing.T) {
	replayer := worker.NewWorkflowReplayer()
	for name, workflow := range map[string]any{
		"Router": Router, "Task": Task, "Outbox": Outbox, "Schedule": Schedule, "Occurrence": Occurrence, "Watchdog": Watchdog, "Inquiry": Inquiry,
	} {
		replayer.RegisterWorkflow(workflow)
		files, err := filepath.Glob("testdata/*/" + name + "-*.json")
		require.NoError(t, err)
		require.NotEmpty(t, files, "no history of %s is saved", name)
		for _, file := range files {
			t.Run(strings.TrimPrefix(file, "testdata/"), func(t *testing.T) {
				assert.NoError(t, replayer.ReplayWorkflowHistoryFromJSONFile(slog.New(slog.DiscardHandler), file))
			})
		}
	}
}
