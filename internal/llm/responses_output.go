package llm

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// output gathers events into an answer. It only measures the deltas, since every item also comes whole.
type output struct {
	watch *watch
	items []json.RawMessage
	end   *response
	// streamed is how many bytes have come in deltas and are not yet part of an item.
	streamed int
}

type response struct {
	Status     openai.ResponseStatus            `json:"status"`
	Error      json.RawMessage                  `json:"error"`
	Incomplete openai.ResponseIncompleteDetails `json:"incomplete_details"`
	Output     []json.RawMessage                `json:"output"`
	Usage      openai.ResponseUsage             `json:"usage"`
}

type responseEvent struct {
	Type     openai.ResponseStreamEventType `json:"type"`
	Item     json.RawMessage                `json:"item"`
	Delta    json.RawMessage                `json:"delta"`
	Response response                       `json:"response"`
	// The fields of a response are at the top level when it was not streamed.
	response
}

type outputItem struct {
	openai.ResponseOutputItem
	Encrypted string `json:"encrypted_content"`
	Phase     string `json:"phase"`
}

func (o *output) add(event []byte) error {
	var e responseEvent
	if err := json.Unmarshal(event, &e); err != nil {
		return garbled(err, event)
	}
	switch {
	case e.Type == openai.ResponseStreamEventError || present(e.Error):
		return readProblem(0, nil, event)
	case present(e.Response.Error):
		o.watch.reported = e.Response.usage()
		return readProblem(0, nil, e.Response.Error)
	case e.Type == openai.ResponseStreamEventOutputItemDone:
		o.items = append(o.items, e.Item)
	case e.Type == openai.ResponseStreamEventCompleted,
		e.Type == openai.ResponseStreamEventIncomplete, e.Type == openai.ResponseStreamEventFailed:
		o.end = &e.Response
		o.end.Status = openai.ResponseStatus(strings.TrimPrefix(string(e.Type), "response."))
	case e.Type == "" && e.Output != nil:
		o.end = &e.response
	}
	o.measure(e)
	return nil
}

// measure counts what the model wrote once, whether it comes in deltas, in an item or in a whole response.
func (o *output) measure(e responseEvent) {
	size := len(stringOf(e.Delta))
	o.streamed += size
	if e.Type == openai.ResponseStreamEventOutputItemDone {
		size, o.streamed = len(e.Item)-o.streamed, 0
	}
	if o.end != nil {
		o.watch.reported, size = o.end.usage(), -o.watch.written
		for _, item := range o.end.Output {
			size += len(item)
		}
	}
	o.watch.progress(size)
}

func (r response) usage() Usage {
	usage := Usage{Prompt: r.Usage.InputTokens, Completion: r.Usage.OutputTokens}
	if details := r.Usage.InputTokensDetails; details != nil {
		usage.Cached, usage.CacheWrites = details.CachedTokens, details.CacheWriteTokens
	}
	return usage
}

func (o *output) answer(model string) (Answer, error) {
	end := o.end
	cut := end.Incomplete.Reason == "max_output_tokens" || end.Incomplete.Reason == "max_tokens"
	switch {
	case end.Incomplete.Reason == "content_filter":
		return Answer{}, &Error{Fault: Refused, Cause: causeFilter}
	case end.Status != openai.ResponseStatusCompleted && !cut:
		return Answer{}, &Error{
			Fault: Transient, Cause: causeCut,
			Detail: strings.TrimSpace("status " + string(end.Status) + " " + end.Incomplete.Reason),
		}
	}
	items := end.Output
	if len(items) == 0 {
		// Some gateways leave the last event's list empty.
		items = o.items
	}
	message, err := fromItems(items, model)
	if err != nil {
		return Answer{}, err
	}
	return Answer{Message: message, Cut: cut}, nil
}

// fromItems drops reasoning that is not encrypted or that led to nothing, as neither can go back.
func fromItems(items []json.RawMessage, model string) (Message, error) {
	message := Message{Role: Assistant}
	var reasoning []json.RawMessage
	var texts []string
	for _, raw := range items {
		var item outputItem
		if err := json.Unmarshal(raw, &item); err != nil {
			return Message{}, garbled(err, raw)
		}
		switch item.Type {
		case "reasoning":
			if item.Encrypted != "" {
				reasoning = append(reasoning, raw)
			}
			continue
		case "message":
			texts = append(texts, item.text())
			message.Echo = packItemEcho(item, reasoning, model)
		case "function_call":
			message.Calls = append(message.Calls, Call{
				ID: item.CallID, Name: item.Name, Args: item.Arguments, Echo: packItemEcho(item, reasoning, model),
			})
		}
		reasoning = nil
	}
	texts = slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" })
	message.Text = withoutThinking(strings.Join(texts, "\n\n"))
	return message, nil
}

func (item outputItem) text() string {
	var text strings.Builder
	for _, part := range item.Content {
		text.WriteString(part.Text + part.Refusal)
	}
	return text.String()
}
