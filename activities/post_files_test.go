package activities

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/testing/teststore"
	"superagent/internal/work"
)

func TestAFileThatCannotBeUploadedHoldsUpNoThread(t *testing.T) {
	for _, failure := range []*service.Error{{Err: errors.New("too large"), Final: true}, {Err: context.DeadlineExceeded}} {
		db := teststore.Open(t)
		now := store.Now()
		db.Clock = func() store.Time { return now }
		var (
			thread store.Thread
			said   []string
		)
		require.NoError(t, db.Do(t.Context(), func(tx *store.Tx) {
			thread = tx.Threads.Add(store.Thread{Source: "slack", Place: "C1", Ref: "1"})
			tx.Files.Put(store.KeptFile{Task: "task_a", Name: "a.zip"}, []byte("zip"))
			work.Notify(tx, thread.ID, "key", "Here.", work.FilesOf(tx, store.Report{Task: "task_a"})...)
		}))
		send := func(_ context.Context, m service.Message) (string, error) {
			if len(m.Attachments) > 0 {
				return "", failure
			}
			said = append(said, m.Text)
			return m.ID, nil
		}
		a := New(config.Server{}, db, Services{Senders: map[string]service.Sender{"slack": service.SendFunc(send)}},
			slog.New(slog.DiscardHandler))
		for range maxUploads + 2 {
			now = now.Add(time.Minute)
			_, _ = a.SendPost(t.Context(), thread.ID) // an error asks for the next attempt
		}
		assert.Equal(t, []string{
			"Here.", "I could not upload all of `a.zip`. What is missing is on the task's page in the console.",
		}, said)
	}
}
