package richtext

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sketch writes each styled span as {letters of its style:text}.
func sketch(spans []Span) (out string) {
	for _, s := range spans {
		letters := ""
		for i, on := range []bool{s.Bold, s.Italic, s.Struck, s.Code, s.Link} {
			if on {
				letters += "biscl"[i : i+1]
			}
		}
		if letters != "" {
			s.Text = "{" + letters + ":" + s.Text + "}"
		}
		out += s.Text
	}
	return out
}

func TestStylesAreReadAsMeant(t *testing.T) {
	for markdown, want := range map[string]string{
		"**https://example.com/pull/7**":          "{bl:https://example.com/pull/7}",
		"## **Step 1**: install":                  "{b:Step 1: install}",
		"***x*** __y__ _z_":                       "{bi:x} {b:y} {i:z}",
		"**run `make` now**":                      "{b:run }{bc:make}{b: now}",
		"~~old~~ new":                             "{s:old} new",
		"**注意：**これは**`go`**です":                    "{b:注意：}これは{bc:go}です",
		"詳細はhttps://a.example/xを見て":               "詳細は{l:https://a.example/x}を見て",
		"(see http://localhost:80/a_(b)_c).":      "(see {l:http://localhost:80/a_(b)_c}).",
		"~~https://a.example~~, www.b.example.":   "{sl:https://a.example}, {l:www.b.example}.",
		"[the *docs*](https://a.example?a&amp;b)": "the {i:docs} ({l:https://a.example?a&b})",
		"[https://a.example](https://b.example)":  "https://a.example ({l:https://b.example})",
		"![](https://a.example/a.png)":            "{l:https://a.example/a.png}",
		"[run](javascript:x)":                     "run (javascript:x)",
		"**src/** is new":                         "{b:src/} is new",
		"\\*a\\* \\&lt; &lt; `\\* &lt;`":          "*a* &lt; < {c:\\* &lt;}",
	} {
		blocks := Parse(markdown)
		require.Len(t, blocks, 1, markdown)
		assert.Equal(t, want, sketch(blocks[0].Spans))
	}
}

func TestWhatIsNotMarkupStaysAsItIs(t *testing.T) {
	for _, text := range []string{
		"edit __init__.py and pkg/__main__.py", "2*3*4 takes 5~10 or 20~30 s",
		"src/**/*.go and lib/**/*.md", "a_b_c in ~/x",
		"List<String> <!channel>", "[error]: failed",
		"one\ntwo", `C:\Users\ana\.ssh on \\server\share`, "if __name__ is set", "https: or www.", "a*\xba",
	} {
		assert.Equal(t, []Block{{Spans: []Span{{Text: text}}}}, Parse(text))
	}
}

func TestBlocksNest(t *testing.T) {
	words := func(text string) Block { return Block{Spans: []Span{{Text: text}}} }
	assert.Equal(t, []Block{
		{
			Kind: List, Numbered: true, Start: 3,
			Items: [][]Block{{words("a"), {Kind: List, Items: [][]Block{{words("☑ b")}}}}},
		},
		{Kind: Quote, Apart: true, Blocks: []Block{{Kind: Code, Language: "go", Spans: []Span{{Text: "**x**"}}}}},
	}, Parse("3. a\r\n   - [x] b\r\n\r\n> ```go\r\n> **x**\r\n> ```"))
}

func TestAGridLinesUpWideCharacters(t *testing.T) {
	table := Parse("| 名前 | n |\n|--|--:|\n| **a** | `x\\|y` |\n| abcde |")[0]
	assert.Equal(t, "名前   n\n─────  ───\na      x|y\nabcde  ", sketch(table.Grid()))
}

func TestShortMarkdownCannotMakeAVastTree(t *testing.T) {
	text := strings.Repeat("a|", 500) + "\n" + strings.Repeat("-|", 500) + "\n" + strings.Repeat("a\n", 1000)
	assert.Equal(t, []Block{Verbatim(text)}, Parse(text))
}

func TestWhatWouldTakeLongToReadIsShownAsItIs(t *testing.T) {
	for _, piece := range []string{"[a](", "[a\n](\n", "*a_ ", "*a_\n"} {
		assert.True(t, Costly(strings.Repeat(piece, 50_000)), piece)
	}
	assert.False(t, Costly(strings.Repeat("- **a_b** [c](https://d.example)\n", 1000)))
	assert.False(t, Costly(strings.Repeat("**a** and _b_\n\n", 20_000)))
}

func TestNestedPicturesAreEachReadOnce(t *testing.T) {
	blocks := Parse(strings.Repeat("![", 100) + "a" + strings.Repeat("](b)", 100))
	assert.Equal(t, "a"+strings.Repeat(" (b)", 100), Plain(blocks[0].Spans))
}
