package activities

import (
	"cmp"
	"context"
	"errors"

	"superagent/internal/llm"
	"superagent/internal/llm/meter"
	"superagent/internal/store"
	"superagent/internal/work"
)

// complete makes a model call for a frozen step, and returns errReshaped if the step is called off meanwhile.
// It bills a call that fails. The caller bills an answer, in the commit that uses it.
func (a *Activities) complete(ctx context.Context, role *role, t transcript, req llm.Request) (llm.Answer, error) {
	wanted := func(tx *store.Tx) bool {
		return tx.Agents.Get(t.agent.ID).Seal == t.agent.Seal && !work.Halted(tx, t.agent.ID)
	}
	call := meter.Call{
		Store: a.store, Budgets: a.cfg.Budgets, Agent: t.agent.ID, Price: role.model.Price, Wanted: wanted,
	}
	answer, err := role.complete(ctx, call, req)
	if errors.Is(err, meter.ErrUnwanted) {
		err = errReshaped
	}
	if err == nil || answer.Usage == (llm.Usage{}) {
		return answer, err
	}
	return answer, a.billFailure(ctx, role, t, answer.Usage, err)
}

// billFailure returns the failure, or errReshaped if it has used up a budget: then that is what people must hear.
func (a *Activities) billFailure(ctx context.Context, role *role, t transcript, used llm.Usage, failure error) error {
	fault, modelFailed := errors.AsType[*llm.Error](failure)
	err := a.store.Do(context.WithoutCancel(ctx), func(tx *store.Tx) {
		role.bill(tx, t.agent.ID, used)
		agent := tx.Agents.Get(t.agent.ID)
		if !modelFailed || agent.Seal != t.agent.Seal {
			return
		}
		work.NoteWaste(tx, agent, fault.Cause)
		if !work.Afford(tx, a.cfg.Budgets, agent.ID) {
			failure = errReshaped
		}
	})
	return cmp.Or(err, failure)
}
