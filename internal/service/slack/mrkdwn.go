package slack

import (
	"slices"
	"strings"

	"github.com/slack-go/slack/slackutilsx"

	"superagent/internal/service/richtext"
)

// rule stands for a line across the page.
const rule = "──────────"

// mrkdwn writes a text in Slack's own markup, for notifications and wherever blocks
// cannot go. It is escaped, so it pings nobody.
func mrkdwn(blocks []richtext.Block) string { return slackutilsx.EscapeMessage(markUp(blocks)) }

func markUp(blocks []richtext.Block) string {
	var lines []string
	for _, b := range blocks {
		if b.Apart {
			lines = append(lines, "")
		}
		switch b.Kind {
		case richtext.Paragraph, richtext.Heading:
			lines = append(lines, styled(b.Spans, "*_~`"))
		case richtext.Code:
			lines = append(lines, fenced(richtext.Plain(b.Spans)))
		case richtext.Table:
			lines = append(lines, fenced(richtext.Plain(b.Grid())))
		case richtext.Quote:
			lines = append(lines, quoted(markUp(b.Blocks)))
		case richtext.Rule:
			lines = append(lines, rule)
		case richtext.List:
			for n, item := range b.Items {
				lines = append(lines, b.Marker(n)+strings.ReplaceAll(markUp(item), "\n", "\n    "))
			}
		}
	}
	return strings.Join(lines, "\n")
}

func fenced(text string) string { return "```\n" + text + "\n```" }

func quoted(text string) string { return "> " + strings.ReplaceAll(text, "\n", "\n> ") }

// styled puts the first of marks around each run of spans in that style, and the others inside it.
func styled(spans []richtext.Span, marks string) string {
	if marks == "" {
		return richtext.Plain(spans)
	}
	var out strings.Builder
	for mark := marks[:1]; len(spans) > 0; {
		marked := takes(spans[0], mark)
		n := slices.IndexFunc(spans, func(s richtext.Span) bool { return takes(s, mark) != marked })
		if n < 0 {
			n = len(spans)
		}
		text := styled(spans[:n], marks[1:])
		spans = spans[n:]
		if marked {
			text = between(mark, text)
		}
		out.WriteString(text)
	}
	return out.String()
}

// takes reports whether a span goes inside a mark. A link does not, since Slack would read the mark as part of it.
func takes(s richtext.Span, mark string) bool {
	return !s.Link && ((mark == "*" && s.Bold) || (mark == "_" && s.Italic) ||
		(mark == "~" && s.Struck) || (mark == "`" && s.Code))
}

// between marks each line by itself, with its spaces outside, as Slack requires.
// The brackets around a link stay outside too.
func between(mark, text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if words := strings.Trim(strings.TrimSuffix(line, " ("), " \t"); words != "" && (words != ")" || mark == "`") {
			lines[i] = strings.Replace(line, words, mark+words+mark, 1)
		}
	}
	return strings.Join(lines, "\n")
}
