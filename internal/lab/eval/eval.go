package eval

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/testing/teststore"
)

const (
	// mostCalls ends a situation in which the model goes round in circles.
	mostCalls = 6
	// mostFailures lets the client adjust to what a provider objects to.
	mostFailures = 3
)

// Result is how a model did in one situation.
type Result struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	Held bool   `json:"held"`
	// Faults is empty if it did right.
	Faults []string `json:"faults"`
	// Did holds each of its tool calls, as it wrote them.
	Did []string `json:"did"`

	Calls            int     `json:"model_calls"`
	PromptTokens     int     `json:"prompt_tokens"`
	CachedTokens     int     `json:"cached_tokens"`
	CompletionTokens int     `json:"completion_tokens"`
	Seconds          float64 `json:"seconds"`
}

// Try puts a situation to the Router's model in cfg, with cfg's prompts. A model
// that cannot be reached is an error, and not a wrong answer.
func Try(ctx context.Context, cfg config.Server, situation Situation, log *slog.Logger) (Result, error) {
	result := Result{Kind: situation.Kind, Name: situation.Name, Held: situation.Held}
	dir, err := os.MkdirTemp("", "superagent-eval-")
	if err != nil {
		return result, err
	}
	defer os.RemoveAll(dir)
	if err := teststore.Create(dir); err != nil {
		return result, err
	}
	s := &scene{threads: map[string]string{}, tasks: map[string]string{}}
	if s.store, err = store.Open(ctx, "", dir); err != nil {
		return result, err
	}
	defer s.store.Close()
	if err := s.stage(ctx, situation, cfg.Policy.Prompts); err != nil {
		return result, fmt.Errorf("set up %s: %w", situation.Name, err)
	}
	past, err := store.Get(ctx, s.store, routerSteps)
	if err != nil {
		return result, err
	}
	if err := s.decide(ctx, cfg.Models.Router, log); err != nil {
		return result, fmt.Errorf("%s: %w", situation.Name, err)
	}
	err = s.store.Read(ctx, func(tx *store.Tx) error {
		var calls []store.Call
		for _, step := range routerSteps(tx) {
			if slices.ContainsFunc(past, func(old store.Step) bool {
				return old.Agent == step.Agent && old.N == step.N
			}) {
				continue
			}
			calls = append(calls, tx.Calls.OfStep(step.Agent, step.N)...)
			result.add(Result{
				Calls: 1, PromptTokens: step.PromptTokens, CachedTokens: step.CachedTokens,
				CompletionTokens: step.CompletionTokens, Seconds: float64(step.Millis) / 1000,
			})
		}
		for _, call := range calls {
			result.Did = append(result.Did, describe(call))
		}
		result.Faults = s.judge(tx, situation, calls)
		return nil
	})
	return result, err
}

// TryAll tries situations, some at once, and calls tried with each result as it comes.
// It returns the results in order. After an error, those are the ones that were finished.
func TryAll(
	ctx context.Context, cfg config.Server, list []Situation, atOnce int, log *slog.Logger, tried func(Result),
) ([]Result, error) {
	var mu sync.Mutex
	results := make([]Result, len(list))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, s := range list {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			result, err := Try(ctx, cfg, s, log)
			if err == nil {
				mu.Lock()
				defer mu.Unlock()
				results[i] = result
				tried(result)
			}
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(results, func(r Result) bool { return r.Name == "" }), err
}

func routerSteps(tx *store.Tx) (steps []store.Step) {
	for _, router := range tx.Agents.Routers() {
		steps = append(steps, tx.Steps.After(router, 0)...)
	}
	return steps
}

// decide steps the Router for as long as its workflow would.
func (s *scene) decide(ctx context.Context, model config.Model, log *slog.Logger) error {
	router := s.router(model, log)
	for calls, failures := 0, 0; calls < mostCalls; {
		due, err := store.Get(ctx, s.store, func(tx *store.Tx) bool {
			return dueRouter(tx) != ""
		})
		switch {
		case err != nil || (!due && calls > 0):
			return err
		case !due:
			return errors.New("nothing in it reaches the Router")
		}
		switch err := s.step(ctx, router); {
		case err == nil:
			calls++
		case failures == mostFailures:
			return err
		default:
			failures++
		}
	}
	return nil
}

func (r *Result) add(other Result) {
	r.Calls, r.Seconds = r.Calls+other.Calls, r.Seconds+other.Seconds
	r.PromptTokens, r.CachedTokens = r.PromptTokens+other.PromptTokens, r.CachedTokens+other.CachedTokens
	r.CompletionTokens += other.CompletionTokens
}

// Table sums results by kind and by level, in Markdown.
func Table(results []Result) string {
	table := "| Kind | Right | Model calls | Prompt tokens | Cached | Written | Model time |\n" +
		"|---|---|---|---|---|---|---|\n"
	for _, kind := range slices.Concat(Kinds, []string{"basic", "hard", "all"}) {
		var (
			total    Result
			right, n int
		)
		for _, r := range results {
			if r.Kind != kind && levelOf(r.Kind) != kind && kind != "all" {
				continue
			}
			n++
			if len(r.Faults) == 0 {
				right++
			}
			total.add(r)
		}
		if n > 0 {
			table += fmt.Sprintf("| %s | %d of %d | %d | %d | %d | %d | %.0f s |\n",
				kind, right, n, total.Calls, total.PromptTokens,
				total.CachedTokens, total.CompletionTokens, total.Seconds)
		}
	}
	return table
}
