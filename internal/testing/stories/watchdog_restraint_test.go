package stories

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/work"
)

func TestTheJudgeHearsOfAChangedGoalLongAfter(t *testing.T) {
	tm := newTeam(t, watched, settings{"budgets.task.steps": 0})
	var steps atomic.Int64
	tm.script(func(_ context.Context, t turn) *answer {
		switch {
		case isJudge(t):
			return do(scripted.Use("verdict", args{"verdict": "advancing", "reason": "It does as it was told."}))
		case t.IsTask() && (steps.Load() > 0 || t.Has("trigger", "the docs instead")):
			return do(scripted.Run(fmt.Sprint("sleep 0.05; echo page-", steps.Add(1))))
		}
		return nil
	})
	thread := tm.mention(ana, "run: "+untilReleased)
	tm.awaitWaiting("the job")
	tm.followUp(thread, ana, "write the docs instead")
	tm.await("that to be many steps ago", func() bool { return steps.Load() > 20 })
	before := len(tm.turns(isJudge))
	tm.await("two more verdicts", func() bool { return len(tm.turns(isJudge)) > before+1 })
	assert.Contains(t, tm.turns(isJudge)[before+1].Messages[0].Text, "write the docs instead")
}

func TestATaskThatTurnsToAPersonIsNotEscalated(t *testing.T) {
	tm, asked := newTeam(t, watched, settings{"budgets.task.steps": 0}), make(gate)
	tm.script(func(ctx context.Context, t turn) *answer {
		switch judged := len(tm.turns(isJudge)); {
		case isJudge(t):
			if judged > 1 {
				asked.pass(ctx)
			}
			return do(scripted.Use("verdict", args{"verdict": "looping", "reason": "It only searches."}))
		case t.IsTask() && judged > 1:
			return do(scripted.Report("question", "Which branch?"))
		case t.IsTask():
			return do(scripted.Run(fmt.Sprint("sleep 0.1; echo ", len(t.Messages))))
		}
		return nil
	})
	tm.mention(ana, "run: mend the build")
	tm.awaitWaiting("an answer")
	close(asked)
	tm.requireOneIncident("going round in circles")
	assert.Equal(t, "Nudged it.", tm.incidentsOf(work.ProgressIncident)[0].Action)
}

func TestAnAgentThatWillNotTryAgainIsNoSignOfAnOutage(t *testing.T) {
	tm := newTeam(t, watched, settings{"models.fallback.name": "spare"})
	tm.mention(ana, "run: "+untilReleased)
	task := tm.awaitWaiting("the job")
	tm.settle()
	calls := len(tm.model.Requests())
	tm.tamper(func(tx *store.Tx) {
		require.NoError(t, work.PauseTask(tx, tx.Tasks.Get(task.ID), ana))
		tx.Mail.Add(store.Mail{Agent: task.ID, Kind: store.SteerMail, Urgency: store.Normal, Note: "kept for later"})
		for _, id := range []string{task.ID, store.Router} { // the Router's request has since been deleted
			agent := tx.Agents.Get(id)
			agent.Parks, agent.ParkedUntil, agent.ParkCause = 1, tx.Now, "the model provider is failing"
			tx.Agents.Save(agent)
		}
	})
	tm.awaitLooks(3)
	assert.Empty(t, tm.incidentsOf("model"))
	assert.Len(t, tm.model.Requests(), calls)
}

func TestTheFallbackDoesNotWaitOutABackoff(t *testing.T) {
	tm := newTeam(t, watched, settings{"models.fallback.name": "spare"})
	tm.script(func(_ context.Context, t turn) *answer {
		if t.Model == "scripted" {
			return new(fakemodel.NoBalance())
		}
		return nil
	})
	tm.requireOnly(tm.mention(ana, "hello"), "I can't work on this yet", "hello")
	tm.tamper(func(tx *store.Tx) { // late in a long outage a trial has passed, and real work has failed again
		incident, router := tx.Incidents.Open()[0], tx.Agents.Get(store.Router)
		incident.RepairAt, router.Parks, router.ParkedUntil = tx.Now.Add(time.Hour), 1, tx.Now.Add(time.Hour)
		work.FallBack(tx, tm.config().Models.Router, false)
		tx.Incidents.Save(incident)
		tx.Agents.Save(router)
		tx.Mail.Add(store.Mail{Agent: store.Router, Kind: store.NudgeMail, Urgency: store.Normal, Note: "more work"})
	})
	assert.Equal(t, "spare", tm.awaitTurn(turn.IsRouter, "nudge", "more work").Model)
}

func TestTheWatchdogKeepsPrivateMailToItself(t *testing.T) {
	const address = "recruiter@rival.example"
	tm := newTeam(t, watched)
	tm.tamper(func(tx *store.Tx) {
		thread := tx.Threads.Ensure(store.Thread{
			Source: store.Email, Place: address, Ref: "offer", Audience: store.PersonAudience("ana"),
		})
		tx.Triggers.Add(store.Trigger{
			Key: "offer", Thread: thread.ID, Event: store.Message,
			Person: "mail:" + address, Verdict: store.Ignore, At: tx.Now,
		})
		tx.Posts.Add(store.Post{
			Key: "discarded", Thread: thread.ID, Kind: store.Reply,
			State: store.SetAside, Error: "the draft was denied",
		})
		tx.Posts.Add(store.Post{
			Key: "bounced", Thread: thread.ID, Kind: store.Reply,
			State: store.SetAside, Attempts: 1, Error: "send to " + address + ": 550",
		})
	})
	tm.awaitNotice("refused for good")
	assert.Len(t, tm.incidentsOf("refused"), 1, "a discarded draft is no fault")
	assert.Empty(t, tm.notices(address))
	tm.watchdogDoes(map[string]step{"what came in?": {"verdicts", args{}}})
	tm.requireOnly(tm.tellWatchdog(ben, "what came in?"), "There is none")
}

func TestTheDoctorChecksTheWatchdogsChannelAndTheFallback(t *testing.T) {
	tm := prepare(t, watched, settings{"models.fallback.name": "spare"})
	tm.script(func(_ context.Context, t turn) *answer {
		if t.Model == "spare" {
			return new(fakemodel.NoBalance())
		}
		return do(scripted.Use("ping", args{"word": "ready"}))
	})
	tm.slack.Add(message{Channel: kennel, User: fakeslack.BotUser, Text: "has joined"})
	tm.slack.Add(message{Channel: "C0ARCHIVED", User: fakeslack.BotUser, Text: "has joined"})
	tm.slack.Add(message{Channel: general, User: ana, Text: "hello"})
	for channel, want := range map[string]string{
		kennel:       "ok +Watchdog channel",
		general:      "failed +Watchdog channel.*is not in",
		"C0ARCHIVED": "failed +Watchdog channel.*is archived",
		"C0MISTYPED": "failed +Watchdog channel.*cannot see",
	} {
		tm.set(settings{"watchdog.channel": channel})
		out, err := tm.command("", "superagent", "doctor", "--config", tm.file())
		require.Error(t, err)
		assert.Regexp(t, want, out)
		assert.Regexp(t, "failed +fallback model.*out of credit", out)
	}
	assert.Zero(t, tm.slack.Calls("chat.postMessage"))
}
