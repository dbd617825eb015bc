package llm

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"hash"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

// turns builds a conversation, and keeps a digest of all that has been put in it.
type turns struct {
	all []turn
	sum hash.Hash
}

// turn is a message of the User or the Assistant.
type turn struct {
	role   Role
	blocks []block
}

func newTurns(head anthropic.MessageNewParams) *turns {
	t := &turns{sum: sha256.New()}
	t.note(head.Model, head.System, head.Tools)
	return t
}

// add joins blocks to the last turn if it has the same role, since a call's results must share one.
func (t *turns) add(role Role, blocks ...block) {
	if !t.endsWith(role) {
		t.all = append(t.all, turn{role: role})
	}
	last := &t.all[len(t.all)-1]
	last.blocks = append(last.blocks, blocks...)
	t.note(role, blocks)
}

func (t *turns) endsWith(role Role) bool { return len(t.all) > 0 && t.all[len(t.all)-1].role == role }

func (t *turns) messages() (out []anthropic.MessageParam) {
	for _, turn := range t.all {
		if turn.role == Assistant {
			out = append(out, anthropic.NewAssistantMessage(turn.blocks...))
		} else {
			out = append(out, anthropic.NewUserMessage(turn.blocks...))
		}
	}
	return out
}

func (t *turns) note(parts ...any) {
	_ = json.NewEncoder(t.sum).Encode(parts) // What does not encode fails the request itself.
}

func (t *turns) digest() string { return hex.EncodeToString(t.sum.Sum(nil)[:16]) }

// thinkingEcho lets an answer go back with its thinking. Anthropic signs thinking together with the model,
// the system prompt, the tools and every earlier message, and refuses it once any of them differs.
type thinkingEcho struct {
	// Prefix is the digest of those, as they were sent.
	Prefix string       `json:"prefix"`
	Blocks []echoedPart `json:"blocks"`
}

// echoedPart is a thinking block as it came, or some text, or with neither the place of the next call.
type echoedPart struct {
	Thinking json.RawMessage `json:"thinking,omitempty"`
	Text     string          `json:"text,omitempty"`
}

func packThinking(content []anthropic.ContentBlockUnion, prefix string) json.RawMessage {
	e := thinkingEcho{Prefix: prefix}
	var thought bool
	for _, b := range content {
		switch {
		case b.Type == "redacted_thinking", b.Type == "thinking" && b.Signature != "":
			e.Blocks, thought = append(e.Blocks, echoedPart{Thinking: json.RawMessage(b.RawJSON())}), true
		case b.Type == "text" && strings.TrimSpace(b.Text) != "":
			e.Blocks = append(e.Blocks, echoedPart{Text: b.Text})
		case b.Type == "tool_use":
			e.Blocks = append(e.Blocks, echoedPart{})
		}
	}
	if !thought {
		return nil
	}
	if e.Blocks[len(e.Blocks)-1].Thinking != nil {
		e.Blocks = append(e.Blocks, echoedPart{Text: emptyText}) // a turn may not end in thinking
	}
	packed, _ := json.Marshal(e) // Every part was decoded from JSON.
	return packed
}

// unpackThinking returns an answer's blocks in their first order, or nil if its thinking cannot follow prefix.
func unpackThinking(packed json.RawMessage, prefix string, calls []block) (blocks []block) {
	var e thinkingEcho
	if json.Unmarshal(packed, &e) != nil || e.Prefix != prefix {
		return nil
	}
	for _, part := range e.Blocks {
		switch {
		case part.Thinking != nil:
			blocks = append(blocks, param.Override[block](part.Thinking))
		case part.Text != "":
			blocks = append(blocks, anthropic.NewTextBlock(part.Text))
		case len(calls) > 0:
			blocks, calls = append(blocks, calls[0]), calls[1:]
		}
	}
	return append(blocks, calls...)
}
