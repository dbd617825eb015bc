package fakemodel

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	maxCacheMarks       = 4
	leastThinkingBudget = 1024
)

var (
	anthropicID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)
	// budgetModel thinks only when given a budget. The other two refuse to stop thinking, each in its own words.
	budgetModel   = regexp.MustCompile(`-4-5\b`)
	restlessModel = regexp.MustCompile(`opus-5-[5-9]|fable`)
	newSonnet     = regexp.MustCompile(`sonnet-5-[5-9]`)
)

// anthropicRequest has every field that the server takes at /messages.
type anthropicRequest struct {
	Model     string
	MaxTokens int `json:"max_tokens"`
	Stream    bool
	System    []anthropicBlock
	Messages  []struct {
		Role    string
		Content []anthropicBlock
	}
	Tools []struct {
		Name, Description string
		Schema            json.RawMessage `json:"input_schema"`
	}
	Thinking struct {
		Type   string
		Budget int `json:"budget_tokens"`
	}
	Output struct{ Effort string } `json:"output_config"`
}

type anthropicBlock struct {
	Type, Text, ID, Name, Thinking, Signature string

	Input   json.RawMessage
	CallID  string `json:"tool_use_id"`
	IsError bool   `json:"is_error"`
	Content []anthropicBlock
	Source  struct {
		Type, Data string
		MediaType  string `json:"media_type"`
	}
	Cache *struct{ Type string } `json:"cache_control"`
}

// prefix is a request up to the end of one of its blocks.
type prefix struct {
	sum    string
	tokens int
	// marked is set where the request asks for it to be cached.
	marked bool
}

func (p prefix) with(role string, b anthropicBlock) prefix {
	marked := b.Cache != nil
	b.Cache = nil // marks move from one request to the next, and count for nothing
	sum := sha256.Sum256([]byte(p.sum + role + encode(b)))
	size := len(b.Text) + len(b.Input) + len(b.Thinking) + len(textOf(b.Content))
	return prefix{sum: fmt.Sprintf("%x", sum), tokens: p.tokens + size/bytesPerToken + 1, marked: marked}
}

func textOf(blocks []anthropicBlock) (text string) {
	for _, b := range blocks {
		text += b.Text
	}
	return text
}

// readAnthropic turns a request into its chat form, so that the protocols are held to the same rules.
func readAnthropic(body []byte, v Vendor) (*wireRequest, error) {
	var in anthropicRequest
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&in); {
	case err != nil:
		return nil, err
	case v != Anthropic:
		return nil, errors.New("this vendor does not serve Anthropic's protocol")
	case !in.Stream:
		return nil, errors.New("stream: this server answers only in a stream")
	case in.MaxTokens < 1:
		return nil, errors.New("max_tokens: Field required")
	}
	thinks, err := in.checkThinking()
	if err != nil {
		return nil, err
	}
	out := &wireRequest{Model: in.Model, Stream: true, reasons: thinks}
	for _, t := range in.Tools {
		out.Tools = append(out.Tools, wireTool{
			Type: "function", Function: wireFunction{t.Name, t.Description, t.Schema},
		})
	}
	if in.System != nil {
		out.Messages = []wireMessage{{Role: "system", Content: &content{Text: textOf(in.System)}}}
	}
	out.prefixes, err = in.checkPrefixes()
	if err := cmp.Or(err, in.addTurns(out)); err != nil {
		return nil, err
	}
	return out, out.check(v)
}

func (in anthropicRequest) checkThinking() (thinks bool, err error) {
	kind, budgeted := in.Thinking.Type, budgetModel.MatchString(in.Model)
	switch {
	case kind == "adaptive" && budgeted:
		return false, errors.New("adaptive thinking is not supported on this model")
	case kind == "enabled" && !budgeted, kind == "disabled" && restlessModel.MatchString(in.Model):
		return false, fmt.Errorf(`"thinking.type.%s" is not supported for this model. `+
			`Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior`, kind)
	case kind == "disabled" && newSonnet.MatchString(in.Model):
		return false, errors.New(`to turn thinking off on this model, send "thinking": {"type": "between_tools"} ` +
			`instead of {"type": "disabled"}`)
	case kind == "enabled" && (in.Thinking.Budget < leastThinkingBudget || in.Thinking.Budget >= in.MaxTokens):
		return false, errors.New("`thinking.budget_tokens` must be at least 1024, and less than `max_tokens`")
	case !slices.Contains([]string{"", "low", "medium", "high", "xhigh", "max"}, in.Output.Effort):
		return false, errors.New("output_config.effort: Input should be 'low', 'medium', 'high', 'xhigh' or 'max'")
	}
	return kind != "disabled" && (kind != "" || !budgeted), nil
}

// checkPrefixes demands that each thinking block follows just what it followed when it was written.
func (in anthropicRequest) checkPrefixes() ([]prefix, error) {
	all := []prefix{prefix{}.with("tools", anthropicBlock{Text: in.Model + encode(in.Tools)})}
	for _, b := range in.System {
		all = append(all, all[len(all)-1].with("system", b))
	}
	for i, m := range in.Messages {
		before := all[len(all)-1]
		for j, b := range m.Content {
			if b.Type == "thinking" && (b.Signature != before.sum || b.Thinking != reasoning || j > 0) {
				return nil, fmt.Errorf("messages.%d.content.%d: Invalid `signature` in `thinking` block. "+
					"The block is bound to a different conversation", i, j)
			}
			all = append(all, all[len(all)-1].with(m.Role, b))
		}
	}
	marks := slices.DeleteFunc(slices.Clone(all), func(p prefix) bool { return !p.marked })
	if len(marks) > maxCacheMarks {
		return nil, fmt.Errorf("a maximum of %d blocks with cache_control may be provided", maxCacheMarks)
	}
	return all, nil
}

func (in anthropicRequest) addTurns(out *wireRequest) error {
	if n := len(in.Messages); n == 0 || in.Messages[n-1].Role != "user" {
		return errors.New("this model does not support prefill: the conversation must end with a user message")
	}
	for i, m := range in.Messages {
		switch {
		case len(m.Content) == 0:
			return fmt.Errorf("messages.%d: all messages must have non-empty content", i)
		case m.Content[len(m.Content)-1].Type == "thinking":
			return fmt.Errorf("messages.%d: the final block in an assistant message cannot be `thinking`", i)
		}
		turn := wireMessage{Role: m.Role}
		for j, b := range m.Content {
			if err := out.addBlock(&turn, b); err != nil {
				return fmt.Errorf("messages.%d.content.%d: %w", i, j, err)
			}
		}
		if turn.Content != nil || turn.Calls != nil {
			out.Messages = append(out.Messages, turn)
		}
	}
	return nil
}

func (r *wireRequest) addBlock(turn *wireMessage, b anthropicBlock) error {
	switch turn.Role + " " + b.Type {
	case "user text", "assistant text":
		if strings.TrimSpace(b.Text) == "" {
			return errors.New("text content blocks must contain non-whitespace text")
		}
		turn.Content = cmp.Or(turn.Content, &content{})
		turn.Content.Text += b.Text
	case "user image":
		if b.Source.Type != "base64" || !isImage("data:"+b.Source.MediaType+";base64,"+b.Source.Data) {
			return errors.New("image.source: expected a PNG, JPEG, GIF or WebP file in base64")
		}
		if len(b.Source.Data) > 5<<20 {
			return fmt.Errorf("image exceeds 5 MB maximum: %d bytes > %d bytes", len(b.Source.Data), 5<<20)
		}
		turn.Content = cmp.Or(turn.Content, &content{})
		turn.Content.Images++
	case "user tool_result":
		if turn.Content != nil {
			return errors.New("`tool_result` blocks must come first in their message")
		}
		r.Messages = append(r.Messages, wireMessage{
			Role: "tool", CallID: b.CallID, Content: &content{Text: textOf(b.Content)},
		})
	case "assistant thinking":
		turn.Thought = &b.Thinking
	case "assistant tool_use":
		if !anthropicID.MatchString(b.ID) {
			return fmt.Errorf("tool_use.id: String should match pattern '%s'", anthropicID)
		}
		call := wireCall{ID: b.ID, Type: "function"}
		call.Function.Name, call.Function.Arguments = b.Name, string(b.Input)
		turn.Calls = append(turn.Calls, call)
	default:
		return fmt.Errorf("a block of type %q cannot be in a message of the role %q", b.Type, turn.Role)
	}
	return nil
}
