package activities

import (
	"context"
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

func TestAPostThatChangedAfterItsAnswerWasLostIsEdited(t *testing.T) {
	for want, change := range map[string]func(*store.Tx, store.Post){
		"Run it?\nApproved.": func(tx *store.Tx, _ store.Post) { work.CloseCard(tx, "key", "Approved.") },
		"Done.": func(tx *store.Tx, p store.Post) {
			work.ShowProgress(tx, store.Post{Key: p.Key, Thread: p.Thread, Text: "Done."})
		},
	} {
		db, now := teststore.Open(t), store.Now()
		db.Clock = func() store.Time { return now }
		var (
			post  store.Post
			shown service.Message
		)
		require.NoError(t, db.Do(t.Context(), func(tx *store.Tx) {
			post, _ = tx.Posts.Add(store.Post{
				Key: "card/key", Thread: tx.Threads.Add(store.Thread{Source: "slack", Place: "C1"}).ID,
				State: store.Pending, Text: "Run it?", Card: store.JSON[service.Card]{V: service.Card{Asks: "apr_a"}},
			})
		}))
		send := func(_ context.Context, m service.Message) (string, error) {
			switch {
			case !m.Doubtful:
				shown = m
				return "", &service.Error{Err: context.DeadlineExceeded}
			case m.Replaces != "":
				shown = m
			}
			return "the first attempt's", nil
		}
		a := New(config.Server{}, db, Services{Senders: map[string]service.Sender{"slack": service.SendFunc(send)}},
			slog.New(slog.DiscardHandler))
		_, err := a.SendPost(t.Context(), post.Thread)
		require.Error(t, err)
		require.NoError(t, db.Do(t.Context(), func(tx *store.Tx) { change(tx, post) }))
		now = now.Add(time.Minute)
		for _, more := range []bool{true, false} {
			delivered, err := a.SendPost(t.Context(), post.Thread)
			require.NoError(t, err)
			assert.Equal(t, more, delivered.More)
		}
		assert.Equal(t, want, shown.Text)
		assert.Empty(t, shown.Card.Asks)
	}
}
