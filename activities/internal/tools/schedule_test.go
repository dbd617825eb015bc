package tools

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/teststore"
	"superagent/internal/work"
)

func TestScheduleSaysTheTimeThatItUnderstood(t *testing.T) {
	s := teststore.Open(t)
	require.NoError(t, s.Do(t.Context(), func(tx *store.Tx) {
		tx.Now = store.At(time.Date(2030, 1, 7, 11, 0, 0, 0, time.UTC))
		asked := work.Settings{Zone: "Europe/Berlin"}.Admit(tx, work.Event{
			Key: "k", Kind: store.Message, Thread: store.Thread{Source: store.API},
			Author: work.Author{Handle: "operator"}, Addressed: true, Text: "remind me",
		})
		mail, _ := tx.Mail.To(store.Router, asked.ID)
		mail.Step = 1
		tx.Mail.Save(mail)
		cases := map[scheduleArgs]string{
			{At: "in 20 minutes"}:                        "Monday 2030-01-07 at 12:20 CET",
			{At: "2030-01-08T09:00", Zone: "Asia/Tokyo"}: "Tuesday 2030-01-08 at 09:00 JST",
			{At: "2030-01-08T09:00", Zone: "UTC-5"}:      "Tuesday 2030-01-08 at 15:00 CET",
			{Cron: "0 9 * * 5"}:                          "Friday 2030-01-11 at 09:00 CET",
		}
		for range 2 {
			for args, want := range cases {
				args.Trigger, args.Text = asked.ID, "Stretch."
				told, err := schedule(&use{tx: tx, agent: store.Router}, args)
				require.NoError(t, err)
				assert.Contains(t, told.text, want)
				assert.False(t, told.quiet, "the model reads it")
			}
			tx.Now = tx.Now.Add(time.Second)
		}
		assert.Len(t, tx.Schedules.Active(), len(cases), "a repeated call makes no second one")
	}))
}
