package richtext

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Parse reads Markdown. What would be too costly to lay out is shown as it is.
func Parse(markdown string) []Block {
	markdown = strings.ReplaceAll(markdown, "\r\n", "\n")
	if Costly(markdown) {
		return []Block{Verbatim(markdown)}
	}
	src := source(markdown)
	return src.blocks(dialect.Parse(text.NewReader(src)))
}

var dialect = NewParser()

// source is the text that the parser's nodes point into.
type source []byte

func (src source) blocks(parent ast.Node) (blocks []Block) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		b := src.block(node)
		b.Apart = len(blocks) > 0 && node.HasBlankPreviousLines()
		blocks = append(blocks, b)
	}
	return blocks
}

func (src source) block(node ast.Node) (b Block) {
	switch n := node.(type) {
	case *ast.Heading:
		return Block{Kind: Heading, Level: n.Level, Spans: joined(src.spans(nil, n, Style{Bold: true}))}
	case *ast.FencedCodeBlock:
		b = src.code(n)
		b.Language = string(n.Language(src))
	case *ast.CodeBlock:
		return src.code(n)
	case *ast.Blockquote:
		return Block{Kind: Quote, Blocks: src.blocks(n)}
	case *ast.ThematicBreak:
		return Block{Kind: Rule}
	case *ast.List:
		b = Block{Kind: List, Numbered: n.IsOrdered(), Start: n.Start}
		for item := n.FirstChild(); item != nil; item = item.NextSibling() {
			b.Items = append(b.Items, withCheckbox(src.blocks(item)))
		}
	case *gfm.Table:
		b.Kind = Table
		for row := n.FirstChild(); row != nil; row = row.NextSibling() {
			var cells []Cell
			for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
				cells = append(cells, joined(src.spans(nil, cell, Style{})))
			}
			b.Rows = append(b.Rows, cells)
		}
	default:
		b.Spans = joined(src.spans(nil, n, Style{}))
	}
	return b
}

func (src source) code(n ast.Node) Block {
	return Verbatim(strings.TrimSuffix(string(n.Lines().Value(src)), "\n"))
}

func withCheckbox(item []Block) []Block {
	if len(item) == 0 || item[0].Kind != Paragraph || len(item[0].Spans) == 0 || item[0].Spans[0].Code {
		return item
	}
	first := &item[0].Spans[0]
	for typed, shown := range map[string]string{"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "} {
		if rest, found := strings.CutPrefix(first.Text, typed); found {
			first.Text = shown + rest
		}
	}
	return item
}

// spans appends the words inside parent, which are in a style and any of their own.
func (src source) spans(spans []Span, parent ast.Node, outer Style) []Span {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch style := outer; n := node.(type) {
		case *ast.Text:
			spans = add(spans, Span{Text: src.words(n, style), Style: style})
		case *ast.CodeSpan:
			style.Code = true
			spans = src.spans(spans, n, style)
		case *ast.Emphasis:
			style.Italic, style.Bold = style.Italic || n.Level == 1, style.Bold || n.Level == 2
			spans = src.spans(spans, n, style)
		case *gfm.Strikethrough:
			style.Struck = true
			spans = src.spans(spans, n, style)
		case *ast.AutoLink:
			spans = add(spans, address(string(n.Label(src)), style))
		case *ast.Link:
			spans = src.link(spans, n, n.Destination, style)
		case *ast.Image:
			spans = src.link(spans, n, n.Destination, style)
		}
	}
	return spans
}

// words keeps each line break, as people expect in a chat.
func (src source) words(n *ast.Text, style Style) string {
	switch value := n.Value(src); {
	case style.Code:
		return strings.ReplaceAll(string(value), "\n", " ")
	case n.SoftLineBreak() || n.HardLineBreak():
		return unescape(value) + "\n"
	default:
		return unescape(value)
	}
}

// escape first matches the backslashes of paths such as \\server and ana\.ssh, which stay.
var escape = regexp.MustCompile(`\\\\\w|\pL\\\.\w|\\[[:punct:]]|&#?\w+;`)

// unescape takes each escape once, so that what one stands for is not read as another.
func unescape(value []byte) string {
	return string(escape.ReplaceAllFunc(value, func(found []byte) []byte {
		switch {
		case found[0] == '\\' && len(found) == 2:
			return found[1:]
		case found[0] != '&':
			return found
		case found[1] == '#':
			return util.ResolveNumericReferences(found)
		}
		return util.ResolveEntityNames(found)
	}))
}

func (src source) link(spans []Span, label ast.Node, destination []byte, style Style) []Span {
	to := address(unescape(destination), style)
	before := len(spans)
	spans = src.spans(spans, label, style) // only once, since pictures can nest
	if label := spans[before:]; len(label) == 0 || spells(label, to.Text) {
		return add(spans[:before], to)
	}
	if to.Text == "" {
		return spans
	}
	return add(add(add(spans, Span{Text: " (", Style: style}), to), Span{Text: ")", Style: style})
}

// spells reports whether spans say just a text. It reads no further than that goes.
func spells(spans []Span, text string) bool {
	for _, s := range spans {
		if !strings.HasPrefix(text, s.Text) {
			return false
		}
		text = text[len(s.Text):]
	}
	return text == ""
}

var openable = regexp.MustCompile(`^(https?://|mailto:|www\.)\S+$`)

// address is a link only if it leads to the web or to mail.
func address(to string, style Style) Span {
	return Span{Text: to, Style: style, Link: openable.MatchString(to)}
}
