package slack

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/service"
	"superagent/internal/testing/standin/fakeslack"
)

func (w workspace) posted(markdown string) fakeslack.Message {
	ts, err := w.Send(w.Context(), service.Message{To: service.Address{Place: "C1"}, Text: markdown})
	require.NoError(w, err)
	return w.slack.Messages(func(m fakeslack.Message) bool { return m.TS == ts })[0]
}

func TestMarkdownBecomesInertMrkdwn(t *testing.T) {
	w := newWorkspace(t)
	for markdown, want := range map[string]string{
		"## Done\n**ok** [docs](https://a.example/x) <!everyone> `**p`\n```sh\n# a && b\n```": "*Done*\n*ok* docs " +
			"(https://a.example/x) &lt;!everyone&gt; `**p`\n```\n# a &amp;&amp; b\n```",
		"**https://example.com/pull/7**": "https://example.com/pull/7",
		"**[PR](https://a.example)**":    "*PR* (https://a.example)",
		"## **Step 1**: install":         "*Step 1: install*",
		"***x*** *y* ~~old~~":            "*_x_* _y_ ~old~",
		"**run `make` now** **`go`**":    "*run `make` now* *`go`*",
		"**two\nlines**\n\n> quoted":     "*two*\n*lines*\n\n&gt; quoted",
		"| a | bb |\n|-|-|\n| ccc | d |": "```\na    bb\n───  ──\nccc  d\n```",
		"* a\n  1. b\n* c":               "• a\n    1. b\n• c",
	} {
		m := w.posted(markdown)
		assert.Equal(t, want, m.Text)
		assert.NotEmpty(t, m.Blocks, markdown)
	}
}

func TestMarkdownBecomesRichText(t *testing.T) {
	w := newWorkspace(t)
	text := func(words string) string { return `{"type":"text","text":"` + words + `"}` }
	section := func(inside ...string) string {
		return `{"type":"rich_text_section","elements":[` + strings.Join(inside, ",") + `]}`
	}
	list := func(style, place string, items ...string) string {
		return `{"type":"rich_text_list","style":"` + style + `","border":0,` + place + `,"elements":[` +
			strings.Join(items, ",") + `]}`
	}
	for markdown, want := range map[string]string{
		"**https://example.com/pull/7**": section(
			`{"type":"link","url":"https://example.com/pull/7","style":{"bold":true}}`),
		"これは***~~`x`~~***です": section(text("これは"),
			`{"type":"text","text":"x","style":{"bold":true,"italic":true,"strike":true,"code":true}}`, text("です")),
		"\\*a\\* <!here> 1:a:2\n\n:tada:": section(text("*a* <!here> 1:a:2"), text(`\n\n`),
			`{"type":"emoji","name":"tada"}`),
		"> a": `{"type":"rich_text_quote","elements":[` + text("a") + `]}`,
		"|a|\n|-|\n|www.a.example|": `{"type":"rich_text_preformatted","border":0,"elements":[` +
			text(`a\n─────────────\n`) + `,{"type":"link","url":"https://www.a.example"}]}`,
		"1. a\n   - b\n2. c\n3.": list("ordered", `"indent":0,"offset":0`,
			section(text("a"))) + "," + list("bullet", `"indent":1,"offset":0`, section(text("b"))) + "," +
			list("ordered", `"indent":0,"offset":1`, section(text("c")), section(text(" "))),
	} {
		assert.JSONEq(t, `[{"type":"rich_text","elements":[`+want+`]}]`, string(w.posted(markdown).Blocks), markdown)
	}
}

func TestWhatBlocksCannotHoldIsStillPosted(t *testing.T) {
	w := newWorkspace(t)
	for markdown, want := range map[string]string{
		strings.Repeat("**a** b ", 500) + "c": strings.Repeat("*a* b ", 500) + "c", "#": "#",
	} {
		m := w.posted(markdown)
		assert.Equal(t, want, m.Text)
		assert.Empty(t, m.Blocks)
	}
}
