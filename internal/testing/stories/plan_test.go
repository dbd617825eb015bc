package stories

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/console/api"
	"superagent/internal/machine"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
)

func TestATaskKeepsAPlanAndSearchesALongOutput(t *testing.T) {
	tm := newTeam(t)
	plan := func(first, second string) fakemodel.Call {
		return scripted.Use("plan", args{"steps": []args{
			{"step": "Run <b>all</b> the tests", "status": first}, {"step": "Find the failure", "status": second},
		}})
	}
	tm.script(func(_ context.Context, t turn) *answer {
		job, ended := t.Finished()
		found, searched := t.Heard("matches", "")
		switch {
		case !t.IsTask():
			return nil
		case t.Has("task", ""):
			return do(plan("in_progress", "pending"),
				scripted.Run(untilReleased+"; seq 9000; echo FAIL: sum; seq 9000"))
		case searched:
			return do(plan("completed", "completed"), scripted.Report("done", found.Text))
		case ended:
			return do(scripted.Use("recall", args{"id": job.ID, "pattern": "fail"}))
		}
		return &answer{Text: "Waiting."}
	})
	thread := tm.mention(ana, "run: the tests")
	task := tm.awaitWaiting("the job")
	assert.Equal(t, api.Plan{
		{Step: "Run <b>all</b> the tests", Status: "in_progress"}, {Step: "Find the failure", Status: "pending"},
	}, task.Plan)

	b := tm.browse(machine.Operator)
	b.see("#"+task.ID, "0 of 2 done")
	b.see("#"+task.ID, "Run <b>all</b> the tests")
	b.open("/tasks/" + task.ID)
	b.see("#plan .current", "Run <b>all</b> the tests")
	tm.release()
	b.see("#plan", "2 of 2 done")
	tm.requireOnly(thread, "9001:FAIL: sum")
}
