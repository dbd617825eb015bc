package fakemodel

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
)

// cacheLookback is how many blocks before a mark Anthropic looks for what an earlier request cached.
const cacheLookback = 20

// countMarkedTokens caches nothing but the prefixes that a request marks.
func (s *Server) countMarkedTokens(prefixes []prefix) (used usage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var kept int
	for i, p := range prefixes {
		used.prompt = p.tokens
		if !p.marked {
			continue
		}
		for _, earlier := range prefixes[max(i+1-cacheLookback, 0) : i+1] {
			if s.marked[earlier.sum] {
				used.cached = max(used.cached, earlier.tokens)
			}
		}
		kept = p.tokens
	}
	for _, p := range prefixes {
		if p.marked {
			s.marked[p.sum] = true
		}
	}
	used.written = kept - used.cached
	return used
}

func (r reply) writeAnthropicStream(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind string, event object) {
		_, _ = io.WriteString(w, namedEvent(kind, event))
		_ = http.NewResponseController(w).Flush()
	}
	var index int
	block := func(start object, deltas ...object) {
		send("content_block_start", object{"index": index, "content_block": start})
		for _, delta := range deltas {
			send("content_block_delta", object{"index": index, "delta": delta})
		}
		send("content_block_stop", object{"index": index})
		index++
	}

	send("message_start", object{"message": object{
		"id": fmt.Sprintf("msg_%d", r.serial), "type": "message", "role": "assistant", "model": r.request.Model,
		"content": []object{}, "stop_reason": nil,
		"usage": r.counted(object{
			"input_tokens": r.prompt - r.cached - r.written, "output_tokens": 1,
			"cache_read_input_tokens": r.cached, "cache_creation_input_tokens": r.written,
		}),
	}})
	send("ping", object{})
	if r.request.reasons {
		signed := object{"type": "signature_delta", "signature": r.request.prefixes[len(r.request.prefixes)-1].sum}
		block(object{"type": "thinking", "thinking": "", "signature": ""},
			append(deltas("thinking_delta", "thinking", reasoning), signed)...)
	}
	if r.Text != "" {
		block(object{"type": "text", "text": ""}, deltas("text_delta", "text", r.Text)...)
	}
	for i, c := range r.Calls {
		id := cmp.Or(c.ID, fmt.Sprintf("toolu_%d_%d", r.serial, i))
		block(object{"type": "tool_use", "id": id, "name": c.Name, "input": object{}},
			deltas("input_json_delta", "partial_json", c.Args)...)
	}
	if r.Fail == nil {
		send("message_delta", object{
			"delta": object{"stop_reason": r.stopReason()}, "usage": r.counted(object{"output_tokens": r.completion()}),
		})
		send("message_stop", object{})
	}
}

func deltas(kind, field, text string) (all []object) {
	for _, piece := range pieces(text) {
		all = append(all, object{"type": kind, field: piece})
	}
	return all
}

func (r reply) stopReason() string {
	switch {
	case r.Cut:
		return "max_tokens"
	case len(r.Calls) > 0:
		return "tool_use"
	}
	return "end_turn"
}

func anthropicFailure(status int, kind, message string) Response {
	body := object{"type": "error", "error": object{"type": kind, "message": message}}
	return Response{Fail: &Failure{Status: status, Body: encode(body)}}
}
