package llm

import (
	"context"
	"encoding/json"
	"errors"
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
		option.WithBaseURL(x.base), key, option.WithHTTPClient(plainExchange{x}), option.WithMaxRetries(0),
	)
	stream := service.NewStreaming(ctx, params)
	defer func() { _ = stream.Close() }()

	d := anthropicDraft{watch: x.watch, texts: map[int64]*strings.Builder{}}
	for stream.Next() {
		if err := d.add(stream.Current()); err != nil {
			return Answer{}, err
		}
	}
	if failure, ok := errors.AsType[*anthropic.Error](stream.Err()); ok {
		return Answer{}, readProblem(0, nil, []byte(failure.RawJSON()))
	}
	if _, ok := errors.AsType[*json.SyntaxError](stream.Err()); ok {
		return Answer{}, garbled(stream.Err(), nil)
	}
	if d.message.StopReason == "" && stream.Err() != nil {
		return Answer{}, stream.Err()
	}
	return d.answer(prefix)
}

// anthropicDraft gathers events into an answer.
type anthropicDraft struct {
	watch   *watch
	message anthropic.Message
	// texts holds each block's text, thinking or arguments. The library copies all of a text for each
	// piece, and turns arguments that were cut off into {}, which a tool might take.
	texts map[int64]*strings.Builder
}

func (d *anthropicDraft) add(event anthropic.MessageStreamEventUnion) error {
	piece := event.Delta.Text + event.Delta.Thinking + event.Delta.PartialJSON
	d.watch.progress(len(piece) + len(event.Delta.Signature) + len(event.ContentBlock.RawJSON()))
	event.Delta.Text, event.Delta.Thinking = "", ""
	if err := d.message.Accumulate(event); err != nil {
		return garbled(err, []byte(event.RawJSON()))
	}
	switch event.Type {
	case "content_block_start":
		d.textOf(event.Index).WriteString(event.ContentBlock.Text + event.ContentBlock.Thinking)
	case "content_block_delta":
		d.extend(event.Index, piece)
	}
	used := d.message.Usage
	d.watch.reported = Usage{
		Prompt:      int(used.InputTokens + used.CacheReadInputTokens + used.CacheCreationInputTokens),
		Cached:      int(used.CacheReadInputTokens),
		CacheWrites: int(used.CacheCreationInputTokens),
		Completion:  int(used.OutputTokens),
	}
	return nil
}

func (d *anthropicDraft) extend(index int64, piece string) {
	text := d.textOf(index)
	text.WriteString(piece)
	switch block := &d.message.Content[index]; block.Type {
	case "text":
		block.Text = text.String()
	case "thinking":
		block.Thinking = text.String()
	}
}

func (d *anthropicDraft) textOf(index int64) *strings.Builder {
	if d.texts[index] == nil {
		d.texts[index] = new(strings.Builder)
	}
	return d.texts[index]
}

func (d *anthropicDraft) answer(prefix string) (answer Answer, err error) {
	in := d.message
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
			call := Call{ID: block.ID, Name: block.Name, Args: d.textOf(int64(i)).String()}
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

// plainExchange leaves the stream's events to Anthropic's library, which reads them well.
type plainExchange struct{ *exchange }

func (x plainExchange) Do(req *http.Request) (*http.Response, error) { return x.send(req) }
