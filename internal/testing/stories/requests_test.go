package stories

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/scripted"
)

func TestFiveRequestsRunAtOnce(t *testing.T) {
	tm := newTeam(t)
	var threads []message
	for i := range 5 {
		// None can end until all five have begun.
		threads = append(threads, tm.mention(ana,
			fmt.Sprintf("run: touch %d; until [ $(ls | wc -l) = 5 ]; do sleep 0.1; done; echo result-%d", i, i)))
	}
	for i, thread := range threads {
		tm.requireOnly(thread, fmt.Sprintf("exit 0: result-%d", i))
	}
	for _, m := range tm.slack.Messages(func(m message) bool { return m.User == ana }) {
		assert.Equal(t, []string{"eyes"}, m.Reactions)
	}
	for _, task := range tm.tasks() {
		assert.Equal(t, "done", task.Status)
		assert.Positive(t, task.Usage.PromptTokens)
	}
}

func TestACorrectionReachesABusyTaskWithoutTheRouter(t *testing.T) {
	tm := newTeam(t)
	thread := tm.mention(ana, "run: sleep 600 & echo $! > child; wait")
	tm.awaitWaiting("the job")
	calls := tm.routerCalls()

	tm.followUp(thread, ana, "use the staging database")
	tm.awaitTurn(turn.IsTask, "trigger", "use the staging database")
	tm.settle() // a task that is stopped in mid-step hands back what it was reading
	child := tm.pid("child")
	require.True(t, alive(child), "the job should still be running")

	tm.followUp(thread, ana, "Stop!")
	tm.await("the job's child to end", func() bool { return !alive(child) })
	tm.requireOnly(thread, "Stopped")
	assert.Equal(t, calls, tm.routerCalls())
	assert.Equal(t, "cancelled", tm.tasks()[0].Status)

	tm.mention(ben, "hello")
	assert.True(t, tm.awaitTurn(turn.IsRouter, "trigger", "hello").Has("passed", "staging"),
		"the Router should learn of it in passing")
}

func (tm *team) pid(file string) int {
	tm.await(file, func() bool { return tm.written(file) != "" })
	pid, err := strconv.Atoi(tm.written(file))
	require.NoError(tm, err)
	return pid
}

func alive(pid int) bool { return syscall.Kill(pid, 0) == nil && !isZombie(pid) }

func TestStopEndsAJobThatIgnoresSIGTERM(t *testing.T) {
	tm := newTeam(t)
	tm.script(func(_ context.Context, t turn) *answer {
		if job, ok := t.Heard("job", ""); ok && t.IsTask() && job.Status == "started" {
			tm.pid("child") // a job counts as started before its shell has done anything
			return do(scripted.Use("stop", args{"job": job.ID}))
		}
		return nil
	})
	thread := tm.mention(ana, "run: trap '' TERM; echo so-far; sleep 600 & echo $! > child; wait")
	tm.requireOnly(thread, "stopped: so-far")
	assert.False(t, alive(tm.pid("child")))
}

func TestTheRouterCancelsATaskFromAnotherThread(t *testing.T) {
	tm := newTeam(t)
	thread := tm.mention(ana, "run: echo $$ > job; sleep 600")
	task, job := tm.awaitWaiting("the job"), tm.pid("job")
	tm.script(func(_ context.Context, t turn) *answer {
		if line, ok := t.Heard("trigger", "never mind"); ok {
			return do(scripted.Use("cancel", args{"task": task.ID}), scripted.Reply(line, "Dropped it."))
		}
		return nil
	})
	other := tm.mention(ana, "never mind that build")
	tm.requireOnly(other, "Dropped it.")
	tm.requireOnly(thread, "Stopped")
	tm.await("the job to end", func() bool { return !alive(job) })
}

func TestADispatchWithItsAcknowledgementIsOneCall(t *testing.T) {
	tm := newTeam(t)
	tm.script(func(_ context.Context, t turn) *answer {
		if line, ok := t.Heard("trigger", "run:"); ok && t.IsRouter() {
			return do(scripted.Reply(line, "On it."), scripted.Dispatch(line))
		}
		return nil
	})
	thread := tm.mention(ana, "run: "+untilReleased)
	tm.awaitWaiting("the job")
	tm.requireOnly(thread, "On it.")
	assert.Equal(t, 1, tm.routerCalls())
	tm.release()
	tm.requireOnly(thread, "On it.", "exit 0")
	assert.Equal(t, 2, tm.routerCalls())
}

func TestThirtyTriggersDuringOneCallAreDecidedInTheNext(t *testing.T) {
	tm, slow := newTeam(t), make(gate)
	tm.script(func(ctx context.Context, _ turn) *answer { slow.pass(ctx); return nil })
	tm.mention(ana, "first")
	tm.awaitTurn(turn.IsRouter, "trigger", "first")
	var threads []message
	for i := range 30 {
		threads = append(threads, tm.mention(fmt.Sprint("U0PERSON", i), fmt.Sprintf("question %d?", i)))
	}
	tm.awaitNoneHeld()
	close(slow)
	for i, thread := range threads {
		tm.requireOnly(thread, fmt.Sprintf("question %d?", i))
	}
	assert.Equal(t, 2, tm.routerCalls())
}

func TestTheRouterContinuesAsNewUnderLoad(t *testing.T) {
	tm := newTeam(t, settings{"temporal.history_events": 30})
	first := tm.mention(ana, "run: echo once >> slow; "+untilReleased+"; echo slow-result")
	tm.awaitWaiting("the job")
	threads := make([]message, 24)
	var people sync.WaitGroup
	for person := range 4 {
		people.Go(func() {
			for i := person; i < len(threads); i += 4 {
				threads[i] = tm.mention(fmt.Sprint("U0PERSON", person),
					fmt.Sprintf("run: echo %d >> ran; echo result-%d.", i, i))
				tm.awaitReply(threads[i], "result")
			}
		})
	}
	people.Wait()
	require.NoError(t, tm.slack.Announce(first), "Slack delivers an old event again")
	tm.release()

	tm.requireOnly(first, "slow-result")
	for i, thread := range threads {
		tm.requireOnly(thread, fmt.Sprintf("result-%d.", i))
	}
	assert.Len(t, strings.Fields(tm.written("ran")), len(threads))
	assert.Equal(t, "once", tm.written("slow"))
	assert.Len(t, tm.tasks(), len(threads)+1)
	assert.NotEmpty(t,
		tm.history("router")[0].GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId())
}

func TestATaskAsksAndWaitsThroughARestart(t *testing.T) {
	tm := newTeam(t)
	tm.script(func(_ context.Context, t turn) *answer {
		switch {
		case t.IsTask() && t.Has("task", ""):
			return do(scripted.Report("question", "Which branch?"))
		case t.IsTask() && t.Has("trigger", "release-2"):
			return do(scripted.Report("done", "Deployed release-2."))
		}
		return nil
	})
	thread := tm.mention(ana, "run: the deployment")
	tm.requireOnly(thread, "Which branch?")
	calls := len(tm.model.Requests())
	tm.restart(nil)
	tm.settle()
	assert.Len(t, tm.model.Requests(), calls, "waiting costs no model call")
	tm.followUp(thread, ana, "release-2")
	tm.requireOnly(thread, "Which branch?", "Deployed release-2.")
}

func TestFileToolsRunInOrder(t *testing.T) {
	tm := newTeam(t)
	tm.script(func(_ context.Context, t turn) *answer {
		switch {
		case t.IsTask() && t.Has("task", ""):
			return do(
				scripted.Use("write_file", args{"path": "docs/a.txt", "content": "one\ntwo\nthree\n"}),
				scripted.Use("edit_file", args{"path": "docs/a.txt", "old": "two", "new": "2"}),
				scripted.Use("read_file", args{"path": "../outside"}),
				scripted.Use("read_file", args{"path": "docs/a.txt", "line": 2}))
		case t.IsTask():
			return do(scripted.Report("done", t.New[2].Status+" "+t.New[3].Text))
		}
		return nil
	})
	tm.requireOnly(tm.mention(ana, "run: an edit"), "refused 2|2\n3|three")
	assert.Equal(t, "one\n2\nthree", tm.written("docs/a.txt"))
}

func TestMaxJobsQueuesTheRest(t *testing.T) {
	tm := newTeam(t, settings{"local_machine.max_jobs": 1})
	first := tm.mention(ana, "run: "+untilReleased+"; echo first >> order")
	tm.awaitWaiting("the job")
	second := tm.mention(ana, "run: echo second >> order")
	tm.awaitWaiting("the machine")
	cancelled := tm.mention(ana, "run: echo cancelled >> order")
	tm.await("the third task", func() bool { return len(tm.tasks()) == 3 })
	tm.awaitWaiting("the machine")
	tm.followUp(cancelled, ana, "cancel")
	tm.awaitReply(cancelled, "Stopped")
	tm.awaitClosed(tm.tasks()[0].ID)
	tm.release()
	tm.requireOnly(first, "exit 0")
	tm.requireOnly(second, "exit 0")
	assert.Equal(t, "first\nsecond", tm.written("order"))
}
