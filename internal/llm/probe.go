package llm

import (
	"context"
	"encoding/json"
	"slices"

	"superagent/internal/config"
)

// Probe makes one small request, to see that a model answers and can call a tool.
func Probe(ctx context.Context, m config.Model) error {
	answer, err := New(m).Complete(ctx, Request{
		System:   "You are testing a connection. Answer only by calling a tool.",
		Messages: []Message{{Role: User, Text: `Call ping with the word "ready".`}},
		Tools: []Tool{{
			Name: "ping", Description: "Show that you can call tools.",
			Schema: json.RawMessage(`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"]}`),
		}},
	})
	if err == nil && !slices.ContainsFunc(answer.Message.Calls, func(c Call) bool { return c.Name == "ping" }) {
		return &Error{Fault: Blocked, Cause: "the model answered without calling a tool, and superagent needs one that can"}
	}
	return err
}
