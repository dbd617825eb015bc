package stories

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
)

func TestAModelThatCannotWorkParksTellsOnceAndResumes(t *testing.T) {
	t.Parallel()
	for name, failure := range map[string]answer{
		"key": fakemodel.WrongKey(), "balance": fakemodel.NoBalance(), "outage": fakemodel.Outage(),
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t)
			tm.script(func(context.Context, turn) *answer { return &failure })
			thread := tm.mention(ana, "run: echo at-last")
			tm.awaitReply(thread, "can't work on this yet")
			calls := tm.routerCalls()
			tm.await("another try", func() bool { return tm.routerCalls() > calls })
			tm.override.Store(nil)
			tm.requireOnly(thread, "can't work on this yet", "at-last")
		})
	}
}

func TestMessagesAreKeptUntilThereIsAModel(t *testing.T) {
	tm := newTeam(t, settings{"model.base_url": "", "model.name": ""})
	asked := tm.ask("hello")
	tm.awaitPost(asked.Thread, "DEEPSEEK_API_KEY")
	tm.restart(settings{"model.base_url": tm.model.URL, "model.name": "scripted"})
	tm.awaitPost(asked.Thread, "You said: hello")
}

func TestPassingTroubleIsRiddenOutInSilence(t *testing.T) {
	tm := newTeam(t)
	trouble := []answer{fakemodel.RateLimited(time.Second), {Text: "half", Fail: &fakemodel.Failure{CutStream: true}}}
	var calls atomic.Int32
	tm.script(func(context.Context, turn) *answer {
		if n := int(calls.Add(1)); n <= len(trouble) {
			return &trouble[n-1]
		}
		return nil
	})
	tm.requireOnly(tm.mention(ana, "hello"), "You said")
}

func TestAPoisonedMessageIsSetAsideAndItsBatchGoesOn(t *testing.T) {
	tm, slow := newTeam(t), make(gate)
	tm.script(func(ctx context.Context, t turn) *answer {
		slow.pass(ctx)
		if strings.Contains(fmt.Sprint(t.Messages), "poison") {
			return new(fakemodel.ContentRefused())
		}
		return nil
	})
	tm.mention(ana, "first")
	tm.awaitTurn(turn.IsRouter, "trigger", "first")
	before, poisoned, after := tm.mention(ana, "before"), tm.mention(ben, "poison"), tm.mention(ana, "after")
	close(slow)
	tm.requireOnly(before, "before")
	tm.requireOnly(poisoned, "set it aside")
	tm.requireOnly(after, "after")
}

// The stand-in fails the story if any request parts a call from its result.
func TestEveryVendorGetsWellPairedRequestsThroughCompactionAndCancel(t *testing.T) {
	t.Parallel()
	for name, vendor := range map[string]fakemodel.Vendor{
		"openai": fakemodel.OpenAI, "deepseek": fakemodel.DeepSeek,
		"gemini": fakemodel.Gemini, "mistral": fakemodel.Mistral,
		"vllm": fakemodel.VLLM, "claude": fakemodel.Anthropic,
	} {
		t.Run(name, func(t *testing.T) {
			model := settings{"model.name": name + "-1", "model.context_tokens": 4000}
			if vendor == fakemodel.Anthropic {
				model["model.protocol"] = "anthropic"
			}
			tm := newTeam(t, model)
			tm.model.SetVendor(vendor)
			var steps atomic.Int32
			tm.script(func(_ context.Context, t turn) *answer {
				line, again := t.Heard("trigger", "again")
				switch {
				case again && t.IsRouter():
					return do(scripted.Use("steer", args{
						"task": line.Tasks[0].ID, "triggers": []string{line.ID}, "text": "Finish.",
					}))
				case !t.IsTask():
					return nil
				case again:
					return do(scripted.Report("done", "Finished."))
				case steps.Add(1) <= 5:
					return do(scripted.Run("seq 500"), fakemodel.Call{Name: "run", Args: `{"command": "ec`},
						scripted.Use("no_such_tool", nil))
				}
				return do(scripted.Run("echo $$ > job; sleep 600"), scripted.Run("touch never"))
			})
			thread := tm.mention(ana, "run: a lot")
			tm.pid("job")
			tm.followUp(thread, ana, "stop")
			tm.requireOnly(thread, "Stopped")
			tm.followUp(thread, ana, "again")
			tm.requireOnly(thread, "Stopped", "Finished.")
			assert.NotEmpty(t, tm.turns(func(t turn) bool { return t.IsTask() && t.All[0].Kind == "summary" }))
		})
	}
}

func TestTheRouterHasCapacityOfItsOwn(t *testing.T) {
	tm, slow := newTeam(t, settings{"model.max_calls": 1}), make(gate)
	tm.script(func(ctx context.Context, t turn) *answer {
		if t.IsTask() {
			slow.pass(ctx)
		}
		return nil
	})
	var threads []message
	for i := range replicas() + 1 {
		threads = append(threads, tm.mention(ana, fmt.Sprint("run: echo number-", i)))
	}
	tm.await("every slot to be taken", func() bool { return len(tm.turns(turn.IsTask)) >= replicas() })
	tm.awaitReply(tm.mention(ben, "still there?"), "still there?")
	assert.Len(t, tm.turns(turn.IsTask), replicas())
	close(slow)
	for i, thread := range threads {
		tm.requireOnly(thread, fmt.Sprint("number-", i))
	}
}
