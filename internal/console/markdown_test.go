package console

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMarkdownMakesOnlySafeMarkup(t *testing.T) {
	const attributes = `" target="_blank" rel="noreferrer">`
	for text, want := range map[string]string{
		"**a** `<b>`":                        "<strong>a</strong> <code>&lt;b&gt;</code>",
		"<script>x</script>":                 "&lt;script&gt;x&lt;/script&gt;",
		"a <b onclick=x>":                    "a &lt;b onclick=x&gt;",
		"[a](JavaScript:x) [b](data:,x)":     "a b",
		"[a](&#106;avascript:x) [b](/pause)": "a b",
		"<javascript:x>":                     "javascript:x",
		`[a](https://example.com/"x)`:        `<a href="https://example.com/&#34;x` + attributes + "a</a>",
		"![a](https://example.com/a.png)":    `<a href="https://example.com/a.png` + attributes + "a</a>",
		"https://example.com/a": `<a href="https://example.com/a` + attributes +
			"https://example.com/a</a>",
	} {
		got, err := markdown(text)
		require.NoError(t, err)
		assert.Equal(t, "<p>"+want+"</p>\n", string(got))
	}
}

func TestShortMarkdownCannotMakeAVastPage(t *testing.T) {
	table := func(columns, rows int) string {
		return strings.Repeat("a|", columns) + "\n" + strings.Repeat("-|", columns) + "\n" + strings.Repeat("a\n", rows)
	}
	for _, text := range []string{table(500, 1000), strings.Repeat("- ", 4000), strings.Repeat(">", 8000)} {
		got, err := markdown(text + "<b>")
		require.NoError(t, err)
		assert.Less(t, len(got), 5*len(text))
		assert.Contains(t, got, "&lt;b&gt;")
	}
	got, err := markdown(table(10, 100))
	require.NoError(t, err)
	assert.Contains(t, got, "<table>")
}

func TestAnApprovalShowsHiddenCharacters(t *testing.T) {
	assert.Equal(t, []span{{Text: "ls\n"}, {"hidden-character", "U+202E"}, {Text: "x"}}, exactly("ls\n\u202ex"))
}
