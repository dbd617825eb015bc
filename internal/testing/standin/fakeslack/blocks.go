package fakeslack

import (
	"encoding/json"
	"slices"
)

// element is a block, or a piece of rich text.
type element struct {
	Type     string          `json:"type"`
	Text     json.RawMessage `json:"text"`
	URL      string          `json:"url"`
	Elements []element       `json:"elements"`
}

var inline = []string{"text", "link", "emoji", "user", "channel", "usergroup", "broadcast", "date"}

// holds says what each kind of rich text may have inside it.
var holds = map[string][]string{
	"rich_text":              {"rich_text_section", "rich_text_list", "rich_text_quote", "rich_text_preformatted"},
	"rich_text_list":         {"rich_text_section"},
	"rich_text_section":      inline,
	"rich_text_quote":        inline,
	"rich_text_preformatted": {"text", "link"},
}

// validBlocks refuses rich text that is empty or wrongly nested.
func validBlocks(raw []byte) bool {
	var blocks []element
	return len(raw) == 0 || (json.Unmarshal(raw, &blocks) == nil && !slices.ContainsFunc(blocks, element.invalid))
}

func (e element) invalid() bool {
	allowed, rich := holds[e.Type]
	if !rich {
		return (e.Type == "text" && len(e.Text) <= len(`""`)) || (e.Type == "link" && e.URL == "")
	}
	return len(e.Elements) == 0 || slices.ContainsFunc(e.Elements, func(inner element) bool {
		return !slices.Contains(allowed, inner.Type) || inner.invalid()
	})
}
