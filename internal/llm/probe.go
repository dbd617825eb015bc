package llm

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"superagent/internal/config"
)

const (
	probeTool = "ping"
	probeWord = "ready"

	// probeTime allows for a local server that must load the model first.
	probeTime  = time.Minute
	probeTries = 3
)

// Probe checks that a model answers with a real tool call, as every agent needs it to.
func Probe(ctx context.Context, m config.Model) error {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	model, req := New(m), Request{
		MustCall: true,
		System:   "You act only through tools.",
		Messages: []Message{{Role: User, Text: "Call " + probeTool + " with the word " + probeWord + "."}},
		Tools: []Tool{{
			Name: probeTool, Description: "Send a word.",
			Schema: json.RawMessage(`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"],` +
				`"additionalProperties":false}`),
		}},
	}
	for try := 1; ; try++ {
		answer, err := model.Complete(ctx, req)
		failure, failed := errors.AsType[*Error](err)
		switch {
		case err == nil:
			return checkProbe(answer.Message.Calls)
		case !failed && errors.Is(err, context.DeadlineExceeded):
			return &Error{Fault: Transient, Cause: "the model did not answer within a minute"}
		case !failed || failure.Cause != causeForm || try == probeTries: // after causeForm, the next request differs
			return err
		}
	}
}

func checkProbe(calls []Call) error {
	for _, call := range calls {
		var args struct{ Word string }
		if call.Name == probeTool && json.Unmarshal([]byte(call.Args), &args) == nil &&
			strings.Contains(strings.ToLower(args.Word), probeWord) {
			return nil
		}
	}
	return &Error{
		Fault: Blocked,
		Cause: "the model answered without calling a tool as it was asked to, and superagent needs one that can",
	}
}
