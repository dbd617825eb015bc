package view

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"superagent/internal/store"
)

const (
	// grepSize is about how many characters of matches are shown, and grepLine how many of one line.
	grepSize    = 8000
	grepLine    = 400
	grepContext = 3
	// maxProgram bounds a compiled pattern, and so the time for which a search keeps other writers waiting.
	maxProgram = 500
)

// Grep shows the lines of an object's text that match a pattern, from offset on.
func Grep(tx *store.Tx, s Scope, id, pattern string, offset int) (Line, error) {
	expression, err := compile(pattern)
	if err != nil {
		return Line{}, err
	}
	o, err := s.open(tx, id)
	if err != nil {
		return Line{}, err
	}
	whole := o.show(0)
	if whole.Kind == "thread" || whole.Kind == "list" || whole.Status == "withheld" {
		return Line{}, fmt.Errorf("%s has no text of its own to look through; use search, or leave the pattern out", id)
	}
	all := findLines(o.text, expression, o.from(offset))
	head, tail := all.fit(offset == 0)
	l := Line{
		ID: id, Kind: "matches", Status: whole.Status, From: whole.From, Untrusted: whole.Untrusted,
		Text: all.show(slices.Concat(head, tail)),
		Note: fmt.Sprintf("%d of %d lines match.", len(all.matches), len(all.lines)),
	}
	if len(head) > 0 {
		l.Note += fmt.Sprintf(" To read on from one, recall(%s) with the offset above it and no pattern.", id)
	}
	if left := len(all.matches) - len(head) - len(tail); left > 0 {
		next := all.lines[all.matches[len(head)]].offset
		l.More = fmt.Sprintf("%d more matching lines: recall(%s, offset=%d) with the same pattern", left, id, next)
	}
	return l, nil
}

func compile(pattern string) (*regexp.Regexp, error) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("the pattern is not an RE2 regular expression: %w", err)
	}
	if program, err := syntax.Compile(parsed.Simplify()); err != nil || len(program.Inst) > maxProgram {
		return nil, fmt.Errorf("the pattern is too large: it may have about %d characters, with repeats written out",
			maxProgram)
	}
	return regexp.Compile("(?i)" + pattern)
}

// found is a text's lines, and the indexes of those that match.
type found struct {
	lines   []foundLine
	matches []int
}

// foundLine is as much of a line as is shown, and the character at which that begins.
type foundLine struct {
	text    string
	offset  int
	matches bool
	// inside is set when the start of the line is left out.
	inside bool
}

func findLines(text string, pattern *regexp.Regexp, from int) (f found) {
	offset := 0
	for raw := range strings.Lines(text) {
		line := foundLine{text: strings.TrimRight(raw, "\r\n"), offset: offset}
		offset += utf8.RuneCountInString(raw)
		if at := pattern.FindStringIndex(line.text); at != nil && offset > from {
			line.matches, f.matches = true, append(f.matches, len(f.lines))
			if before := utf8.RuneCountInString(line.text[:at[0]]); before > grepLine/2 {
				skip := before - grepLine/4
				line.text, line.offset, line.inside = string([]rune(line.text)[skip:]), line.offset+skip, true
			}
		}
		line.text = Clip(line.text, grepLine)
		f.lines = append(f.lines, line)
	}
	return f
}

// around returns the indexes of the first line of a match's context, and of the one after its last.
func (f found) around(match int) (first, end int) {
	return max(0, match-grepContext), min(len(f.lines), match+grepContext+1)
}

// fit picks the matches that there is room for. With ends, most of the room goes to the last: a failure is told there.
func (f found) fit(ends bool) (head, tail []int) {
	room, counted := grepSize, map[int]bool{}
	take := func(match int) {
		for i, end := f.around(match); i < end; i++ {
			if !counted[i] {
				const numbering = 10
				counted[i], room = true, room-utf8.RuneCountInString(f.lines[i].text)-numbering
			}
		}
	}
	kept := 0
	if ends {
		kept = grepSize * 3 / 4
	}
	first, last := 0, len(f.matches)
	for ; first < last && room > kept; first++ {
		take(f.matches[first])
	}
	for ; first < last && room > 0; last-- {
		take(f.matches[last-1])
	}
	return f.matches[:first], f.matches[last:]
}

// show numbers lines as grep does, and heads each run of them with its offset.
func (f found) show(matches []int) string {
	var out strings.Builder
	next := -1
	for _, match := range matches {
		first, end := f.around(match)
		for i := max(first, next); i < end; i++ {
			line, mark := f.lines[i], "-"
			if i != next || line.inside {
				fmt.Fprintf(&out, "[offset=%d]\n", line.offset)
			}
			if line.matches {
				mark = ":"
			}
			if line.inside {
				mark += "…"
			}
			fmt.Fprintf(&out, "%d%s%s\n", i+1, mark, line.text)
			next = i + 1
		}
	}
	return out.String()
}
