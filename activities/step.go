package activities

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"

	"superagent/activities/internal/tools"
	"superagent/internal/llm"
	"superagent/internal/store"
	"superagent/internal/temporal/heartbeat"
	"superagent/internal/temporal/wire"
	"superagent/internal/view"
	"superagent/internal/work"
)

// longestRetryWait is the longest Retry-After that is waited out rather than parked for.
const longestRetryWait = 30 * time.Second

// Step moves an agent's unread mail into its transcript, asks the model, and commits
// the answer together with the effects of its tools. It returns the agenda that follows.
func (a *Activities) Step(ctx context.Context, agent string) (wire.Stepped, error) {
	defer heartbeat.Keep(ctx)()
	stepped, err := a.step(ctx, agent)
	if err != nil {
		return stepped, err
	}
	if next, err := a.Look(ctx, agent); err == nil { // or else the workflow looks for itself
		stepped.Next = &next
	}
	return stepped, nil
}

func (a *Activities) step(ctx context.Context, agent string) (wire.Stepped, error) {
	role, err := a.roleNow(ctx, agent)
	if err != nil {
		return wire.Stepped{}, err
	}
	if store.RoleOf(agent) == store.TaskRole {
		if err := a.memory.Brief(ctx, agent); err != nil {
			return wire.Stepped{}, err
		}
	}
	for room := role.room(); ; {
		t, err := a.freeze(ctx, agent, room)
		if err != nil || t.agent.Seal == "" {
			return wire.Stepped{N: t.agent.Step}, err
		}
		stepped, err := a.attempt(ctx, role, t)
		switch {
		case errors.Is(err, errSqueezed):
			room = t.squeezed()
		case err == nil && store.RoleOf(agent) == store.RouterRole && t.size() > routerRoom:
			a.shorten(ctx, role, agent, t.size() > 2*routerRoom)
			return stepped, nil
		case !errors.Is(err, errReshaped):
			return stepped, a.explain(t.agent, err)
		}
	}
}

// errReshaped means that the step's input has changed, and it is worth another attempt at once.
var errReshaped = errors.New("the transcript was reshaped")

// errSqueezed is errReshaped for when the next attempt must be frozen with less room.
var errSqueezed = fmt.Errorf("%w to take less room", errReshaped)

func (a *Activities) attempt(ctx context.Context, role *role, t transcript) (wire.Stepped, error) {
	if (t.size() > role.room() || t.agent.Afresh) && len(t.past) > 0 {
		return wire.Stepped{}, a.compact(ctx, role, t)
	}
	stepped, err := a.ask(ctx, role, t, func(*store.Tx) {})
	switch fault := faultOf(err); {
	case fault == llm.Overflow && len(t.past) > 0:
		return wire.Stepped{}, a.compact(ctx, role, t)
	case fault == llm.Overflow && t.canSqueeze():
		return wire.Stepped{}, a.squeeze(ctx, t)
	case fault == llm.Overflow || fault == llm.Refused:
		return a.findPoison(ctx, role, t, err)
	}
	return stepped, err
}

func (a *Activities) freeze(ctx context.Context, agent string, room int) (t transcript, err error) {
	var due bool
	err = a.store.DoFor(ctx, agent, func(tx *store.Tx) {
		due = work.Freeze(tx, agent, room/4) && work.Afford(tx, a.cfg.Budgets, agent)
		t.agent.Step = tx.Agents.Get(agent).Step
	})
	if err != nil || !due {
		return t, err
	}
	err = a.store.Read(ctx, func(tx *store.Tx) error {
		t, err = loadTranscript(tx, agent)
		t.room = room
		return err
	})
	return t, err
}

// ask calls the model and commits its answer, with whatever first does.
func (a *Activities) ask(ctx context.Context, role *role, t transcript, first func(*store.Tx)) (wire.Stepped, error) {
	began := time.Now()
	answer, err := a.complete(ctx, role, t, role.request(t))
	if err != nil {
		return wire.Stepped{}, err
	}
	if answer.Truncated {
		a.log.Warn("the model's server seems to drop part of the prompt; "+
			"raise its context length (OLLAMA_CONTEXT_LENGTH), or lower model.context_tokens",
			"model", role.model.Name, "read_tokens", answer.Usage.Prompt)
	}
	message, err := json.Marshal(answer.Message)
	if err != nil {
		return wire.Stepped{}, err
	}
	step := charge(t.next, answer.Usage, began)
	step.Model, step.Answer = role.model.Name, string(message)

	// The answer is paid for, so it is kept even if this attempt has timed out meanwhile.
	kept, offered := context.WithoutCancel(ctx), role.toolsFor(t)
	meaning := func(text string, all bool) view.Meaning { return a.memory.Meaning(ctx, t.agent.ID, text, all) }
	found, err := tools.LookUp(kept, a.store, t.agent.ID, offered, answer.Message.Calls, meaning)
	if err != nil {
		return wire.Stepped{}, err
	}
	var stepped wire.Stepped
	err = a.store.DoFor(kept, t.agent.ID, func(tx *store.Tx) {
		role.bill(tx, t.agent.ID, answer.Usage)
		agent := tx.Agents.Get(t.agent.ID)
		if agent.Seal != t.agent.Seal {
			stepped = wire.Stepped{N: agent.Step} // another attempt won, or the task was cancelled
			return
		}
		tx.SkipWaking(agent.ID)
		first(tx)
		work.Advance(tx, agent, step)
		did, toRead := tools.Use(tx, offered, step, answer, found)
		work.Conclude(tx, agent.ID, len(did), toRead)
		stepped = wire.Stepped{N: step.N, Read: store.ObjectsOf(t.mail), Did: did}
	})
	a.log.Debug("step", "agent", t.agent.ID, "n", stepped.N,
		"read", stepped.Read, "did", stepped.Did, "millis", step.Millis)
	return stepped, err
}

func charge(step store.Step, usage llm.Usage, began time.Time) store.Step {
	step.PromptTokens += usage.Prompt
	step.CachedTokens += usage.Cached
	step.CompletionTokens += usage.Completion
	step.Millis += time.Since(began).Milliseconds()
	return step
}

func faultOf(err error) llm.Fault {
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		return failure.Fault
	}
	return ""
}

// explain tells Temporal whether to retry a model's failure. The provider's own
// words may quote the prompt, so they go to the log and not into the history.
func (a *Activities) explain(agent store.Agent, err error) error {
	failure, ok := errors.AsType[*llm.Error](err)
	if !ok {
		return err
	}
	if failure.Detail != "" {
		a.log.Warn("model call failed", "agent", agent.ID, "error", failure)
	}
	return temporal.NewApplicationErrorWithOptions(failure.Cause, wire.ModelFailure, temporal.ApplicationErrorOptions{
		NonRetryable:   failure.Fault != llm.Transient || failure.RetryAfter > longestRetryWait || work.Wasteful(agent),
		NextRetryDelay: failure.RetryAfter,
		Details:        []any{wire.Parking{Agent: agent.ID, Cause: failure.Cause, RetryAfter: failure.RetryAfter}},
	})
}
