package slackapp

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/slack-go/slack/slackutilsx"
)

var (
	mention   = regexp.MustCompile(`<@([A-Z0-9_]+)(?:\|[^>]*)?>`)
	reference = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>`)
	unescape  = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

func mentions(text string) (users []string) {
	for _, match := range mention.FindAllStringSubmatch(text, -1) {
		users = append(users, match[1])
	}
	return users
}

// plain turns Slack's markup into what the author typed.
func plain(text string) string {
	return unescape.Replace(reference.ReplaceAllStringFunc(text, func(markup string) string {
		parts := reference.FindStringSubmatch(markup)
		target, label := parts[1], parts[2]
		switch {
		case target[0] == '@':
			return target
		case target[0] == '#':
			return "#" + cmp.Or(label, target[1:])
		case target[0] == '!':
			return cmp.Or(label, "@"+target[1:])
		case label == "":
			return target
		case strings.HasSuffix(target, ":"+label) || strings.HasSuffix(target, "://"+label):
			return label // Slack made a link of something like setup.py
		}
		return label + " (" + target + ")"
	}))
}

// attachment is a pasted table, a forwarded message or a bot's card.
type attachment struct {
	Title   string          `json:"title"`
	Text    string          `json:"text"`
	FromURL string          `json:"from_url"`
	IsShare bool            `json:"is_share"`
	Blocks  json.RawMessage `json:"blocks"`
}

func (r rawMessage) plainText() string {
	parts := append([]string{plain(r.Text)}, tables(r.Blocks)...)
	for _, a := range r.Attachments {
		parts = append(parts, tables(a.Blocks)...)
		// A link's preview is the words of whoever owns the page, so it is left out.
		if quoted := strings.TrimSpace(a.Title + "\n" + a.Text); quoted != "" && (a.FromURL == "" || a.IsShare) {
			parts = append(parts, "> "+strings.ReplaceAll(plain(quoted), "\n", "\n> "))
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// cell is a table's cell, or a piece of rich text inside one.
type cell struct {
	Text     string      `json:"text"`
	Value    json.Number `json:"value"`
	URL      string      `json:"url"`
	UserID   string      `json:"user_id"`
	Name     string      `json:"name"`
	Elements []cell      `json:"elements"`
}

func (c cell) String() string {
	text := cmp.Or(c.Text, c.Value.String(), c.URL, c.UserID, c.Name)
	for _, inner := range c.Elements {
		text += inner.String()
	}
	return text
}

var inCell = strings.NewReplacer("|", `\|`, "\n", " ")

// tables writes out each table among some blocks, a row to a line.
func tables(blocks json.RawMessage) (written []string) {
	var list []struct {
		Rows [][]cell `json:"rows"`
	}
	_ = json.Unmarshal(blocks, &list) // it reads past whatever has another shape
	for _, block := range list {
		var out strings.Builder
		for _, row := range block.Rows {
			for _, c := range row {
				out.WriteString("| " + inCell.Replace(c.String()) + " ")
			}
			out.WriteString("|\n")
		}
		if out.Len() > 0 {
			written = append(written, strings.TrimSpace(out.String()))
		}
	}
	return written
}

var (
	code    = regexp.MustCompile("(?s)```.*?```|`[^`\n]+`")
	fence   = regexp.MustCompile("^```[a-z0-9+-]+\n")
	bold    = regexp.MustCompile(`\*\*(\S[^*\n]*)\*\*`)
	heading = regexp.MustCompile(`(?m)^#{1,6} +(.+)$`)
	link    = regexp.MustCompile(`\[([^\]\n]+)\]\((https?://[^)\s]+)\)`)
)

// mrkdwn turns Markdown into Slack's dialect. It is escaped, so it pings nobody
// and hides no link's address.
func mrkdwn(markdown string) string {
	prose := func(text string) string {
		return link.ReplaceAllString(heading.ReplaceAllString(bold.ReplaceAllString(text, "*$1*"), "*$1*"), "$1 ($2)")
	}
	var out strings.Builder
	end := 0
	for _, span := range code.FindAllStringIndex(markdown, -1) {
		out.WriteString(prose(markdown[end:span[0]]) + fence.ReplaceAllString(markdown[span[0]:span[1]], "```\n"))
		end = span[1]
	}
	return slackutilsx.EscapeMessage(out.String() + prose(markdown[end:]))
}
