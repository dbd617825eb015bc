package stories

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/testing/testkit"
	"superagent/internal/upkeep/retention"
)

func TestRetentionSparesActiveWorkAndStillKnowsARepeat(t *testing.T) {
	testkit.OnBothDatabases(t, func(t *testing.T, database, _ string) {
		tm := newTeam(t, settings{"database.url": database})
		old := tm.mention(ana, "run: echo ancient")
		tm.requireOnly(old, "ancient")
		ended, asked := tm.tasks()[0].ID, tm.triggers()[0].ID
		tm.awaitClosed(ended) // nothing of it expires until its folder has been cleared
		current := tm.mention(ben, "run: "+untilReleased+"; echo current")
		active := tm.awaitWaiting("the job").ID
		// As if the Router's transcript had been summarised.
		require.NoError(t, tm.store.Do(t.Context(), func(tx *store.Tx) {
			router := tx.Agents.Get(store.Router)
			router.Compacted = router.Step
			tx.Agents.Save(router)
		}))
		sweep := func(days int) int {
			removed, err := retention.Sweep(t.Context(), tm.store, tm.config().Retention,
				time.Now().AddDate(0, 0, days))
			require.NoError(t, err)
			return removed
		}
		jobs := func(task string) []store.Call {
			return read(tm, func(tx *store.Tx) []store.Call { return tx.Calls.LastJobs(task, 10) })
		}
		search := func(word string) []store.Match {
			return read(tm, func(tx *store.Tx) []store.Match {
				return append(tx.Index.Search(store.Query{Terms: []string{word}}, 10),
					tx.Index.Search(store.Query{Terms: []string{word}, Work: true}, 10)...)
			})
		}

		assert.Zero(t, sweep(89))
		assert.Positive(t, sweep(91))
		assert.Empty(t, jobs(ended))
		assert.Len(t, read(tm, func(tx *store.Tx) []store.Step { return tx.Steps.After(store.Router, 0) }), 1)
		assert.Len(t, search("ancient"), 2, "the request and the report")
		assert.Positive(t, sweep(366))
		assert.Zero(t, sweep(366))
		assert.Empty(t, search("ancient"))
		assert.Empty(t, read(tm, func(tx *store.Tx) string {
			return tx.Triggers.Get(asked).Text + tx.Posts.Last(tx.Triggers.Get(asked).Thread, 1)[0].Text
		}))
		assert.Len(t, search("current"), 1)
		assert.Len(t, jobs(active), 2, "its guide and its command")

		require.NoError(t, tm.slack.Announce(old))
		assert.Len(t, tm.triggers(), 2)
		tm.release()
		tm.requireOnly(current, "current")

		tm.script(func(_ context.Context, t turn) *answer {
			if line, heard := t.Heard("trigger", "reopened"); heard && t.IsRouter() {
				return do(scripted.Use("steer", args{
					"task": ended, "triggers": []string{line.ID}, "text": "Once more.",
				}))
			}
			return nil
		})
		tm.followUp(old, ana, "run: echo reopened")
		tm.awaitReply(old, "exit 0: reopened")
		assert.True(t, strings.Contains(tm.awaitTurn(turn.IsTask, "trigger", "reopened").All[0].Text, "expired"))
	})
}
