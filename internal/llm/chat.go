package llm

import (
	"context"
	"errors"

	"github.com/sashabaranov/go-openai"

	"superagent/internal/config"
)

// callChat speaks the chat completions protocol.
func callChat(ctx context.Context, x *exchange, m config.Model, req Request, q quirks) (Answer, error) {
	request := chatRequest(m, req, q)
	if err := openai.NewReasoningValidator().Validate(request); err != nil {
		return Answer{}, &Error{Fault: Blocked, Cause: causeSettings, Detail: err.Error()}
	}
	x.patch = new(chatPatch(m, req, q))
	stream, err := x.library().CreateChatCompletionStream(ctx, request)
	if errors.Is(err, openai.ErrChatCompletionInvalidModel) {
		return Answer{}, &Error{Fault: Blocked, Cause: causeModel, Detail: err.Error()}
	}
	if err != nil {
		return Answer{}, err
	}
	defer func() { _ = stream.Close() }()

	d := draft{watch: x.watch}
	for {
		// The library's own chunk type drops signatures and fails on content arrays.
		event, err := stream.RecvRaw()
		if err != nil {
			return d.end(m.Name, err)
		}
		if err := d.add(event); err != nil {
			return Answer{}, withRetryAfter(err, stream.Header())
		}
	}
}
