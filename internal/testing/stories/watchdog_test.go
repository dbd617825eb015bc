package stories

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/work"
)

const kennel = "C0WATCHDOG"

// watched has the Watchdog look every second. Ben is the maintainer.
var watched = settings{"watchdog.interval": "1s", "watchdog.channel": kennel, "maintainers": []string{ben}}

// notices returns the lines that the Watchdog has posted unasked, and that hold some words.
func (tm *team) notices(words string) (lines []string) {
	for _, m := range tm.slack.Messages(func(m message) bool {
		return m.Channel == kennel && m.BotID != "" && m.ThreadTS == ""
	}) {
		lines = append(lines, strings.Split(m.Text, "\n")...)
	}
	return slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, words) })
}

func (tm *team) awaitNotice(words string) {
	tm.Helper()
	tm.await("a notice with "+words, func() bool { return len(tm.notices(words)) > 0 })
}

// requireOneIncident waits for the incident with some words to close, and checks that it made two notices.
func (tm *team) requireOneIncident(words string) {
	tm.Helper()
	closed := func(line string) bool { return strings.HasPrefix(line, "Closed") }
	tm.await("the incident to close: "+words, func() bool { return slices.ContainsFunc(tm.notices(words), closed) })
	tm.awaitLooks(1)
	require.Len(tm, tm.notices(words), 2)
}

// awaitLook waits for a look that has yet to begin, and reports whether it found all well.
func (tm *team) awaitLook() (calm bool) {
	tm.Helper()
	now := store.Now()
	tm.await("a look", func() bool {
		var last struct {
			At      store.Time `json:"at"`
			Resting bool       `json:"resting"`
		}
		memory := read(tm, func(tx *store.Tx) string { return tx.Marks.Get("watchdog/memory") })
		_ = json.Unmarshal([]byte(memory), &last) // there is none before the first look
		calm = last.Resting
		return last.At > now
	})
	return calm
}

func (tm *team) awaitLooks(n int) {
	tm.Helper()
	for range n {
		tm.awaitLook()
	}
}

// awaitCalm lets earlier incidents close and be told. With a look every second, a slow computer is a fault too.
func (tm *team) awaitCalm() {
	tm.Helper()
	tm.await("the Watchdog to find all well", tm.awaitLook)
}

func (tm *team) incidentsOf(kind string) []store.Incident {
	all := read(tm, func(tx *store.Tx) []store.Incident { return tx.Incidents.Page(store.Latest, 1000) })
	return slices.DeleteFunc(all, func(i store.Incident) bool { return i.Kind != kind })
}

// tamper changes the store behind the server's back, as a bug might.
func (tm *team) tamper(change func(*store.Tx)) {
	require.NoError(tm, tm.store.Do(tm.Context(), change))
}

func (tm *team) terminate(workflow string) {
	require.NoError(tm, tm.temporal.TerminateWorkflow(tm.Context(), workflow, "", "test"))
}

func isJudge(t turn) bool { return slices.Contains(t.Tools, "verdict") }

func TestATerminatedRouterAndTaskComeBackByThemselves(t *testing.T) {
	tm := newTeam(t, watched)
	var threads []message
	for i := range 5 {
		threads = append(threads,
			tm.mention(ana, fmt.Sprintf("run: echo %d >> ran; %s; echo result-%d", i, untilReleased, i)))
	}
	tm.await("five jobs", func() bool { return len(strings.Fields(tm.written("ran"))) == 5 })
	tm.settle()
	for _, lost := range []string{"router", tm.tasks()[2].ID} {
		words := strings.Replace(lost, "router", "Router", 1) + " has no workflow: its last run is terminated"
		tm.awaitCalm()
		tm.terminate(lost)
		tm.awaitLooks(2)
		require.True(t, slices.ContainsFunc(tm.incidentsOf("workflow"), func(i store.Incident) bool {
			return i.Subject == lost && strings.Contains(i.Text, words)
		}), "it is found within two looks")
		tm.requireOneIncident(words)
	}
	tm.release()
	for i, thread := range threads {
		tm.requireOnly(thread, fmt.Sprint("result-", i))
	}
	assert.Len(t, strings.Fields(tm.written("ran")), 5)
}

func TestManyLostTasksAreMendedAFewAtATime(t *testing.T) {
	tm := newTeam(t, watched)
	tm.requireOnly(tm.mention(ana, "hello"), "hello")
	thread := tm.triggers()[0].Thread
	tm.awaitCalm()
	tm.tamper(func(tx *store.Tx) {
		for range 70 {
			task := tx.Tasks.Add(store.Task{
				Title: "Waiting", Askers: []string{thread}, People: []string{ana}, Asking: true,
			})
			tx.Tasks.MarkStarted(task.ID, task.Wanted)
		}
	})
	var lost []store.Incident
	tm.await("all to be mended", func() bool {
		// The Router, which starts them all, may be slow enough to have an incident of its own.
		lost = slices.DeleteFunc(tm.incidentsOf("workflow"), func(i store.Incident) bool {
			return i.Subject == store.Router
		})
		return len(lost) == 70 && !slices.ContainsFunc(lost, func(i store.Incident) bool { return i.ClosedAt == 0 })
	})
	opened := map[store.Time]int{}
	for _, i := range lost {
		opened[i.OpenedAt]++
		assert.LessOrEqual(t, opened[i.OpenedAt], 50)
	}
	tm.awaitNotice("and 35 more")
}

func TestAnIdleWatchdogAndALongQuietJobCostNothing(t *testing.T) {
	tm := newTeam(serial{t}, watched) // at this interval a slow post is a fault
	thread := tm.mention(ana, "run: "+untilReleased)
	tm.awaitWaiting("the job")
	tm.settle()
	calls := len(tm.model.Requests())
	tm.awaitCalm()
	told := len(tm.notices(""))
	tm.awaitLooks(3)
	require.NoError(t, tm.api.PauseAll(t.Context(), true))
	kept := tm.mention(ben, "hello")
	tm.awaitLooks(4)
	assert.Len(t, tm.model.Requests(), calls)
	assert.Len(t, tm.notices(""), told, "neither waiting nor a pause is a fault")
	require.NoError(t, tm.api.PauseAll(t.Context(), false))
	tm.release()
	tm.requireOnly(thread, "exit 0")
	tm.requireOnly(kept, "paused", "hello")
}

func TestTheWatchdogsScheduleFollowsTheSettings(t *testing.T) {
	tm := newTeam(t)
	every := func(want time.Duration) {
		tm.await("a Schedule", func() bool {
			described, err := tm.temporal.ScheduleClient().GetHandle(t.Context(), "watchdog").Describe(t.Context())
			return err == nil && described.Schedule.Spec.Intervals[0].Every == want
		})
	}
	running := func() (id string) {
		described, err := tm.temporal.ScheduleClient().GetHandle(t.Context(), "watchdog").Describe(t.Context())
		require.NoError(t, err)
		for _, run := range described.Info.RunningWorkflows {
			id = run.WorkflowID
		}
		return id
	}
	every(30 * time.Minute)
	tm.restart(watched)
	every(30 * time.Second)

	trouble := func(text string) {
		tm.tamper(func(tx *store.Tx) { tx.Marks.Set(store.TroubleMark(store.Email), text) })
	}
	trouble("The mailbox needs a sign-in.")
	tm.awaitNotice("needs a sign-in")
	tm.await("a run", func() bool { return running() != "" })
	tm.terminate(running())
	tm.awaitLooks(2)
	trouble("")
	tm.requireOneIncident("needs a sign-in")
	tm.await("it to rest", func() bool { return running() == "" })
	tm.awaitLooks(2)
}

func TestAModelOutageIsOneIncidentAndTheFallbackStandsIn(t *testing.T) {
	tm := newTeam(t, watched, settings{"models.fallback.name": "spare"})
	var down atomic.Bool
	down.Store(true)
	tm.script(func(_ context.Context, t turn) *answer {
		if t.Model == "scripted" && down.Load() {
			return new(fakemodel.NoBalance())
		}
		return nil
	})
	tm.requireOnly(tm.mention(ana, "run: echo meanwhile"), "I can't work on this yet", "meanwhile")
	tm.awaitNotice("Moved to the fallback, spare")
	assert.Equal(t, "spare", tm.turns(turn.IsTask)[0].Model)
	down.Store(false)
	tm.requireOneIncident("The model scripted")
	tm.requireOnly(tm.mention(ana, "afterwards"), "afterwards")
	assert.Equal(t, "scripted", tm.awaitTurn(turn.IsRouter, "trigger", "afterwards").Model)
	assert.Len(t, tm.incidentsOf("model"), 1)
}

func TestAModelOutageWithNoFallbackIsOneIncidentToo(t *testing.T) {
	tm := newTeam(t, watched)
	tm.model.SetKey("another")
	thread := tm.mention(ana, "hello")
	tm.awaitNotice("is failing")
	tm.awaitLooks(2)
	tm.model.SetKey("")
	tm.requireOnly(thread, "I can't work on this yet", "hello")
	tm.requireOneIncident("is failing")
}

func TestLoopingAndDriftingTasksAreNudgedRestartedAndStopped(t *testing.T) {
	t.Parallel()
	for verdict, words := range map[string]string{
		"looping": "going round in circles", "drifting": "drifting from its goal",
	} {
		t.Run(verdict, func(t *testing.T) {
			tm := newTeam(t, watched, settings{"budgets.task.steps": 0})
			var steps atomic.Int64
			tm.script(func(_ context.Context, t turn) *answer {
				switch {
				case isJudge(t):
					return do(scripted.Use("verdict", args{"verdict": verdict, "reason": "It only searches."}))
				case t.IsTask():
					return do(scripted.Run(fmt.Sprint("sleep 0.1; echo clue-", steps.Add(1))))
				}
				return nil
			})
			tm.requireOnly(tm.mention(ana, "run: mend the build"), "I stopped this because it kept "+words)
			tm.awaitTurn(turn.IsTask, "nudge", "report what is in your way")
			afresh := tm.awaitTurn(turn.IsTask, "nudge", "starting afresh")
			assert.Equal(t, "summary", afresh.All[0].Kind)
			assert.Len(t, afresh.Messages, 1)
			judged := tm.turns(isJudge)
			require.Len(t, judged, 3)
			assert.Contains(t, judged[0].Messages[0].Text, "mend the build")
			assert.Contains(t, judged[0].Messages[0].Text, "echo clue-")
			tm.requireOneIncident(words)
			assert.EqualValues(t, 3, read(tm, func(tx *store.Tx) int64 {
				on := func(t store.Time) int64 { return tx.Spend.Of(work.RoleAccount+work.Watchdog, t.Day()).Steps }
				return on(tx.Now) + on(tx.Now.Add(-24*time.Hour)) // midnight may have passed
			}))
		})
	}
}

func TestATaskThatMendsItsWaysIsLeftAlone(t *testing.T) {
	tm := newTeam(t, watched, settings{"budgets.task.steps": 0})
	tm.script(func(_ context.Context, t turn) *answer {
		switch judged := len(tm.turns(isJudge)); {
		case isJudge(t):
			return do(scripted.Use("verdict", args{
				"verdict": []string{"looping", "advancing"}[min(judged-1, 1)], "reason": "So it seems.",
			}))
		case t.IsTask() && tm.written("enough") == "":
			return do(
				scripted.Run(fmt.Sprint("sleep 0.1; [ ! -e released ] || echo yes > enough; echo ", len(t.Messages))))
		}
		return nil
	})
	thread := tm.mention(ana, "run: mend the build")
	tm.requireOneIncident("going round in circles")
	tm.release()
	tm.requireOnly(thread, "exit 0")
}

func TestATightLoopIsAnIncident(t *testing.T) {
	tm := newTeam(t, watched)
	tm.script(func(_ context.Context, t turn) *answer {
		if t.IsTask() {
			return do(scripted.Run("true"))
		}
		return nil
	})
	tm.requireOnly(tm.mention(ana, "run: in circles"), "kept repeating")
	tm.awaitNotice("Stopped it.")
	tm.awaitNotice("keeps making the same calls")
	assert.Len(t, tm.incidentsOf(work.ProgressIncident), 1)
}
