// Package meter counts model calls, in metrics and against budgets, and ends those that are no longer wanted.
package meter

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"

	"superagent/internal/config"
	"superagent/internal/llm"
)

// New is llm.New for a model whose calls are counted.
func New(m config.Model) llm.Model { return metered{llm.New(m), m.Name} }

type metered struct {
	llm.Model
	name string
}

func (m metered) Complete(ctx context.Context, req llm.Request) (llm.Answer, error) {
	began := time.Now()
	answer, err := m.Model.Complete(ctx, req)
	if !activity.IsActivity(ctx) {
		return answer, err
	}
	outcome := "ok"
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		outcome = string(failure.Fault)
	} else if err != nil {
		outcome = "cancelled"
	}
	metrics := activity.GetMetricsHandler(ctx).WithTags(map[string]string{"model": m.name})
	metrics.WithTags(map[string]string{"outcome": outcome}).Counter("superagent_model_calls").Inc(1)
	metrics.Timer("superagent_model_latency").Record(time.Since(began))
	u := answer.Usage
	if u.Estimated {
		metrics.Counter("superagent_model_estimated_tokens").Inc(int64(u.Prompt + u.Completion))
	}
	for kind, tokens := range map[string]int{
		"prompt": u.Prompt, "cached": u.Cached, "cache_write": u.CacheWrites, "completion": u.Completion,
	} {
		metrics.WithTags(map[string]string{"kind": kind}).Counter("superagent_model_tokens").Inc(int64(tokens))
	}
	return answer, err
}
