package llm

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"superagent/internal/config"
)

// callAnthropic speaks Anthropic's Messages protocol.
func callAnthropic(ctx context.Context, x *exchange, m config.Model, req Request, q quirks) (Answer, error) {
	params, prefix := anthropicRequest(m, req, q)
	key := option.WithAPIKey(x.key)
	if x.azure { // where a bearer token must be Entra ID's
		key = option.WithHeader("X-Api-Key", x.key)
	}
	// A whole client would take credentials and headers from the environment, and send them to any base_url.
	service := anthropic.NewMessageService(
		option.WithBaseURL(x.base), key, option.WithHTTPClient(watchedExchange{x}), option.WithMaxRetries(0),
	)
	stream := service.NewStreaming(ctx, params)
	defer func() { _ = stream.Close() }()

	var message anthropic.Message
	// The library turns arguments that were cut off into {}, which a tool might take.
	args := map[int][]byte{}
	for stream.Next() {
		x.watch.progress()
		event := stream.Current()
		if err := message.Accumulate(event); err != nil {
			return Answer{}, garbled(err, []byte(event.RawJSON()))
		}
		args[int(event.Index)] = append(args[int(event.Index)], event.Delta.PartialJSON...)
	}
	if failure, ok := errors.AsType[*anthropic.Error](stream.Err()); ok {
		return Answer{}, readProblem(0, nil, []byte(failure.RawJSON()))
	}
	if _, ok := errors.AsType[*json.SyntaxError](stream.Err()); ok {
		return Answer{}, garbled(stream.Err(), nil)
	}
	if message.StopReason == "" && stream.Err() != nil {
		return Answer{}, x.watch.explain(stream.Err())
	}
	return anthropicAnswer(message, args, prefix)
}

func anthropicAnswer(in anthropic.Message, args map[int][]byte, prefix string) (Answer, error) {
	answer := Answer{Usage: Usage{
		Prompt:      int(in.Usage.InputTokens + in.Usage.CacheReadInputTokens + in.Usage.CacheCreationInputTokens),
		Cached:      int(in.Usage.CacheReadInputTokens),
		CacheWrites: int(in.Usage.CacheCreationInputTokens),
		Completion:  int(in.Usage.OutputTokens),
	}}
	switch in.StopReason {
	case "":
		return Answer{}, &Error{Fault: Transient, Cause: causeCut}
	case anthropic.StopReasonRefusal:
		return Answer{}, &Error{Fault: Refused, Cause: causeFilter}
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded:
		answer.Cut = true
	}
	answer.Message = Message{Role: Assistant, Echo: packThinking(in.Content, prefix)}
	var texts []string
	for i, block := range in.Content {
		switch block.Type {
		case "text":
			texts = append(texts, block.Text)
		case "tool_use":
			call := Call{ID: block.ID, Name: block.Name, Args: string(args[i])}
			switch {
			case call.Args != "":
			case answer.Cut && i == len(in.Content)-1:
				call.Args = "{" // cut off before its first argument
			default:
				call.Args = string(block.Input)
			}
			answer.Message.Calls = append(answer.Message.Calls, call)
		}
	}
	answer.Message.Text = withoutThinking(strings.Join(texts, "\n\n"))
	return answer, nil
}

// watchedExchange leaves the stream's events to Anthropic's library, which reads them well.
type watchedExchange struct{ *exchange }

func (x watchedExchange) Do(req *http.Request) (*http.Response, error) {
	resp, err := x.send(req)
	if err != nil {
		return nil, err
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{io.LimitReader(x.watch.reader(resp.Body), maxAnswerBytes), resp.Body}
	return resp, nil
}
