package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
)

// draft gathers chunks into an answer.
type draft struct {
	watch                    *watch
	text, reasoning, thought strings.Builder
	// reasoned tells empty reasoning, which must go back too, from none.
	reasoned bool
	fields   vendorFields
	calls    []*draftCall
	finish   string
}

type draftCall struct {
	index    *int
	id, name string
	args     []byte
	extra    json.RawMessage
}

func (d *draft) add(event []byte) error {
	var c chunk
	if err := json.Unmarshal(event, &c); err != nil {
		return garbled(err, event)
	}
	if present(c.Error) || c.Object == "error" {
		return readProblem(0, nil, event)
	}
	if c.Usage != nil && *c.Usage != (chatUsage{}) {
		d.watch.reported = c.Usage.usage()
	}
	if len(c.Choices) == 0 {
		d.watch.progress(0)
		return nil
	}
	choice := c.Choices[0]
	if present(choice.Error) {
		return readProblem(0, nil, choice.Error)
	}
	d.finish = cmp.Or(choice.Finish, d.finish)
	if choice.Message == nil || c.Object == "chat.completion.chunk" {
		d.addDelta(choice.Delta, false)
		return nil
	}
	// A whole message that parsed was not cut, whether or not it says why it ended.
	d.finish = cmp.Or(d.finish, "stop")
	d.addDelta(*choice.Message, true)
	return nil
}

func (d *draft) addDelta(in delta, whole bool) {
	d.watch.progress(in.size())
	d.text.WriteString(string(in.Content) + in.Refusal)
	if in.Reasoning != nil {
		d.reasoned = true
		d.reasoning.WriteString(*in.Reasoning)
	}
	if bytes.HasPrefix(in.Thought, []byte(`"`)) {
		d.thought.WriteString(stringOf(in.Thought))
	}
	if present(in.Extra) {
		d.fields.Extra = in.Extra
	}
	for _, piece := range in.Details {
		if whole {
			d.fields.Details = append(d.fields.Details, piece)
		} else {
			d.fields.Details = addDetail(d.fields.Details, piece)
		}
	}
	for _, piece := range in.Calls {
		call := d.continued(piece)
		if call == nil || whole {
			call = &draftCall{index: piece.Index}
			d.calls = append(d.calls, call)
		}
		call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
		call.args = append(call.args, stringOf(piece.Function.Args)...)
		if present(piece.Extra) {
			call.extra = piece.Extra
		}
	}
}

// continued returns the call that piece belongs to, or nil if it starts one.
// The index alone cannot tell: some vendors leave it out or always send 0.
func (d *draft) continued(piece callDelta) *draftCall {
	for _, call := range slices.Backward(d.calls) {
		if piece.Index != nil && call.index != nil && *piece.Index != *call.index {
			continue
		}
		name, args := piece.Function.Name, strings.TrimSpace(stringOf(piece.Function.Args))
		switch {
		case name == "" || call.name == "":
			return call
		case name != call.name, piece.ID != "" && call.id != "" && piece.ID != call.id:
			return nil
		case (strings.HasPrefix(args, "{") || args == "" && piece.ID == "") && json.Valid(call.args):
			return nil
		}
		return call
	}
	return nil
}

// end takes the error that ended the stream. After a finish reason, only the usage can be lost.
func (d *draft) end(model string, err error) (Answer, error) {
	var answer Answer
	switch d.finish {
	case "":
		if errors.Is(err, io.EOF) {
			err = &Error{Fault: Transient, Cause: causeCut}
		}
		return Answer{}, err
	case "content_filter":
		return Answer{}, &Error{Fault: Refused, Cause: causeFilter}
	case "error", "abort", "network_error", "insufficient_system_resource":
		return Answer{}, &Error{Fault: Transient, Cause: causeCut, Detail: "finish_reason " + d.finish}
	case "length", "model_length", "max_tokens":
		answer.Cut = true
	}
	if strings.Contains(strings.ToLower(d.finish), "malformed_function_call") {
		return Answer{}, &Error{Fault: Transient, Cause: causeGarbled, Detail: "finish_reason " + d.finish}
	}
	if d.reasoned {
		d.fields.Reasoning = new(d.reasoning.String())
	}
	if d.thought.Len() > 0 && d.fields.Details == nil { // OpenRouter's details hold the same text, signed
		d.fields.Thought, _ = json.Marshal(d.thought.String())
	}
	answer.Message = Message{Role: Assistant, Text: withoutThinking(d.text.String()), Echo: packEcho(d.fields, model)}
	for _, c := range d.calls {
		answer.Message.Calls = append(answer.Message.Calls, Call{
			ID: c.id, Name: c.name, Args: string(c.args), Echo: packEcho(vendorFields{Extra: c.extra}, model),
		})
	}
	return answer, nil
}
