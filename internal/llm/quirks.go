package llm

import (
	"net/url"
	"regexp"
	"strings"

	"superagent/internal/config"
)

// quirks is a set of departures from the usual form of a request.
type quirks uint32

const (
	// completionTokens sends max_completion_tokens, which DeepSeek ignores, in place of max_tokens.
	completionTokens quirks = 1 << iota
	// toolsNeedNoEffort sends the reasoning effort "none" whenever tools are on offer.
	toolsNeedNoEffort
	// thinkingSwitch spells the effort "none" as thinking: disabled.
	thinkingSwitch
	// alwaysReasoning puts reasoning_content on every assistant message.
	alwaysReasoning
	// alwaysSigned puts a thought signature on the first call of every batch.
	alwaysSigned
	// strictTurns sends short call ids, and no user message straight after a tool's.
	strictTurns
	// thinkingBudget asks an older Claude to think for a number of tokens, in place of an effort.
	thinkingBudget
	// alwaysThinks asks a Claude that cannot stop thinking for the lowest effort, in place of none.
	alwaysThinks
	noCacheKey
	noSystemRole
	noStreamOptions
	noEcho
	noImages
)

func (q quirks) has(other quirks) bool { return q&other != 0 }

var (
	openAIReasoner = regexp.MustCompile(`^(o\d|gpt-[5-9])`)
	openAIName     = regexp.MustCompile(`^(o\d|gpt-\d)`)
	deepSeekName   = regexp.MustCompile(`^deepseek-(v4|flash)`)
	effortlessName = regexp.MustCompile(`^gpt-(5\.([4-9]|\d\d)|6-(sol|luna))`)
	mistralName    = regexp.MustCompile(`(mi[sx]|magis|minis|codes|devs|pix)tral`)
)

// knownQuirks guesses from the names, which saves a refused first request.
func knownQuirks(m config.Model) quirks {
	var host string
	var azure bool
	if u, err := url.Parse(m.BaseURL); err == nil {
		host, azure = u.Hostname(), atAzure(u)
	}
	name := strings.ToLower(m.Name)
	var q quirks
	if host == openAIHost || openAIReasoner.MatchString(name) {
		q |= completionTokens
	}
	if host != openAIHost && !azure && !openAIName.MatchString(name) {
		q |= noCacheKey
	}
	if effortlessName.MatchString(name) {
		q |= toolsNeedNoEffort
	}
	if host == "api.deepseek.com" || deepSeekName.MatchString(name) {
		q |= thinkingSwitch | alwaysReasoning
	}
	if strings.HasPrefix(strings.TrimPrefix(name, "models/"), "gemini") {
		q |= alwaysSigned
	}
	if host == "api.mistral.ai" || mistralName.MatchString(name) {
		q |= strictTurns
	}
	if !canSee(m) {
		q |= noImages
	}
	return q
}

var objections = []struct {
	sign  *regexp.Regexp
	quirk quirks
}{
	{
		signs(`does not support 'system'`, `system (role|messages?) (is |are )?not supported`,
			`developer instruction is not enabled`), noSystemRole,
	},
	{signs(`use .?max_completion_tokens`), completionTokens},
	{signs(`tools with reasoning_effort`, `reasoning_effort to .?none`), toolsNeedNoEffort},
	{
		signs(`reasoning_content.*must be passed back`, `missing .?reasoning_content`, `reasoning_content is missing`),
		alwaysReasoning,
	},
	{signs(`missing a .?thought_signature`), alwaysSigned},
	{signs(`role 'user' after role 'tool'`, `tool call id was`, `invalid tool call id`), strictTurns},
	{signs(`thinking\.type\.disabled`, `to turn thinking off`), alwaysThinks},
	{
		signs(`adaptive thinking is not supported`, `thinking\.type\.adaptive.? is not`, `not support the effort`),
		thinkingBudget,
	},
	{signs(`prompt_cache_key`), noCacheKey},
	{signs(`stream_options`), noStreamOptions},
	{signs(`reasoning_content`, `reasoning_details`, `extra_content`, `property .reasoning.`, `\.reasoning\b`), noEcho},
	{signs(`invalid .?(signature|data).? in .?(redacted_)?thinking`, `thinking.? blocks .*cannot be modified`), noEcho},
	{
		signs(`encrypted.content`, `items are not persisted`, `without its required (following|'reasoning') item`),
		noEcho,
	},
}

// demandedQuirk returns the quirk that a provider's refusal asks for, or zero.
func demandedQuirk(refusal string) quirks {
	for _, o := range objections {
		if o.sign.MatchString(refusal) {
			return o.quirk
		}
	}
	return 0
}
