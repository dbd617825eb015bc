package llm

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"superagent/internal/config"
)

const (
	// Providers refuse a message that says nothing.
	emptyText = "(empty)"
	// bridgeText stands between a tool's message and a user's.
	bridgeText = "(results received)"
	// skipSignature is what Gemini accepts on a call that it did not sign.
	skipSignature = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`
)

type chatMessage struct {
	Role    string     `json:"role"`
	Content *string    `json:"content"`
	CallID  string     `json:"tool_call_id,omitempty"`
	Calls   []chatCall `json:"tool_calls,omitempty"`
	vendorFields
	images []Image
}

// MarshalJSON makes the content an array only for images, since some servers take nothing but a string.
func (m chatMessage) MarshalJSON() ([]byte, error) {
	type plain chatMessage
	if len(m.images) == 0 {
		return json.Marshal(plain(m))
	}
	parts := []openai.ChatMessagePart{{Type: openai.ChatMessagePartTypeText, Text: *m.Content}}
	for _, image := range m.images {
		parts = append(parts, openai.ChatMessagePart{
			Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: image.dataURL()},
		})
	}
	return json.Marshal(openai.ChatCompletionMessage{Role: m.Role, MultiContent: parts})
}

type chatCall struct {
	openai.ToolCall
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// patch holds the fields of a request that the library's types cannot express.
type patch struct {
	Messages []chatMessage `json:"messages"`
	Thinking *thinking     `json:"thinking,omitempty"`
	CacheKey string        `json:"prompt_cache_key,omitempty"`
}

type thinking struct {
	Type string `json:"type"`
}

func chatRequest(m config.Model, req Request, q quirks) openai.ChatCompletionRequest {
	out := openai.ChatCompletionRequest{Model: m.Name, ReasoningEffort: m.Reasoning}
	for _, t := range req.Tools {
		out.Tools = append(out.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: new(t.definition())})
	}
	if m.ForceTools && req.MustCall {
		out.ToolChoice = "required"
	}
	if !q.has(noStreamOptions) {
		out.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	if q.has(completionTokens) {
		out.MaxCompletionTokens = m.MaxOutputTokens
	} else {
		out.MaxTokens = m.MaxOutputTokens
	}
	switch {
	case switchesThinkingOff(m, q):
		out.ReasoningEffort = ""
	case q.has(toolsNeedNoEffort) && len(req.Tools) > 0:
		out.ReasoningEffort = openai.ReasoningEffortNone
	}
	return out
}

func switchesThinkingOff(m config.Model, q quirks) bool {
	return q.has(thinkingSwitch) && m.Reasoning == openai.ReasoningEffortNone
}

func chatPatch(m config.Model, req Request, q quirks) patch {
	var p patch
	if switchesThinkingOff(m, q) {
		p.Thinking = &thinking{Type: "disabled"}
	}
	if !q.has(noCacheKey) {
		p.CacheKey = req.Conversation
	}
	ids := map[string]string{}
	for i, msg := range req.Messages {
		if q.has(strictTurns) && msg.Role == User && i > 0 && req.Messages[i-1].Role == ToolResult {
			p.Messages = append(p.Messages, chatMessage{Role: string(Assistant), Content: new(bridgeText)})
		}
		p.Messages = append(p.Messages, toChat(msg, m.Name, q, ids))
	}
	if !q.has(noEcho) {
		fillEchoes(p.Messages, q)
	}
	p.Messages = withSystem(p.Messages, req.System, q)
	return p
}

// toChat notes in ids what each call is called on the wire, for its result to use.
func toChat(msg Message, model string, q quirks, ids map[string]string) chatMessage {
	out := chatMessage{Role: string(msg.Role), CallID: ids[msg.CallID], images: msg.Images}
	switch {
	case strings.TrimSpace(msg.Text) != "":
		out.Content = &msg.Text
	case len(msg.Calls) == 0:
		out.Content = new(emptyText)
	}
	if !q.has(noEcho) {
		out.vendorFields = unpackEcho(msg.Echo, model)
	}
	for _, c := range msg.Calls {
		id := c.ID
		// Reasoning details refer to calls by id, so there even a long one stays.
		if q.has(strictTurns) || len(id) > longestID && out.Details == nil {
			id = shortID(id)
		}
		ids[c.ID] = id
		call := chatCall{ToolCall: openai.ToolCall{
			ID: id, Type: openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: sendableName(c.Name), Arguments: sendableArgs(c.Args)},
		}}
		if !q.has(noEcho) {
			call.Extra = unpackEcho(c.Echo, model).Extra
		}
		out.Calls = append(out.Calls, call)
	}
	return out
}

// fillEchoes covers the turns that came without the field a vendor insists on.
// A vendor that sent the field once is taken to insist.
func fillEchoes(messages []chatMessage, q quirks) {
	for _, m := range messages {
		if m.Reasoning != nil {
			q |= alwaysReasoning
		}
		if len(m.Calls) > 0 && m.Calls[0].Extra != nil {
			q |= alwaysSigned
		}
	}
	for i := range messages {
		m := &messages[i]
		if q.has(alwaysReasoning) && m.Role == string(Assistant) && m.Reasoning == nil {
			m.Reasoning = new("")
		}
		if q.has(alwaysSigned) && len(m.Calls) > 0 && m.Calls[0].Extra == nil {
			m.Calls[0].Extra = json.RawMessage(skipSignature)
		}
	}
}

func withSystem(messages []chatMessage, system string, q quirks) []chatMessage {
	switch {
	case system == "":
		return messages
	case !q.has(noSystemRole):
		return slices.Insert(messages, 0, chatMessage{Role: openai.ChatMessageRoleSystem, Content: &system})
	case len(messages) > 0 && messages[0].Role == string(User):
		// Such models also tend to refuse two user messages in a row.
		messages[0].Content = new(system + "\n\n" + *messages[0].Content)
		return messages
	}
	return slices.Insert(messages, 0, chatMessage{Role: string(User), Content: &system})
}
