package llm

import (
	"context"
	"errors"
	"io"

	"superagent/internal/config"
)

// callResponses speaks OpenAI's Responses protocol, and leaves no state with the provider.
func callResponses(ctx context.Context, x *exchange, m config.Model, req Request, q quirks) (Answer, error) {
	stream, err := x.library().CreateResponseStream(ctx, responsesRequest(m, req, q))
	if err != nil {
		return Answer{}, err
	}
	defer func() { _ = stream.Close() }()

	out := output{watch: x.watch}
	for out.end == nil {
		// The library's own event type drops encrypted reasoning.
		event, err := stream.RecvRaw()
		if errors.Is(err, io.EOF) {
			err = &Error{Fault: Transient, Cause: causeCut}
		}
		if err != nil {
			return Answer{}, err
		}
		if err := out.add(event); err != nil {
			return Answer{}, withRetryAfter(err, stream.Header())
		}
	}
	return out.answer(m.Name)
}
