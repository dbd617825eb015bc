package llm

import (
	"encoding/json"
	"strings"

	"github.com/sashabaranov/go-openai"

	"superagent/internal/config"
)

// inputItem is a message, a call or a call's result.
type inputItem struct {
	Type    string      `json:"type"`
	ID      string      `json:"id,omitempty"`
	Role    Role        `json:"role,omitempty"`
	Phase   string      `json:"phase,omitempty"`
	Content []inputPart `json:"content,omitempty"`
	CallID  string      `json:"call_id,omitempty"`
	Name    string      `json:"name,omitempty"`
	Args    string      `json:"arguments,omitempty"`
	Output  string      `json:"output,omitempty"`
}

type inputPart struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
	Detail   string `json:"detail,omitempty"`
}

func responsesRequest(m config.Model, req Request, q quirks) openai.CreateResponseRequest {
	var in input
	for _, msg := range req.Messages {
		in.addMessage(msg, m.Name, q)
	}
	out := openai.CreateResponseRequest{
		Model: m.Name, Instructions: req.System, Input: in, MaxOutputTokens: m.MaxOutputTokens, Store: new(false),
	}
	if !q.has(noEcho) {
		out.Include = []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}
	}
	if !q.has(noCacheKey) {
		out.PromptCacheKey = req.Conversation
	}
	if m.Reasoning != "" {
		out.Reasoning = &openai.ResponseReasoning{Effort: m.Reasoning}
	}
	for _, t := range req.Tools {
		tool := openai.NewResponseFunctionTool(t.definition())
		// This protocol defaults to strict schemas, in which no argument is optional.
		tool.Parameters["strict"] = false
		out.Tools = append(out.Tools, tool)
	}
	return out
}

// input is raw so that reasoning goes back with every field it came with.
type input []json.RawMessage

func (in *input) addMessage(msg Message, model string, q quirks) {
	text, said := sendableText(msg.Text), strings.TrimSpace(msg.Text) != ""
	switch {
	case msg.Role == ToolResult:
		in.add(inputItem{Type: "function_call_output", CallID: sendableID(msg.CallID), Output: text}, itemEcho{})
	case msg.Role != Assistant:
		parts := []inputPart{{Type: "input_text", Text: text}}
		for _, image := range msg.Images {
			parts = append(parts, inputPart{Type: "input_image", ImageURL: image.dataURL(), Detail: "auto"})
		}
		in.add(inputItem{Type: "message", Role: msg.Role, Content: parts}, itemEcho{})
	case said || len(msg.Calls) == 0:
		parts := []inputPart{{Type: "output_text", Text: text}}
		in.add(inputItem{Type: "message", Role: Assistant, Content: parts}, unpackItemEcho(msg.Echo, model, q))
	}
	for _, c := range msg.Calls {
		call := inputItem{
			Type: "function_call", CallID: sendableID(c.ID), Name: sendableName(c.Name), Args: sendableArgs(c.Args),
		}
		in.add(call, unpackItemEcho(c.Echo, model, q))
	}
}

func (in *input) add(item inputItem, e itemEcho) {
	item.ID, item.Phase = e.ID, e.Phase
	encoded, _ := json.Marshal(item) // It holds only strings.
	*in = append(append(*in, e.Reasoning...), encoded)
}
