package llm

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"superagent/internal/config"
)

const (
	// anthropicOutputTokens stands in for an unset limit, which this protocol demands. Every current model allows it.
	anthropicOutputTokens = 32_000
	leastThinkingBudget   = 1024
)

// thinkingBudgets stand for the efforts, on models that take a number of tokens.
var thinkingBudgets = map[anthropic.OutputConfigEffort]int64{
	"low": 2048, "medium": 8192, "high": 16_384, "xhigh": 16_384, "max": 16_384,
}

type block = anthropic.ContentBlockParamUnion

// anthropicRequest also returns the digest of all that the model will have read.
func anthropicRequest(m config.Model, req Request, q quirks) (anthropic.MessageNewParams, string) {
	out := anthropic.MessageNewParams{Model: m.Name, MaxTokens: int64(cmp.Or(m.MaxOutputTokens, anthropicOutputTokens))}
	setThinking(&out, m.Reasoning, q)
	if strings.TrimSpace(req.System) != "" {
		// Tools come before the system prompt, so this caches both, for every task.
		out.System = []anthropic.TextBlockParam{
			{Text: req.System, CacheControl: anthropic.NewCacheControlEphemeralParam()},
		}
	}
	for _, t := range req.Tools {
		out.Tools = append(out.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: t.Name, Description: anthropic.String(t.Description),
			InputSchema: param.Override[anthropic.ToolInputSchemaParam](t.parameters()),
		}})
	}
	t := newTurns(out)
	for _, msg := range req.Messages {
		if msg.Role == Assistant {
			t.add(Assistant, assistantBlocks(msg, t.digest(), q)...)
		} else {
			t.add(User, userBlocks(msg)...)
		}
	}
	if !t.endsWith(User) {
		// Newer models refuse to carry on from their own words.
		t.add(User, anthropic.NewTextBlock(emptyText))
	}
	if req.Conversation != "" {
		markForCache(t.all)
	}
	out.Messages = t.messages()
	return out, t.digest()
}

func setThinking(out *anthropic.MessageNewParams, reasoning string, q quirks) {
	effort := anthropic.OutputConfigEffort(reasoning)
	if reasoning == "minimal" || reasoning == "none" && q.has(alwaysThinks) {
		effort = anthropic.OutputConfigEffortLow
	}
	switch {
	case effort == "":
	case effort == "none":
		out.Thinking.OfDisabled = &anthropic.ThinkingConfigDisabledParam{}
	case !q.has(thinkingBudget):
		out.Thinking.OfAdaptive, out.OutputConfig.Effort = &anthropic.ThinkingConfigAdaptiveParam{}, effort
	default:
		// Thinking counts as output, and must leave room for the answer.
		if budget := min(thinkingBudgets[effort], out.MaxTokens/2); budget >= leastThinkingBudget {
			out.Thinking.OfEnabled = &anthropic.ThinkingConfigEnabledParam{BudgetTokens: budget}
		}
	}
}

func userBlocks(msg Message) []block {
	if msg.Role == ToolResult {
		return []block{anthropic.NewToolResultBlock(sendableID(msg.CallID), sendableText(msg.Text), false)}
	}
	blocks := []block{anthropic.NewTextBlock(sendableText(msg.Text))}
	for _, image := range msg.Images {
		blocks = append(blocks,
			anthropic.NewImageBlockBase64(image.MimeType, base64.StdEncoding.EncodeToString(image.Data)))
	}
	return blocks
}

// assistantBlocks gives the message with its thinking if that still holds after prefix, and otherwise without.
func assistantBlocks(msg Message, prefix string, q quirks) []block {
	var calls []block
	for _, c := range msg.Calls {
		args := json.RawMessage(sendableArgs(c.Args))
		calls = append(calls, anthropic.NewToolUseBlock(sendableID(c.ID), args, sendableName(c.Name)))
	}
	if blocks := unpackThinking(msg.Echo, prefix, calls); blocks != nil && !q.has(noEcho) {
		return blocks
	}
	if len(calls) > 0 && strings.TrimSpace(msg.Text) == "" {
		return calls
	}
	return slices.Insert(calls, 0, anthropic.NewTextBlock(sendableText(msg.Text)))
}

// markForCache marks the ends of the last two user turns. The last is written for the next request.
// The other is where the previous request wrote, which Anthropic would seek only 20 blocks back.
func markForCache(all []turn) {
	for i := len(all) - 1; i >= max(len(all)-3, 0); i -= 2 {
		blocks := all[i].blocks
		*blocks[len(blocks)-1].GetCacheControl() = anthropic.NewCacheControlEphemeralParam()
	}
}
