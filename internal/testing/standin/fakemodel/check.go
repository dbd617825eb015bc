package fakemodel

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const maxTools = 128

var (
	toolName  = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	mistralID = regexp.MustCompile(`^[A-Za-z0-9]{9}$`)

	errUnanswered = errors.New(
		"an assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'")
)

type wireRequest struct {
	Model         string        `json:"model"`
	Messages      []wireMessage `json:"messages"`
	Tools         []wireTool    `json:"tools"`
	Stream        bool          `json:"stream"`
	CacheKey      string        `json:"prompt_cache_key"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`

	// responses marks a request to /responses, whose answer may hold reasoning, encrypted or not.
	responses, reasons, encrypts bool
	// prefixes has one for each block of a request to Anthropic.
	prefixes []prefix
}

type wireTool struct {
	Type     string       `json:"type"`
	Function wireFunction `json:"function"`
}

type wireFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

type wireMessage struct {
	Role      string     `json:"role"`
	Content   *content   `json:"content"`
	Reasoning *string    `json:"reasoning_content,omitempty"`
	Thought   *string    `json:"reasoning,omitempty"`
	CallID    string     `json:"tool_call_id,omitempty"`
	Calls     []wireCall `json:"tool_calls,omitempty"`
}

type wireCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra *struct {
		Google struct {
			Signature string `json:"thought_signature"`
		} `json:"google"`
	} `json:"extra_content,omitempty"`
}

func (m wireMessage) text() string {
	if m.Content == nil {
		return ""
	}
	return m.Content.Text
}

func readChat(body []byte, v Vendor) (*wireRequest, error) {
	var in wireRequest
	if err := json.Unmarshal(body, &in); err != nil {
		return nil, err
	}
	if v == Anthropic {
		return nil, errors.New("this vendor does not serve chat completions")
	}
	for i, m := range in.Messages {
		kinds := []string{"text"}
		if m.Role == "user" && (v != DeepSeek || in.Model == "deepseek-flash") {
			kinds = append(kinds, "image_url")
		}
		if err := m.Content.only(kinds...); err != nil {
			return nil, fmt.Errorf("messages[%d]: %w", i, err)
		}
	}
	return &in, in.check(v)
}

func (r *wireRequest) check(v Vendor) error {
	switch {
	case r.Model == "":
		return errors.New("you must provide a model parameter")
	case len(r.Messages) == 0:
		return errors.New("'messages' must not be empty")
	case r.Tools != nil && len(r.Tools) == 0:
		return errors.New("'tools' must not be an empty array")
	case len(r.Tools) > maxTools:
		return fmt.Errorf("'tools' must not have more than %d items", maxTools)
	case v == Gemini && r.CacheKey != "":
		return errors.New(`unknown name "prompt_cache_key": cannot find field`)
	}
	if err := r.checkTools(v); err != nil {
		return err
	}
	for i, m := range r.Messages {
		if err := m.check(v); err != nil {
			return fmt.Errorf("messages[%d]: %w", i, err)
		}
		if v == Mistral && i > 0 && m.Role == "user" && r.Messages[i-1].Role == "tool" {
			return fmt.Errorf("messages[%d]: unexpected role 'user' after role 'tool'", i)
		}
	}
	return r.checkPairs()
}

func (r *wireRequest) checkTools(v Vendor) error {
	seen := map[string]bool{}
	for i, t := range r.Tools {
		f := t.Function
		switch {
		case t.Type != "function":
			return fmt.Errorf("tools[%d]: type must be 'function'", i)
		case !toolName.MatchString(f.Name) || seen[f.Name]:
			return fmt.Errorf("tools[%d]: name %q must be unique and match %s", i, f.Name, toolName)
		}
		if err := checkSchema(f.Parameters, v); err != nil {
			return fmt.Errorf("tools[%d]: invalid schema for function '%s': %w", i, f.Name, err)
		}
		seen[f.Name] = true
	}
	return nil
}

// checkPairs demands one result for each call, before any other message.
func (r *wireRequest) checkPairs() error {
	seen, open := map[string]bool{}, map[string]bool{}
	for i, m := range r.Messages {
		switch {
		case m.Role == "tool" && !open[m.CallID]:
			return fmt.Errorf("messages[%d]: "+
				"messages with role 'tool' must be a response to a preceding message with 'tool_calls'", i)
		case m.Role == "tool":
			delete(open, m.CallID)
		case len(open) > 0:
			return fmt.Errorf("messages[%d]: %w", i, errUnanswered)
		}
		for _, c := range m.Calls {
			if seen[c.ID] {
				return fmt.Errorf("messages[%d]: duplicate value for 'tool_call_id': %s", i, c.ID)
			}
			seen[c.ID], open[c.ID] = true, true
		}
	}
	if len(open) > 0 {
		return errUnanswered
	}
	return nil
}

func (m wireMessage) check(v Vendor) error {
	switch m.Role {
	case "system", "developer", "user", "tool":
		if m.Content == nil {
			return errors.New("missing field 'content'")
		}
		if m.Calls != nil {
			return errors.New("only an assistant message may have 'tool_calls'")
		}
		return nil
	case "assistant":
		return m.checkAssistant(v)
	}
	return fmt.Errorf("unknown role %q", m.Role)
}

func (m wireMessage) checkAssistant(v Vendor) error {
	switch {
	case m.text() == "" && len(m.Calls) == 0:
		return errors.New("an assistant message must have 'content' or 'tool_calls'")
	case v == DeepSeek && m.Reasoning == nil:
		return errors.New("the `reasoning_content` in the thinking mode must be passed back to the API")
	case v != DeepSeek && m.Reasoning != nil:
		return errors.New("property 'reasoning_content' is unsupported")
	case v != VLLM && v != Anthropic && m.Thought != nil:
		return errors.New("property 'reasoning' is unsupported")
	case v == Gemini && len(m.Calls) > 0 && !m.Calls[0].signed():
		return errors.New("function call is missing a thought_signature")
	}
	for _, c := range m.Calls {
		args := strings.TrimSpace(c.Function.Arguments)
		switch {
		case c.ID == "" || len(c.ID) > 40 || v == Mistral && !mistralID.MatchString(c.ID):
			return fmt.Errorf("invalid tool call id %q", c.ID)
		case c.Type != "function":
			return errors.New("a tool call's type must be 'function'")
		case !toolName.MatchString(c.Function.Name):
			return fmt.Errorf("tool call name %q must match %s", c.Function.Name, toolName)
		case !strings.HasPrefix(args, "{") || !json.Valid([]byte(args)):
			return fmt.Errorf("the arguments of tool call %s must be a JSON object", c.ID)
		case v != Gemini && c.Extra != nil:
			return errors.New("property 'extra_content' is unsupported")
		}
	}
	return nil
}

func (c wireCall) signed() bool {
	if c.Extra == nil {
		return false
	}
	got := c.Extra.Google.Signature
	return got == signature || got == "skip_thought_signature_validator"
}
