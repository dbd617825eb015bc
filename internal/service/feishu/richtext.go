package feishu

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"superagent/internal/service/richtext"
)

// Words go as nodes, and never as Feishu's own Markdown, so that nothing in them is markup.

var (
	// atTag would ping in a plain message. The docs give it no meaning in a node, but that is not relied on.
	atTag     = regexp.MustCompile(`(?i)<(\s*at\b)`)
	languages = strings.Fields(
		"bash c cpp go html java javascript json kotlin php python ruby rust shell sql swift typescript xml yaml")
)

func textNode(text string) node { return node{Tag: "text", Text: text} }

// layOut writes blocks as lines. A node has no list, quote, heading or table, so those are drawn.
func layOut(blocks []richtext.Block) (lines []line) {
	for _, b := range blocks {
		if b.Apart {
			lines = append(lines, line{textNode(" ")})
		}
		switch b.Kind {
		case richtext.Code:
			lines = append(lines, code(richtext.Plain(b.Spans), b.Language)...)
		case richtext.Table:
			lines = append(lines, code(richtext.Plain(b.Grid()), "")...)
		case richtext.Rule:
			lines = append(lines, line{{Tag: "hr"}})
		case richtext.Quote:
			lines = append(lines, indent(layOut(b.Blocks), "▎", "▎")...)
		case richtext.List:
			for n, item := range b.Items {
				lines = append(lines, indent(layOut(item), b.Marker(n), "    ")...)
			}
		default:
			lines = append(lines, paragraph(b.Spans)...)
		}
	}
	return lines
}

func code(text, language string) []line {
	if text == "" {
		return nil
	}
	if !slices.Contains(languages, strings.ToLower(language)) {
		language = ""
	}
	return []line{{{Tag: "code_block", Text: text, Language: strings.ToUpper(language)}}}
}

// indent leaves code and rules, which take a line to themselves.
func indent(lines []line, first, others string) []line {
	for i, l := range lines {
		if l[0].Tag != "code_block" && l[0].Tag != "hr" {
			lines[i], first = append(line{textNode(first)}, l...), others
		}
	}
	return lines
}

func paragraph(spans []richtext.Span) []line {
	lines := []line{nil}
	for _, s := range spans {
		for i, text := range strings.Split(s.Text, "\n") {
			if i > 0 {
				lines = append(lines, nil)
			}
			if s.Text = text; text != "" {
				lines[len(lines)-1] = append(lines[len(lines)-1], nodeOf(s))
			}
		}
	}
	return slices.DeleteFunc(lines, func(l line) bool { return l == nil })
}

func nodeOf(s richtext.Span) node {
	n := textNode(atTag.ReplaceAllString(s.Text, "<\u200b$1"))
	if s.Link && opens(s.URL()) {
		n.Tag, n.Href = "a", s.URL()
	} else if s.Code {
		n.Text = "`" + n.Text + "`"
	}
	for style, set := range map[string]bool{"bold": s.Bold, "italic": s.Italic, "lineThrough": s.Struck} {
		if set {
			n.Style = append(n.Style, style)
		}
	}
	slices.Sort(n.Style)
	return n
}

// opens reports whether an address is the web's, and sound. One that is not would fail the whole message.
func opens(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// fit returns the first lines, as far as they take up no more than room in a request.
func fit(lines []line, room int, size func(line) int) []line {
	for i, l := range lines {
		if room -= size(l); room < 0 {
			return lines[:i]
		}
	}
	return lines
}

// sizeOf is that of a part of a message's content, which is JSON inside JSON.
func sizeOf[T any](part T) int { return len(encode(encode(part))) }

func encode(v any) string {
	b, _ := json.Marshal(v) // it is only ever given maps, lists and text
	return string(b)
}
