package matrix

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strings"

	"superagent/internal/service/richtext"
)

// A message has its words twice: as HTML, and as plain text for notifications and simple clients.

var language = regexp.MustCompile(`^[\w+#-]+$`)

func tag(name, inside string) string { return "<" + name + ">" + inside + "</" + name + ">" }

func asHTML(blocks []richtext.Block) string {
	var out strings.Builder
	for _, b := range blocks {
		out.WriteString(blockHTML(b))
	}
	return out.String()
}

func blockHTML(b richtext.Block) string {
	switch b.Kind {
	case richtext.Heading:
		return tag(fmt.Sprint("h", min(b.Level+2, 6)), spansHTML(b.Spans)) // the largest would dwarf a chat
	case richtext.Code:
		class := ""
		if language.MatchString(b.Language) {
			class = ` class="language-` + b.Language + `"`
		}
		return "<pre><code" + class + ">" + html.EscapeString(richtext.Plain(b.Spans)) + "</code></pre>"
	case richtext.Table: // not every client shows a table
		return blockHTML(richtext.Verbatim(richtext.Plain(b.Grid())))
	case richtext.Quote:
		return tag("blockquote", asHTML(b.Blocks))
	case richtext.Rule:
		return "<hr>"
	case richtext.List:
		var items strings.Builder
		for _, item := range b.Items {
			if len(item) > 0 && item[0].Kind == richtext.Paragraph { // as a paragraph it would be set apart
				items.WriteString(tag("li", spansHTML(item[0].Spans)+asHTML(item[1:])))
			} else {
				items.WriteString(tag("li", asHTML(item)))
			}
		}
		if b.Numbered {
			return fmt.Sprintf(`<ol start="%d">%s</ol>`, b.Start, &items)
		}
		return tag("ul", items.String())
	}
	return tag("p", spansHTML(b.Spans))
}

func spansHTML(spans []richtext.Span) string {
	var out strings.Builder
	for _, s := range spans {
		text := strings.ReplaceAll(html.EscapeString(s.Text), "\n", "<br>")
		if s.Link {
			text = `<a href="` + html.EscapeString(s.URL()) + `">` + text + "</a>"
		}
		wrap := func(styled bool, name string) {
			if styled {
				text = tag(name, text)
			}
		}
		wrap(s.Code, "code")
		wrap(s.Struck, "del")
		wrap(s.Italic, "em")
		wrap(s.Bold, "strong")
		out.WriteString(text)
	}
	return out.String()
}

func asText(blocks []richtext.Block) string {
	var lines []string
	for _, b := range blocks {
		if b.Apart {
			lines = append(lines, "")
		}
		switch b.Kind {
		case richtext.Table:
			lines = append(lines, richtext.Plain(b.Grid()))
		case richtext.Quote:
			lines = append(lines, indent("> ", "> ", asText(b.Blocks)))
		case richtext.Rule:
			lines = append(lines, "---")
		case richtext.List:
			for n, item := range b.Items {
				lines = append(lines, indent(b.Marker(n), "  ", asText(item)))
			}
		default:
			lines = append(lines, richtext.Plain(b.Spans))
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), " ")
}

func indent(first, rest, text string) string {
	return first + strings.ReplaceAll(text, "\n", "\n"+rest)
}
