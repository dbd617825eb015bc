package activities

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/testsuite"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/temporal/wire"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/work"
)

var cutOff = fakemodel.Response{Text: "Half of it", Fail: &fakemodel.Failure{CutStream: true}}

// useModel gives the rig another model, and a budget for its task.
func (d *rig) useModel(budget config.Budget, script fakemodel.Script) *fakemodel.Server {
	server := fakemodel.New(script)
	d.Cleanup(server.Close)
	cfg := d.cfg
	cfg.Models.Router.BaseURL, cfg.Models.Task.BaseURL, cfg.Budgets.Task = server.URL, server.URL, budget
	cfg.Models.Task.Price = config.Price{Input: 1, Output: 1}
	d.Activities = New(cfg, d.store, Services{}, slog.New(slog.DiscardHandler))
	return server
}

func always(r fakemodel.Response) fakemodel.Script {
	return func(context.Context, fakemodel.Request) fakemodel.Response { return r }
}

func (d *rig) try(agent string) error {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(slog.New(slog.DiscardHandler))
	env := suite.NewTestActivityEnvironment()
	env.RegisterActivity(d.Step)
	_, err := env.ExecuteActivity(d.Step, agent)
	return err
}

func (d *rig) spent() (spend store.Spend) {
	d.do(func(tx *store.Tx) { spend = tx.Spend.Of(d.task, "") })
	return spend
}

func (d *rig) posted() (texts []string) {
	d.do(func(tx *store.Tx) {
		for _, p := range tx.Posts.Last(tx.Tasks.Get(d.task).Thread(), 1000) {
			texts = append(texts, p.Text)
		}
	})
	return texts
}

func TestEveryKindOfBudgetBindsWhateverTheModelDoes(t *testing.T) {
	uncounted := func(_ context.Context, r fakemodel.Request) fakemodel.Response {
		search := scripted.Use("search", scripted.Args{"query": fmt.Sprint("clue", len(r.Messages))})
		return fakemodel.Response{Calls: []fakemodel.Call{search}, NoUsage: true}
	}
	for model, script := range map[string]fakemodel.Script{
		"endless": always(fakemodel.Response{Endless: fakemodel.EndlessText}),
		"cut off": always(cutOff), "no usage": uncounted,
	} {
		for kind, budget := range map[string]config.Budget{
			"steps": {Steps: 1, Tokens: 30_000}, "tokens": {Tokens: 20_000}, "money": {Money: 0.02},
		} {
			t.Run(model+"/"+kind, func(t *testing.T) {
				d := newRig(t, 128_000)
				server := d.useModel(budget, script)
				for range 12 {
					_ = d.try(d.task)
				}
				spent := d.spent()
				assert.Less(t, spent.Steps, int64(10))
				assert.Len(t, server.Requests(), int(spent.Steps))
				assert.Less(t, spent.Tokens, int64(40_000))
				assert.Equal(t, spent.Tokens, spent.Estimated)
				assert.Equal(t, spent.Tokens, spent.Cost)
				require.Len(t, d.posted(), 1)
				assert.Contains(t, d.posted()[0], "used up its budget")
			})
		}
	}
}

func TestAnOutageCostsNothing(t *testing.T) {
	d := newRig(t, 128_000)
	d.useModel(config.Budget{Steps: 1}, always(fakemodel.Outage()))
	require.Error(t, d.try(d.task))
	assert.Zero(t, d.spent())
}

func TestCallsThatFailAtACostGrowRareUntilSomeoneWrites(t *testing.T) {
	d := newRig(t, 128_000)
	server := d.useModel(config.Budget{}, always(cutOff))
	var waited time.Duration
	for waited < 24*time.Hour {
		require.Less(t, len(server.Requests()), 25)
		d.do(func(tx *store.Tx) { work.Resume(tx, "its timer fired") })
		require.ErrorContains(t, d.try(d.task), "cut off")
		d.do(func(tx *store.Tx) {
			work.Park(tx, wire.Parking{Agent: d.task, Cause: "the answer was cut off"})
			waited += tx.Agents.Get(d.task).ParkedUntil.Sub(tx.Now)
		})
	}
	require.Len(t, d.posted(), 1)
	assert.Contains(t, d.posted()[0], "less and less often")

	server.SetScript(always(scripted.Do(reading("a"))))
	d.say("Try now.")
	require.NoError(t, d.try(d.task))
	d.do(func(tx *store.Tx) {
		assert.Equal(t, 1, tx.Agents.Get(d.task).Step)
		assert.Zero(t, tx.Agents.Get(d.task).Wasted)
	})
}

// say is a message in the task's thread.
func (d *rig) say(text string) (said store.Trigger) {
	d.do(func(tx *store.Tx) {
		said = work.Settings{}.Admit(tx, work.Event{
			Key: store.NewID(""), Kind: store.Message, Text: text, Addressed: true, At: tx.Now,
			Thread: store.Thread{Source: "slack", Place: "C1", Ref: "1.0"}, Author: work.Author{Handle: "slack:U1"},
		})
	})
	return said
}

func TestACallInFlightIsStoppedAndCounted(t *testing.T) {
	for name, stop := range map[string]func(*store.Tx, store.Task){
		"pause all": func(tx *store.Tx, _ store.Task) { work.PauseAll(tx, true, "ana") },
		"pause":     func(tx *store.Tx, task store.Task) { _ = work.PauseTask(tx, task, "ana") },
		"cancel":    func(tx *store.Tx, task store.Task) { work.Cancel(tx, task, "Enough.") },
	} {
		for _, summary := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "/summary ", summary), func(t *testing.T) {
				t.Parallel()
				d := newRig(t, 128_000)
				d.turn(d.task, scripted.Use("search", scripted.Args{"query": "clue"}))
				d.do(func(tx *store.Tx) {
					agent := tx.Agents.Get(d.task)
					agent.Afresh = summary
					tx.Agents.Save(agent)
				})
				d.useModel(config.Budget{}, func(ctx context.Context, r fakemodel.Request) fakemodel.Response {
					assert.Equal(t, summary, len(r.Tools) == 0)
					assert.NoError(t, d.store.Do(t.Context(), func(tx *store.Tx) { stop(tx, tx.Tasks.Get(d.task)) }))
					<-ctx.Done()
					return fakemodel.Response{}
				})
				require.NoError(t, d.try(d.task))
				assert.EqualValues(t, 2, d.spent().Steps)
				assert.Positive(t, d.spent().Estimated)
			})
		}
	}
}
