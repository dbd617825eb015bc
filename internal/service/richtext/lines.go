package richtext

import (
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Line is one line of a text, for a chat that has styles, quotes and code, and no other layout.
type Line struct {
	Spans  []Span
	Quoted bool
	// Fixed lines that follow one another are one block of code.
	Fixed    bool
	Language string
}

// Lines lays blocks out. A list gets markers and indents, and a table becomes code.
func Lines(blocks []Block) (lines []Line) {
	for _, b := range blocks {
		next := b.lines()
		if b.Apart || (len(lines) > 0 && len(next) > 0 && lines[len(lines)-1].Fixed && next[0].Fixed) {
			lines = append(lines, Line{})
		}
		lines = append(lines, next...)
	}
	return lines
}

func (b Block) lines() (lines []Line) {
	switch b.Kind {
	case Code:
		return broken(b.Spans, Line{Fixed: true, Language: b.Language})
	case Table:
		return broken(b.Grid(), Line{Fixed: true})
	case Rule:
		return []Line{{Spans: []Span{{Text: "──────────"}}}}
	case Quote:
		lines = Lines(b.Blocks)
		for i := range lines {
			lines[i].Quoted = !lines[i].Fixed
		}
	case List:
		for n, item := range b.Items {
			lines = append(lines, marked(b.Marker(n), Lines(item))...)
		}
	default:
		return broken(b.Spans, Line{})
	}
	return lines
}

func marked(marker string, item []Line) []Line {
	if len(item) == 0 || item[0].Fixed {
		item = slices.Insert(item, 0, Line{})
	}
	for i, line := range item {
		if !line.Fixed && (i == 0 || len(line.Spans) > 0) {
			item[i].Spans = slices.Insert(line.Spans, 0, Span{Text: marker})
		}
		marker = "    "
	}
	return item
}

// broken starts a line like the given one at each line break.
func broken(spans []Span, like Line) []Line {
	lines := []Line{like}
	for _, s := range spans {
		for i, text := range strings.Split(s.Text, "\n") {
			if i > 0 {
				lines = append(lines, like)
			}
			last := &lines[len(lines)-1]
			s.Text = text
			last.Spans = add(last.Spans, s)
		}
	}
	return lines
}

// Length counts UTF-16 units, as chats do.
func Length(text string) int { return len(utf16.Encode([]rune(text))) }

// cut fills messages with lines. It breaks a line only if no message could hold it.
func (d Dialect) cut(whole []Line, limit int) (pages [][]Line) {
	var lines []Line
	for _, l := range whole {
		lines = append(lines, d.wrap(l, limit)...)
	}
	for len(lines) > 0 {
		if lines[0].blank() {
			lines = lines[1:]
			continue
		}
		most := 0 // that could fit with no markup at all
		for room := limit; most < len(lines) && room > 0; most++ {
			room -= Length(Plain(lines[most].Spans)) + 1
		}
		n := max(1, sort.Search(most, func(n int) bool { return d.Size(lines[:n+1]) > limit }))
		for lines[n-1].blank() {
			n--
		}
		pages, lines = append(pages, lines[:n]), lines[n:]
	}
	return pages
}

func (l Line) blank() bool { return strings.TrimSpace(Plain(l.Spans)) == "" }

// wrap breaks a line into pieces that each fit, after a space if there is one in a piece's second half.
func (d Dialect) wrap(l Line, limit int) (pieces []Line) {
	l.Spans = slices.Clone(l.Spans) // for drop to write in
	for text := []rune(Plain(l.Spans)); len(text) > limit || d.Size([]Line{l}) > limit; {
		n := max(1, sort.Search(min(len(text), limit), func(n int) bool {
			return d.Size([]Line{l.head(len(string(text[:n+1])))}) > limit
		}))
		for end := n; end > n/2; end-- {
			if unicode.IsSpace(text[end-1]) {
				n = end
				break
			}
		}
		size := len(string(text[:n]))
		pieces, text = append(pieces, l.head(size)), text[n:]
		l.drop(size)
	}
	return append(pieces, l)
}

// head returns a copy of a line's first n bytes.
func (l Line) head(n int) Line {
	spans := l.Spans
	for l.Spans = nil; len(spans) > 0 && n > 0; spans = spans[1:] {
		s := spans[0]
		if n < len(s.Text) {
			s = s.piece(s.Text[:n])
		}
		l.Spans, n = append(l.Spans, s), n-len(s.Text)
	}
	return l
}

// drop takes a line's first n bytes away.
func (l *Line) drop(n int) {
	for len(l.Spans) > 0 && n >= len(l.Spans[0].Text) {
		l.Spans, n = l.Spans[1:], n-len(l.Spans[0].Text)
	}
	if len(l.Spans) > 0 && n > 0 {
		l.Spans[0] = l.Spans[0].piece(l.Spans[0].Text[n:])
	}
}

// piece is part of a span. Half an address is no link, since it would lead somewhere else.
func (s Span) piece(text string) Span {
	s.Text, s.Code, s.Link = text, s.Code || s.Link, false
	return s
}
