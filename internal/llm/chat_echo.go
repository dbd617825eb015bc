package llm

import (
	"bytes"
	"encoding/json"
)

// vendorFields are what vendors add to a message and want back.
type vendorFields struct {
	Reasoning *string `json:"reasoning_content,omitempty"`
	// Thought is vLLM's and Ollama's name for Reasoning. It is raw because others use that name for an object.
	Thought json.RawMessage `json:"reasoning,omitempty"`
	Details []detail        `json:"reasoning_details,omitempty"`
	Extra   json.RawMessage `json:"extra_content,omitempty"`
}

// detail is one of OpenRouter's reasoning blocks. Its unknown fields must survive.
type detail map[string]json.RawMessage

// echo names its model because the configured model can change in the middle
// of a conversation, and one vendor refuses the fields of another.
type echo struct {
	Model string `json:"model"`
	vendorFields
}

func packEcho(f vendorFields, model string) json.RawMessage {
	if f.Reasoning == nil && f.Thought == nil && f.Details == nil && f.Extra == nil {
		return nil
	}
	packed, _ := json.Marshal(echo{Model: model, vendorFields: f}) // Every part was decoded from JSON.
	return packed
}

func unpackEcho(packed json.RawMessage, model string) vendorFields {
	var e echo
	if json.Unmarshal(packed, &e) != nil || e.Model != model {
		return vendorFields{}
	}
	return e.vendorFields
}

// addDetail joins the streamed pieces of a block, since its signature covers the whole text.
func addDetail(details []detail, piece detail) []detail {
	if len(details) == 0 || !details[len(details)-1].continuedBy(piece) {
		return append(details, piece)
	}
	last := details[len(details)-1]
	for key, value := range piece {
		switch {
		case key == "text" || key == "summary":
			last[key] = joinStrings(last[key], value)
		case stringOf(value) != "" || !present(last[key]):
			last[key] = value
		}
	}
	return details
}

// joinStrings adds one JSON string to another without reading the first again. Any other value counts as empty.
func joinStrings(a, b json.RawMessage) json.RawMessage {
	switch quote := []byte(`"`); {
	case !bytes.HasPrefix(a, quote):
		return b
	case !bytes.HasPrefix(b, quote):
		return a
	}
	return append(a[:len(a)-1], b[1:]...)
}

func (d detail) continuedBy(piece detail) bool {
	kind := stringOf(d["type"])
	return (kind == "reasoning.text" || kind == "reasoning.summary") && kind == stringOf(piece["type"]) &&
		bytes.Equal(d["index"], piece["index"]) && stringOf(d["signature"]) == ""
}

func present(raw json.RawMessage) bool {
	return len(raw) > 0 && string(raw) != "null"
}

// stringOf returns the value of a JSON string, and any other value as it was written.
func stringOf(raw json.RawMessage) string {
	var s string
	if json.Unmarshal(raw, &s) != nil {
		return string(raw)
	}
	return s
}
