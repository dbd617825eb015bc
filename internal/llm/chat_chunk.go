package llm

import (
	"encoding/json"
	"strings"
)

// chunk is one event of a stream, or a whole answer.
type chunk struct {
	Choices []struct {
		Delta   delta           `json:"delta"`
		Message *delta          `json:"message"`
		Finish  string          `json:"finish_reason"`
		Error   json.RawMessage `json:"error"`
	} `json:"choices"`
	Usage *chatUsage      `json:"usage"`
	Error json.RawMessage `json:"error"`
	// Object is "error" where the error's fields are at the top level.
	Object string `json:"object"`
}

type delta struct {
	Content content     `json:"content"`
	Refusal string      `json:"refusal"`
	Calls   []callDelta `json:"tool_calls"`
	vendorFields
}

// size is how many bytes the model wrote. Reasoning counts once, though it may come in several fields.
func (d delta) size() int {
	var details int
	for _, piece := range d.Details {
		details += len(stringOf(piece["text"])) + len(stringOf(piece["summary"])) + len(piece["data"])
	}
	reasoning := max(len(stringOf(d.Thought)), details)
	if d.Reasoning != nil {
		reasoning = max(reasoning, len(*d.Reasoning))
	}
	size := len(d.Content) + len(d.Refusal) + reasoning
	for _, call := range d.Calls {
		size += len(call.ID) + len(call.Function.Name) + len(stringOf(call.Function.Args))
	}
	return size
}

type callDelta struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name string `json:"name"`
		// Args is a string, or from some local servers an object.
		Args json.RawMessage `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content"`
}

// content is a string, or the text parts of an array.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	for _, p := range parts {
		if p.Type == "text" {
			*c += content(p.Text)
		}
	}
	return nil
}

type chatUsage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
	Details    struct {
		Cached      int `json:"cached_tokens"`
		CacheWrites int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	DeepSeekCached int `json:"prompt_cache_hit_tokens"`
	MistralCached  int `json:"num_cached_tokens"`
}

func (u chatUsage) usage() Usage {
	return Usage{
		Prompt:      u.Prompt,
		Cached:      max(u.Details.Cached, u.DeepSeekCached, u.MistralCached),
		CacheWrites: u.Details.CacheWrites,
		// Gemini counts its thinking only in the total.
		Completion: max(u.Completion, u.Total-u.Prompt),
	}
}

// withoutThinking drops a leading think block. Tags further on are the model's own words.
func withoutThinking(text string) string {
	for _, tag := range []string{"think", "thinking", "thought"} {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(text), "<"+tag+">"); ok {
			_, after, _ := strings.Cut(rest, "</"+tag+">")
			return strings.TrimSpace(after)
		}
	}
	return text
}
