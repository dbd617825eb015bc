package meter

import (
	"context"
	"errors"
	"math"
	"time"

	"superagent/internal/config"
	"superagent/internal/llm"
	"superagent/internal/store"
	"superagent/internal/work"
)

// checkEvery is how often a call in flight asks whether it is still wanted.
const checkEvery = time.Second

// ErrUnwanted ends a call whose answer nobody waits for any more.
var ErrUnwanted = errors.New("the model call was stopped")

// Call is a model call on an agent's budgets.
type Call struct {
	Store   *store.Store
	Budgets config.Budgets
	Agent   string
	Price   config.Price
	// Wanted is asked of the store, since whoever pauses or cancels may be another process.
	Wanted func(*store.Tx) bool
}

// Complete asks the model for no more than the budgets have left, and for only as long as that is wanted.
// The caller bills the answer's usage, whatever the error.
func (c Call) Complete(ctx context.Context, model llm.Model, req llm.Request) (answer llm.Answer, err error) {
	req.Allowance, err = store.Get(ctx, c.Store, c.allowance)
	if err != nil {
		return answer, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go c.watch(ctx, cancel)
	answer, err = model.Complete(ctx, req)
	if err != nil && errors.Is(context.Cause(ctx), ErrUnwanted) {
		err = ErrUnwanted
	}
	return answer, err
}

func (c Call) allowance(tx *store.Tx) int {
	tokens, cost := work.Left(tx, c.Budgets, c.Agent)
	most := float64(min(tokens, math.MaxInt32))
	if c.Price.Output > 0 {
		most = min(most, float64(cost)/c.Price.Output)
	}
	return max(int(most), 1)
}

func (c Call) watch(ctx context.Context, cancel context.CancelCauseFunc) {
	for tick := time.Tick(checkEvery); ; {
		select {
		case <-tick:
			wanted, err := store.Get(ctx, c.Store, c.Wanted)
			if err == nil && !wanted {
				cancel(ErrUnwanted)
			}
		case <-ctx.Done():
			return
		}
	}
}

// Bill charges what a call used to an agent's budgets.
func Bill(tx *store.Tx, agent string, u llm.Usage, price config.Price) {
	spend := store.Spend{Steps: 1, Tokens: int64(u.Prompt + u.Completion), Cost: u.Cost(price)}
	if u.Estimated {
		spend.Estimated = spend.Tokens
	}
	work.Charge(tx, agent, spend)
}
