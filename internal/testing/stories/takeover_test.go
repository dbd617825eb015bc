package stories

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/scripted"
)

func TestAHandEditOutlivesTheWriteThatWasQueuedBeforeThePause(t *testing.T) {
	tm := prepare(t)
	repo := exec.CommandContext(t.Context(), "sh", "-ec",
		"git init -q; echo one > a.txt; echo house-rule > AGENTS.md; git add .; "+
			"git -c user.name=a -c user.email=a@example.com commit -qm first")
	repo.Dir = tm.root
	require.NoError(t, repo.Run())
	tm.start()
	tm.script(func(_ context.Context, t turn) *answer {
		switch {
		case t.IsRouter():
			return nil
		case t.Has("task", ""):
			return do(scripted.Run(untilReleased),
				scripted.Use("write_file", args{"path": "a.txt", "content": "the model's\n"}))
		case t.Has("job", "+by hand") && t.Has("nudge", "keep mine"):
			return do(scripted.Report("done", "Kept yours."))
		}
		return &answer{Text: "Waiting."}
	})
	asked := tm.ask("run: an edit")
	tm.awaitPost(asked.Thread, "On it")
	task := tm.awaitWaiting("the job")
	first := tm.turns(turn.IsTask)[0]
	assert.Contains(t, first.Messages[0].Text, "house-rule", "the guide comes before the first call")
	require.NoError(t, tm.api.ActOnTask(t.Context(), task.ID, "pause", ""))

	folder := read(tm, func(tx *store.Tx) string { return tx.Tasks.Get(task.ID).Folder })
	for name, text := range map[string]string{"a.txt": "by hand\n", "released": ""} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	tm.await("the command to end", func() bool {
		return read(tm, func(tx *store.Tx) bool { return len(tx.Calls.Unfinished(task.ID)) == 1 })
	})
	before := len(tm.turns(turn.IsTask))
	require.NoError(t, tm.api.ActOnTask(t.Context(), task.ID, "resume", "keep mine"))

	tm.awaitPost(asked.Thread, "Kept yours.")
	assert.Len(t, tm.turns(turn.IsTask), before+1, "its first step after the pause has the diff")
	kept, err := os.ReadFile(filepath.Join(folder, "a.txt"))
	require.NoError(t, err)
	assert.Equal(t, "by hand\n", string(kept))
}
