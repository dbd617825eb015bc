package stories

import (
	"cmp"
	"context"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"superagent/internal/console/api"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
)

// zoneThatSpringsForward writes a time zone whose clocks go from UTC to an hour ahead at a moment.
func zoneThatSpringsForward(t *testing.T, at time.Time) string {
	file := append([]byte("TZif"), make([]byte, 16)...)
	for _, n := range []uint32{0, 0, 0, 1, 2, 4, uint32(at.Unix())} { // the counts, and the one transition
		file = binary.BigEndian.AppendUint32(file, n)
	}
	file = append(file, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0x0e, 0x10, 1, 0, 'T', 'S', 'T', 0)
	require.NoError(t, os.WriteFile(filepath.Join(os.Getenv("ZONEINFO"), "Spring"), file, 0o600))
	return "Spring"
}

func (tm *team) schedules() []api.Schedule {
	list, err := tm.api.Schedules(tm.Context())
	require.NoError(tm, err)
	return list
}

func TestAReminderFiresOnceAcrossARestartAndAChangeOfClocks(t *testing.T) {
	tm := newTeam(t)
	due := time.Now().UTC().Add(8 * time.Second).Truncate(time.Second)
	tm.slack.SetUser(fakeslack.User{ID: ana, Zone: zoneThatSpringsForward(t, due.Add(-time.Second))})
	tm.script(func(_ context.Context, t turn) *answer {
		if line, heard := t.Heard("trigger", "remind me"); heard {
			return do(scripted.Use("schedule", args{
				"trigger": line.ID, "text": "Stretch.", "at": due.Add(time.Hour).Format(time.DateTime),
			}), scripted.Reply(line, "Will do."))
		}
		return nil
	})
	thread := tm.mention(ana, "remind me")
	tm.awaitReply(thread, "Will do.")
	tm.restart(nil)
	tm.requireOnly(thread, "Will do.", "Stretch.")
	assert.False(t, tm.triggers()[0].At.Before(due))
	assert.Equal(t, "slack:"+ana, tm.triggers()[0].Author)
	assert.Empty(t, tm.schedules())
}

func TestARecurringScheduleFiresOnceInARepeatedHourUntilCancelled(t *testing.T) {
	tm := newTeam(t, settings{"people": []settings{{"name": "ana", "slack": ana, "timezone": "America/New_York"}}})
	tm.script(func(_ context.Context, t turn) *answer {
		return cmp.Or(
			onWords(t, "every night", func(l view.Line) fakemodel.Call {
				return scripted.Use("schedule", args{
					"trigger": l.ID, "text": "run: echo nightly", "cron": "30 1 * * *",
				})
			}),
			onWords(t, "no more", func(view.Line) fakemodel.Call {
				return scripted.Use("cancel", args{"task": tm.schedules()[0].ID})
			}))
	})
	thread := tm.mention(ana, "every night")
	tm.awaitReply(thread, "") // code's own, as the script gives none
	handle := tm.temporal.ScheduleClient().GetHandle(t.Context(), tm.schedules()[0].ID)
	taken := func() int {
		if described, err := handle.Describe(t.Context()); err == nil {
			return described.Info.NumActions - len(described.Info.RunningWorkflows)
		}
		return -1
	}
	tm.await("Temporal's Schedule", func() bool { return taken() >= 0 })
	fallBack := time.Date(2025, 11, 2, 0, 0, 0, 0, time.UTC)
	require.NoError(t, handle.Backfill(t.Context(), client.ScheduleBackfillOptions{Backfill: []client.ScheduleBackfill{
		{Start: fallBack, End: fallBack.Add(12 * time.Hour), Overlap: enums.SCHEDULE_OVERLAP_POLICY_ALLOW_ALL},
	}}))
	for _, at := range []string{"05:30", "06:30"} {
		tm.await("the occurrence at "+at, func() bool {
			return tm.temporal.GetWorkflow(t.Context(), handle.GetID()+"/at-2025-11-02T"+at+":00Z",
				"").Get(t.Context(), nil) == nil
		})
	}
	tm.requireOnly(thread, "", "nightly")
	assert.Equal(t, "ana", tm.tasks()[0].Requester)

	tm.mention(ben, "no more")
	tm.awaitTurn(turn.IsRouter, "error", "no such schedule")
	tm.settle()
	tm.mention(ana, "no more")
	tm.await("it to be deleted", func() bool { return taken() < 0 })
}
