package fakemodel

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
)

const (
	reasoning = "Let me think about this."
	signature = "c2lnbmVkIGJ5IHRoZSBzdGFuZC1pbg=="
	// piecesPerText is fixed so that a long answer costs no more events than a short one.
	piecesPerText = 3
)

// reply puts a Response on the wire.
type reply struct {
	Response
	request *wireRequest
	vendor  Vendor
	serial  int
	usage
}

func (r reply) write(w http.ResponseWriter) {
	switch {
	case r.Fail != nil && !r.Fail.CutStream:
		writeFailure(w, r.Fail)
	case r.vendor == Anthropic:
		r.writeAnthropicStream(w)
	case r.request.responses && r.request.Stream:
		r.writeResponseStream(w)
	case r.request.responses:
		r.writeWhole(w, r.response())
	case r.request.Stream:
		r.writeStream(w)
	default:
		r.writeWhole(w, r.chatCompletion())
	}
}

func writeFailure(w http.ResponseWriter, f *Failure) {
	w.Header().Set("Content-Type", "application/json")
	if f.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(f.RetryAfter.Seconds()))))
	}
	w.WriteHeader(f.Status)
	_, _ = io.WriteString(w, f.Body)
}

func (r reply) chatCompletion() object {
	message := r.opening()
	message["content"] = r.Text
	var calls []object
	for i, c := range r.Calls {
		calls = append(calls, r.call(i, c.Args))
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
	whole := r.envelope("chat.completion", object{"index": 0, "message": message, "finish_reason": r.finishReason()})
	whole["usage"] = r.chatUsage()
	return whole
}

func (r reply) writeWhole(w http.ResponseWriter, whole object) {
	body := encode(whole)
	if r.Fail != nil {
		body = body[:len(body)/2]
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, body)
}

func (r reply) writeStream(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(data string) {
		_, _ = io.WriteString(w, "data: "+data+"\n\n")
		_ = http.NewResponseController(w).Flush()
	}
	delta := func(d object) {
		send(encode(r.envelope("chat.completion.chunk", object{"index": 0, "delta": d, "finish_reason": nil})))
	}

	delta(r.opening())
	for _, piece := range pieces(r.Text) {
		delta(object{"content": piece})
	}
	for i, c := range r.Calls {
		delta(object{"tool_calls": []object{r.call(i, "")}})
		for _, piece := range pieces(c.Args) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	if r.Fail != nil {
		return
	}
	send(encode(r.envelope("chat.completion.chunk", object{
		"index": 0, "delta": object{}, "finish_reason": r.finishReason(),
	})))
	if r.request.StreamOptions.IncludeUsage {
		last := r.envelope("chat.completion.chunk")
		last["usage"] = r.chatUsage()
		send(encode(last))
	}
	send("[DONE]")
}

func (r reply) envelope(kind string, choices ...object) object {
	return object{
		"id": fmt.Sprintf("chatcmpl-%d", r.serial), "object": kind,
		"model": r.request.Model, "choices": append([]object{}, choices...),
	}
}

func (r reply) opening() object {
	message := object{"role": "assistant", "content": nil}
	switch r.vendor {
	case DeepSeek:
		message["reasoning_content"] = reasoning
	case VLLM:
		message["reasoning"] = reasoning
	}
	return message
}

func (r reply) call(i int, args string) object {
	c := r.Calls[i]
	switch {
	case c.ID != "" || r.vendor == Gemini:
	case r.vendor == Mistral:
		c.ID = fmt.Sprintf("c%06d%02d", r.serial, i)
	default:
		c.ID = fmt.Sprintf("call_%d_%d", r.serial, i)
	}
	call := object{"index": i, "id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": args}}
	if r.vendor == Gemini && i == 0 {
		call["extra_content"] = object{"google": object{"thought_signature": signature}}
	}
	return call
}

func (r reply) finishReason() string {
	switch {
	case r.Cut:
		return "length"
	case len(r.Calls) > 0 && r.vendor != Gemini:
		return "tool_calls"
	}
	return "stop"
}

func (r reply) completion() int {
	size := len(r.Text)
	for _, c := range r.Calls {
		size += len(c.Name) + len(c.Args)
	}
	return size/bytesPerToken + 1
}

// counted is a count of tokens, unless there is to be none.
func (r reply) counted(usage object) object {
	if r.NoUsage {
		return nil
	}
	return usage
}

func (r reply) chatUsage() object {
	completion := r.completion()
	return r.counted(object{
		"prompt_tokens": r.prompt, "completion_tokens": completion, "total_tokens": r.prompt + completion,
		"prompt_tokens_details": object{"cached_tokens": r.cached, "cache_write_tokens": r.written},
	})
}

func pieces(text string) []string {
	runes := []rune(text)
	var out []string
	for piece := range slices.Chunk(runes, len(runes)/piecesPerText+1) {
		out = append(out, string(piece))
	}
	return out
}
