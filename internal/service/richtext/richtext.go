// Package richtext reads the Markdown that models write into a small tree,
// which each chat service writes out in its own dialect.
package richtext

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// Kind is what a block is.
type Kind int

// The kinds of block.
const (
	Paragraph Kind = iota
	Heading
	Code
	Quote
	List
	Table
	Rule
)

// Block is a piece of a text that starts on a line of its own.
type Block struct {
	Kind Kind
	// Apart is set if the author left an empty line before it.
	Apart bool
	// Spans are the words of a Paragraph, a Heading or Code.
	Spans []Span
	// Level is a Heading's, from 1, and Language is Code's.
	Level    int
	Language string
	// Blocks are the inside of a Quote.
	Blocks []Block
	// Items are a List's. If it is Numbered, the first has the number Start.
	Items    [][]Block
	Numbered bool
	Start    int
	// Rows are a Table's, the header first. Each has a cell for every column.
	Rows [][]Cell
}

// Cell is a table's cell.
type Cell []Span

// Span is a run of text in one style. It is never empty, and its characters all stand for themselves.
type Span struct {
	Text string
	Style
	// Link is set if Text is an address to open. A label is a span of its own, so no link hides where it leads.
	Link bool
}

// Style is how a span looks.
type Style struct{ Bold, Italic, Struck, Code bool }

// Verbatim is a block that shows text as it is.
func Verbatim(text string) Block { return Block{Kind: Code, Spans: add(nil, Span{Text: text})} }

// Plain returns spans without their styles.
func Plain(spans []Span) string {
	var out strings.Builder
	for _, s := range spans {
		out.WriteString(s.Text)
	}
	return out.String()
}

// URL is where a link leads.
func (s Span) URL() string {
	if strings.HasPrefix(s.Text, "www.") {
		return "https://" + s.Text
	}
	return s.Text
}

// Marker is what stands before a list's nth item.
func (b Block) Marker(n int) string {
	if b.Numbered {
		return fmt.Sprint(b.Start+n, ". ")
	}
	return "• "
}

// maxColumn is the most that a cell is padded to, so that one long cell does not widen every row.
const maxColumn = 60

// Grid lays a table out for a font of fixed width, for a service that has no tables.
func (b Block) Grid() (spans []Span) {
	widths := make([]int, len(b.Rows[0]))
	for _, row := range b.Rows {
		for i, cell := range row {
			widths[i] = min(max(widths[i], displaywidth.String(Plain(cell))), maxColumn)
		}
	}
	rules := make([]Cell, len(widths))
	for i, width := range widths {
		rules[i] = Cell{{Text: strings.Repeat("─", cmp.Or(width, 1))}}
	}
	for n, row := range append([][]Cell{b.Rows[0], rules}, b.Rows[1:]...) {
		gap := strings.Repeat("\n", min(n, 1))
		for i, cell := range row {
			spans = add(spans, Span{Text: gap})
			for _, s := range cell {
				spans = add(spans, Span{Text: s.Text, Link: s.Link})
			}
			gap = strings.Repeat(" ", 2+max(0, widths[i]-displaywidth.String(Plain(cell))))
		}
	}
	return joined(spans)
}

// add appends a span, unless it is empty.
func add(spans []Span, s Span) []Span {
	if s.Text == "" {
		return spans
	}
	return append(spans, s)
}

// joined makes one span of each run that looks the same.
func joined(spans []Span) (runs []Span) {
	for len(spans) > 0 {
		run, n := spans[0], 1
		for n < len(spans) && spans[n].Style == run.Style && !run.Link && !spans[n].Link {
			n++
		}
		run.Text = Plain(spans[:n])
		runs, spans = append(runs, run), spans[n:]
	}
	return runs
}
