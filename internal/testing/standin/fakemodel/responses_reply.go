package fakemodel

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
)

// encrypted stands for reasoning that only one model can read.
func encrypted(model, id string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(model+id)))
}

func (r reply) writeResponseStream(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/event-stream")
	var sequence int
	send := func(kind string, event object) {
		event["sequence_number"] = sequence
		sequence++
		_, _ = io.WriteString(w, namedEvent(kind, event))
		_ = http.NewResponseController(w).Flush()
	}

	end := r.response()
	start := maps.Clone(end)
	maps.Copy(start, object{"status": "in_progress", "output": []object{}, "usage": nil, "incomplete_details": nil})
	send("response.created", object{"response": start})
	for i, item := range r.items() {
		send("response.output_item.added", object{
			"output_index": i, "item": object{"type": item.whole["type"], "id": item.whole["id"]},
		})
		for _, piece := range pieces(item.text) {
			send(item.delta, object{"output_index": i, "item_id": item.whole["id"], "delta": piece})
		}
		send("response.output_item.done", object{"output_index": i, "item": item.whole})
	}
	if r.Fail == nil {
		send(fmt.Sprint("response.", end["status"]), object{"response": end})
	}
}

func (r reply) response() object {
	output := []object{}
	for _, item := range r.items() {
		output = append(output, item.whole)
	}
	response := object{
		"id": fmt.Sprintf("resp_%d", r.serial), "object": "response", "model": r.request.Model,
		"status": "completed", "error": nil, "incomplete_details": nil, "output": output,
		"usage": r.counted(object{
			"input_tokens": r.prompt, "output_tokens": r.completion(), "total_tokens": r.prompt + r.completion(),
			"input_tokens_details": object{"cached_tokens": r.cached, "cache_write_tokens": r.written},
		}),
	}
	if r.Cut {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	return response
}

// outputItem is an item, and the text of it that events of the type delta carry.
type outputItem struct {
	whole       object
	delta, text string
}

func (r reply) items() []outputItem {
	var items []outputItem
	if r.request.reasons {
		id := fmt.Sprintf("rs_%d", r.serial)
		item := object{"type": "reasoning", "id": id, "summary": []object{}}
		if r.request.encrypts {
			item["encrypted_content"] = encrypted(r.request.Model, id)
		}
		items = append(items, outputItem{whole: item})
	}
	if r.Text != "" {
		items = append(items, outputItem{delta: "response.output_text.delta", text: r.Text, whole: object{
			"type": "message", "id": fmt.Sprintf("msg_%d", r.serial), "role": "assistant", "status": "completed",
			"content": []object{{"type": "output_text", "text": r.Text, "annotations": []object{}}},
		}})
	}
	for i, c := range r.Calls {
		items = append(items, outputItem{delta: "response.function_call_arguments.delta", text: c.Args, whole: object{
			"type": "function_call", "id": fmt.Sprintf("fc_%d_%d", r.serial, i), "status": "completed",
			"call_id": cmp.Or(c.ID, fmt.Sprintf("call_%d_%d", r.serial, i)), "name": c.Name, "arguments": c.Args,
		}})
	}
	return items
}
