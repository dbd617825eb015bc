package slack

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack/slackutilsx"
)

// part is a block, or anything inside one. Slack keeps adding kinds, but gives
// their words the same few names, so a kind that is not known here is still read.
type part struct {
	// literal is set if the part is only a string or a number.
	literal string

	Type      string    `json:"type"`
	ID        string    `json:"block_id"`
	Text      parts     `json:"text"`
	Value     parts     `json:"value"`
	Elements  parts     `json:"elements"`
	Rows      [][]parts `json:"rows"`
	URL       string    `json:"url"`
	User      string    `json:"user_id"`
	Channel   string    `json:"channel_id"`
	Group     string    `json:"usergroup_id"`
	Range     string    `json:"range"`
	Name      string    `json:"name"`
	Fallback  string    `json:"fallback"`
	Timestamp int64     `json:"timestamp"`
	AltText   string    `json:"alt_text"`
	ImageURL  string    `json:"image_url"`
	TitleURL  string    `json:"title_url"`
	Indent    int       `json:"indent"`
	Offset    int       `json:"offset"`
	// Style is a word for a list, and flags for text.
	Style parts `json:"style"`
	Code  bool  `json:"code"`
	// Strike is the one style that changes what is said.
	Strike bool `json:"strike"`

	Title       parts `json:"title"`
	Subtitle    parts `json:"subtitle"`
	Label       parts `json:"label"`
	Status      parts `json:"status"`
	Body        parts `json:"body"`
	Description parts `json:"description"`
	Details     parts `json:"details"`
	Output      parts `json:"output"`
	Fields      parts `json:"fields"`
	Children    parts `json:"child_blocks"`
	Tasks       parts `json:"tasks"`
	Element     parts `json:"element"`
	Accessory   parts `json:"accessory"`
	Placeholder parts `json:"placeholder"`
	Options     parts `json:"options"`
	Actions     parts `json:"actions"`
}

// parts is any JSON value, since one name holds a string in one kind and an object or a list in another.
type parts []part

// UnmarshalJSON reads past whatever has a shape that it does not expect.
func (list *parts) UnmarshalJSON(data []byte) error {
	var one part
	switch data[0] {
	case 'n':
		return nil
	case '[':
		var items []parts
		err := json.Unmarshal(data, &items)
		*list = slices.Concat(items...)
		return err
	case '{':
		_ = json.Unmarshal(data, &one)
	case '"':
		_ = json.Unmarshal(data, &one.literal)
	default:
		one.literal = string(data)
	}
	*list = parts{one}
	return nil
}

// markup writes parts as Slack writes a message's text, with sep between them.
func (list parts) markup(sep string) string {
	texts := make([]string, len(list))
	for i, p := range list {
		texts[i] = p.markup()
	}
	return join(sep, texts...)
}

func join(sep string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), sep)
}

var (
	escape = slackutilsx.EscapeMessage
	// Slack has escaped some plain_text already, so its ampersands are left alone.
	escapeBrackets = strings.NewReplacer("<", "&lt;", ">", "&gt;")
	inCell         = strings.NewReplacer("|", `\|`, "\n", " ")
)

func (p part) markup() string {
	if p.ID == verbatimBlock {
		return "" // quoted from one of the app's cards
	}
	text := p.Text.markup("")
	switch p.Type {
	case "":
		return p.literal + text + p.Elements.markup("")
	case "mrkdwn":
		return text
	case "plain_text":
		return escapeBrackets.Replace(text)
	case "text", "raw_text", "raw_number", "markdown":
		return p.inStyle(escape(cmp.Or(text, p.Value.markup(""))))
	case "user":
		return "<@" + p.User + ">"
	case "channel":
		return "<#" + p.Channel + ">"
	case "usergroup":
		return "@" + p.Group
	case "broadcast":
		return "@" + p.Range
	case "emoji":
		return ":" + p.Name + ":"
	case "date":
		return cmp.Or(escape(p.Fallback), time.Unix(p.Timestamp, 0).UTC().Format(time.RFC3339))
	case "link":
		return labelled(escape(text), p.URL)
	case "button":
		return "[button: " + labelled(text, p.URL) + "]"
	case "image":
		return "[image: " + labelled(cmp.Or(p.Title.markup(" "), escape(p.AltText)), p.ImageURL) + "]"
	case "context", "actions":
		return p.Elements.markup(" ")
	case "rich_text_section":
		return strings.TrimSuffix(p.Elements.markup(""), "\n")
	case "rich_text_quote":
		return quote(p.Elements.markup(""))
	case "rich_text_preformatted":
		return fenced(p.Elements.markup(""))
	case "rich_text_list":
		return p.list()
	}
	inside := slices.Concat(p.Subtitle, p.Label, p.Status, p.Body, p.Description, p.Details, p.Output, p.Fields,
		p.Elements, p.Children, p.Tasks, p.Element, p.Accessory, p.Placeholder, p.Options, p.Actions)
	return join("\n", labelled(p.Title.markup(" "), p.TitleURL), labelled(text, p.URL), inside.markup("\n"), p.table())
}

func (p part) inStyle(text string) string {
	for _, style := range p.Style {
		if style.Code {
			text = between("`", text)
		}
		if style.Strike {
			text = between("~", text)
		}
	}
	return text
}

// labelled is markup for words and where they lead, either of which may be missing.
func labelled(words, url string) string {
	url = escape(url)
	if words == "" || url == "" || words == url {
		return cmp.Or(words, url)
	}
	return words + " (" + url + ")"
}

func quote(markup string) string { return "&gt; " + strings.ReplaceAll(markup, "\n", "\n&gt; ") }

func (p part) list() string {
	lines := make([]string, len(p.Elements))
	for n, item := range p.Elements {
		marker := "• "
		if p.Style.markup("") == "ordered" {
			marker = fmt.Sprint(p.Offset+n+1, ". ")
		}
		lines[n] = strings.Repeat("    ", min(max(p.Indent, 0), maxIndent)) + marker + item.markup()
	}
	return strings.Join(lines, "\n")
}

func (p part) table() string {
	lines := make([]string, len(p.Rows))
	for n, row := range p.Rows {
		for _, cell := range row {
			lines[n] += "| " + inCell.Replace(cell.markup("")) + " "
		}
		lines[n] += "|"
	}
	return strings.Join(lines, "\n")
}
