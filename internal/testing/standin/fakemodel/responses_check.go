package fakemodel

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// responsesRequest has every field that the server takes at /responses.
type responsesRequest struct {
	Model           string      `json:"model"`
	Instructions    string      `json:"instructions"`
	Input           []inputItem `json:"input"`
	Include         []string    `json:"include"`
	Store           *bool       `json:"store"`
	Stream          bool        `json:"stream"`
	MaxOutputTokens int         `json:"max_output_tokens"`
	CacheKey        string      `json:"prompt_cache_key"`
	Reasoning       struct{ Effort string }
	Tools           []struct {
		Type   string
		Strict *bool
		wireFunction
	}
}

type inputItem struct {
	Type, ID, Status, Role, Phase, Name, Arguments string
	CallID                                         string `json:"call_id"`
	Content, Output                                *content
	Summary                                        []json.RawMessage
	Encrypted                                      string `json:"encrypted_content"`
}

// readResponses turns a request into its chat form, so that both protocols are held to the same rules.
func readResponses(body []byte, v Vendor) (*wireRequest, error) {
	var in responsesRequest
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&in); {
	case err != nil:
		return nil, err
	case v != OpenAI && v != Azure:
		return nil, errors.New("this vendor does not serve Responses")
	case in.Store == nil || *in.Store:
		return nil, errors.New("'store' must be false: this server keeps nothing")
	}
	out := &wireRequest{
		Model: in.Model, Stream: in.Stream, CacheKey: in.CacheKey, responses: true,
		reasons: in.Reasoning.Effort != "none", encrypts: slices.Contains(in.Include, "reasoning.encrypted_content"),
	}
	for i, t := range in.Tools {
		if t.Strict == nil {
			return nil, fmt.Errorf("tools[%d]: missing field 'strict'", i)
		}
		out.Tools = append(out.Tools, wireTool{Type: t.Type, Function: t.wireFunction})
	}
	if in.Instructions != "" {
		out.Messages = append(out.Messages, wireMessage{Role: "system", Content: &content{Text: in.Instructions}})
	}
	for i, item := range in.Input {
		if err := errors.Join(checkReasoning(in.Input, i, in.Model), out.addItem(item)); err != nil {
			return nil, fmt.Errorf("input[%d]: %w", i, err)
		}
	}
	return out, out.check(v)
}

func (r *wireRequest) addItem(item inputItem) error {
	switch item.Type {
	case "reasoning":
	case "message", "":
		r.Messages = append(r.Messages, wireMessage{Role: item.Role, Content: item.Content})
		if item.Role == "assistant" {
			return item.Content.only("output_text", "refusal")
		}
		return item.Content.only("input_text", "input_image")
	case "function_call":
		if len(r.Messages) == 0 || r.Messages[len(r.Messages)-1].Role != "assistant" {
			r.Messages = append(r.Messages, wireMessage{Role: "assistant"})
		}
		call := wireCall{ID: item.CallID, Type: "function"}
		call.Function.Name, call.Function.Arguments = item.Name, item.Arguments
		last := &r.Messages[len(r.Messages)-1]
		last.Calls = append(last.Calls, call)
	case "function_call_output":
		r.Messages = append(r.Messages, wireMessage{Role: "tool", CallID: item.CallID, Content: item.Output})
	default:
		return fmt.Errorf("unknown type %q", item.Type)
	}
	return nil
}

// checkReasoning demands that reasoning comes back intact, and together with the item that it led to.
func checkReasoning(items []inputItem, i int, model string) error {
	item := items[i]
	if item.Type != "reasoning" {
		if item.ID != "" && (i == 0 || !items[i-1].sameAnswer(item)) {
			return fmt.Errorf("item %q was provided without its required 'reasoning' item", item.ID)
		}
		return nil
	}
	switch {
	case item.Summary == nil:
		return errors.New("missing field 'summary'")
	case item.Encrypted == "":
		return fmt.Errorf("item %q not found: items are not persisted when `store` is set to false", item.ID)
	case item.Encrypted != encrypted(model, item.ID):
		return fmt.Errorf("the encrypted content for item %q could not be verified", item.ID)
	case i+1 == len(items) || !item.sameAnswer(items[i+1]):
		return fmt.Errorf("item %q of type 'reasoning' was provided without its required following item", item.ID)
	}
	return nil
}

// sameAnswer compares the serial numbers in ids such as rs_7 and fc_7_0.
func (item inputItem) sameAnswer(other inputItem) bool {
	a, b := strings.Split(item.ID, "_"), strings.Split(other.ID, "_")
	return len(a) > 1 && len(b) > 1 && a[1] == b[1]
}
