package richtext

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// NewParser returns a parser for Markdown as it is written in a chat: CommonMark with
// tables, strikethrough and bare addresses. It knows no HTML, so a tag is only text.
func NewParser() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool {
			return p.Value == parser.NewHTMLBlockParser()
		})...),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewLinkParser(), 2), util.Prioritized(parser.NewAutoLinkParser(), 3),
			util.Prioritized(marks{}, 4), util.Prioritized(bareAddresses{}, 5),
		),
		parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 1)),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 1)),
	)
}

const maxCells, maxSteps = 5000, 100_000_000

var deeplyNested = regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|[-*+][ \t]|\d+[.)][ \t])){21}`)

// Costly reports whether a short text could make a vast tree, or take long to read. A table's short rows are filled
// out to its width. A link's end, and a mark's partner, may be sought all through the paragraph.
func Costly(markdown string) bool {
	var width, cells, open, links, steps int
	for line := range strings.Lines(markdown) {
		if strings.Trim(line, " \t\r\n") == "" {
			width, open, links = 0, 0, 0
		}
		width = max(width, strings.Count(line, "|"))
		cells += width
		n := strings.Count(line, "*") + strings.Count(line, "_") + strings.Count(line, "~")
		open, links = open+n, links+strings.Count(line, "](")
		steps += n*open + links*len(line)
	}
	return cells > maxCells || steps > maxSteps || deeplyNested.MatchString(markdown)
}

// marks reads *, _ and ~~ by CommonMark's rules, but for where those are known to miss what was meant.
type marks struct{}

func (marks) Trigger() []byte { return []byte("*_~") }

func (marks) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, segment := block.PeekLine()
	d := parser.ScanDelimiter(line, before, 1, mark(line[0]))
	rest, after := line[d.Length:], ' '
	if len(rest) > 0 {
		after, _ = utf8.DecodeRune(rest)
	}
	switch {
	case d.Char == '~' && d.Length != 2: // 5~10
		d.CanOpen, d.CanClose = false, false
	case d.Char == '_': // pkg/__init__.py
		d.CanOpen, d.CanClose = d.CanOpen && before != '/' && before != '.' &&
			!dunder.Match(line), d.CanClose && !nameGoesOn.Match(rest)
	case unicode.IsDigit(before) && unicode.IsDigit(after): // 2*3*4
		d.CanOpen, d.CanClose = false, false
	case before == '/' && (after == '.' || after == '/'): // src/**/*.go
		d.CanOpen = false
	default: // **注意：**これは, where no space can stand outside the mark
		d.CanOpen = d.CanOpen || (unspaced(before) && !unicode.IsSpace(after))
		d.CanClose = d.CanClose || (unspaced(after) && !unicode.IsSpace(before))
	}
	d.Segment = segment.WithStop(segment.Start + d.Length)
	block.Advance(d.Length)
	pc.PushDelimiter(d)
	return d
}

var (
	nameGoesOn = regexp.MustCompile(`^(\.\w|[(/])`)
	dunder     = regexp.MustCompile(`^__[a-z][a-z_]+__`)
)

func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai) || r == 'ー'
}

// mark pairs the runs of one character.
type mark byte

func (m mark) IsDelimiter(b byte) bool { return b == byte(m) }

func (mark) CanOpenCloser(opener, closer *parser.Delimiter) bool { return opener.Char == closer.Char }

func (m mark) OnMatch(length int) ast.Node {
	if m == '~' {
		return gfm.NewStrikethrough()
	}
	return ast.NewEmphasis(length)
}

// bareAddresses finds an address wherever it starts. Goldmark's own finder needs
// a space before it, which Chinese and Japanese lack, and misses localhost.
type bareAddresses struct{}

// A parser is called only at punctuation, so this one looks back from the first in an address.
func (bareAddresses) Trigger() []byte { return []byte(":.") }

var (
	addressStart = regexp.MustCompile(`(?:https?|www)$`)
	bareAddress  = regexp.MustCompile(`^(?:https?://|www\.)\w(?:[!#-)+-;=?-Z_a-z~]|\p{Latin}|\p{Cyrillic}|\p{Greek})*`)
)

func (bareAddresses) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	last, ok := parent.LastChild().(*ast.Text)
	_, here := block.PeekLine()
	if !ok || last.Segment.Stop != here.Start || pc.IsInLinkLabel() {
		return nil
	}
	src := block.Source()
	start := here.Start - len(addressStart.Find(src[max(last.Segment.Start, here.Start-len("https")):here.Start]))
	found := withoutClosingPunctuation(bareAddress.Find(src[start:here.Stop]))
	if start+len(found) <= here.Start {
		return nil
	}
	last.Segment.Stop = start
	block.Advance(start + len(found) - here.Start)
	link := ast.NewAutoLink(ast.AutoLinkURL, ast.NewTextSegment(text.NewSegment(start, start+len(found))))
	if found[0] == 'w' {
		link.Protocol = []byte("https")
	}
	return link
}

// withoutClosingPunctuation leaves to the sentence what ends it, and a bracket that the address did not open.
func withoutClosingPunctuation(address []byte) []byte {
	unopened := bytes.Count(address, []byte(")")) - bytes.Count(address, []byte("("))
	for ; ; unopened-- {
		address = bytes.TrimRight(address, ".,:;!?'_~")
		if unopened <= 0 || !bytes.HasSuffix(address, []byte(")")) {
			return address
		}
		address = address[:len(address)-1]
	}
}
