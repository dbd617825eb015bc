package fakemodel

import (
	"context"
	"io"
	"net/http"
	"strings"
)

// Endless is something that a stream can repeat for ever.
type Endless string

// The ways to have no end.
const (
	EndlessText      Endless = "text"
	EndlessReasoning Endless = "reasoning"
	EndlessArguments Endless = "arguments"
	EndlessNothing   Endless = "empty events"
	EndlessComments  Endless = "comments"
	EndlessLine      Endless = "one line"
)

// EveryEndless lists them.
var EveryEndless = []Endless{
	EndlessText, EndlessReasoning, EndlessArguments, EndlessNothing, EndlessComments, EndlessLine,
}

func (r reply) writeEndless(ctx context.Context, w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/event-stream")
	opening, again := r.endlessParts()
	again = strings.Repeat(again, 100)
	for _, err := io.WriteString(w, opening); err == nil && ctx.Err() == nil; {
		_, err = io.WriteString(w, again)
	}
}

func (r reply) endlessParts() (opening, again string) {
	words := "and so on, and so forth, "
	switch r.Endless {
	case EndlessComments:
		return "", ": keep-alive\n\n"
	case EndlessLine:
		return `data: {"text":"`, words
	case EndlessNothing:
		words = ""
	}
	switch {
	case r.vendor == Anthropic:
		return r.endlessAnthropic(words)
	case r.request.responses:
		return "", r.endlessResponse(words)
	}
	return r.endlessChat(words)
}

func (r reply) endlessChat(words string) (opening, again string) {
	chunk := func(delta object) string {
		return "data: " + encode(r.envelope("chat.completion.chunk", object{"index": 0, "delta": delta})) + "\n\n"
	}
	call := func(function object) string {
		return chunk(object{"tool_calls": []object{{"index": 0, "function": function}}})
	}
	switch r.Endless {
	case EndlessArguments:
		return call(object{"name": "run", "arguments": `{"command":"`}), call(object{"arguments": words})
	case EndlessReasoning:
		details := []object{{"type": "reasoning.text", "index": 0, "text": words}}
		return "", chunk(object{"reasoning": words, "reasoning_details": details})
	}
	return "", chunk(object{"content": words})
}

func (r reply) endlessResponse(words string) string {
	kind := "response.output_text.delta"
	switch r.Endless {
	case EndlessArguments:
		kind = "response.function_call_arguments.delta"
	case EndlessReasoning:
		kind = "response.reasoning_summary_text.delta"
	}
	return namedEvent(kind, object{"output_index": 0, "delta": words})
}

func (r reply) endlessAnthropic(words string) (opening, again string) {
	block, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": words}
	switch r.Endless {
	case EndlessArguments:
		block = object{"type": "tool_use", "id": "toolu_1", "name": "run", "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": words}
	case EndlessReasoning:
		block, delta = object{"type": "thinking", "thinking": ""}, object{"type": "thinking_delta", "thinking": words}
	}
	message := object{"role": "assistant", "usage": object{"input_tokens": r.prompt, "output_tokens": 1}}
	opening = namedEvent("message_start", object{"message": message}) +
		namedEvent("content_block_start", object{"index": 0, "content_block": block})
	return opening, namedEvent("content_block_delta", object{"index": 0, "delta": delta})
}

func namedEvent(kind string, event object) string {
	event["type"] = kind
	return "event: " + kind + "\ndata: " + encode(event) + "\n\n"
}
