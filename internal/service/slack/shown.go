package slack

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
)

// shown is markup for all that a client shows of a message, except its files.
func (r rawMessage) shown() string {
	sections := []string{r.body()}
	for _, a := range r.Attachments {
		sections = append(sections, a.markup())
	}
	return join("\n\n", sections...)
}

// body is what the author wrote, without what they quote.
func (r rawMessage) body() string {
	if r.BotID != "" || r.Text == "" {
		return withSummary(r.Text, r.Blocks.markup("\n"))
	}
	// For what a person typed, Slack makes the text from the rich text, and adds the names of groups.
	others := slices.DeleteFunc(slices.Clone(r.Blocks), func(p part) bool { return p.Type == "rich_text" })
	return join("\n\n", r.Text, others.markup("\n"))
}

// withSummary puts before some blocks the text that stands for them in a notification, unless they say it too.
func withSummary(summary, blocks string) string {
	letters := func(markup string) string {
		return strings.Join(strings.FieldsFunc(plain(markup, nil), func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r)
		}), "")
	}
	if blocks != "" && strings.Contains(letters(blocks), letters(summary)) {
		return blocks
	}
	return join("\n", summary, blocks)
}

// attachment is a pasted table, a quoted message, a bot's card or a link's preview.
type attachment struct {
	Pretext   string `json:"pretext"`
	Author    string `json:"author_name"`
	Title     string `json:"title"`
	TitleLink string `json:"title_link"`
	Text      string `json:"text"`
	Fields    parts  `json:"fields"`
	Blocks    parts  `json:"blocks"`
	Actions   parts  `json:"actions"`
	ImageURL  string `json:"image_url"`
	Footer    string `json:"footer"`
	Fallback  string `json:"fallback"`

	FromURL         string `json:"from_url"`
	IsShare         bool   `json:"is_share"`
	IsMessageUnfurl bool   `json:"is_msg_unfurl"`
	IsAppUnfurl     bool   `json:"is_app_unfurl"`
	// These are a quoted message's own.
	Files       []File       `json:"files"`
	Attachments []attachment `json:"attachments"`
	Originals   []struct {
		Message struct {
			Blocks parts `json:"blocks"`
		} `json:"message"`
	} `json:"message_blocks"`
}

// attachments are as a bot wrote them, which Slack does not hold to any shape.
type attachments []attachment

// UnmarshalJSON reads past whatever has a shape that it does not expect.
func (list *attachments) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, (*[]attachment)(list))
	return nil
}

func (a attachment) quotesMessage() bool { return a.IsShare || a.IsMessageUnfurl }

func (a attachment) markup() string {
	if a.FromURL != "" && !a.quotesMessage() && !a.IsAppUnfurl {
		return "" // a web page's preview would put its owner's words in a colleague's message
	}
	blocks := a.Blocks
	for _, original := range a.Originals {
		blocks = slices.Concat(blocks, original.Message.Blocks)
	}
	lines := []string{a.Author, labelled(a.Title, a.TitleLink), withSummary(a.Text, blocks.markup("\n"))}
	if a.quotesMessage() && a.Author != "" {
		lines[0] += " wrote:"
	}
	for _, field := range a.Fields {
		lines = append(lines, join(": ", field.Title.markup(""), field.Value.markup("")))
	}
	for _, inner := range a.Attachments {
		lines = append(lines, inner.markup())
	}
	if a.ImageURL != "" {
		lines = append(lines, part{Type: "image", ImageURL: a.ImageURL}.markup())
	}
	card := cmp.Or(join("\n", append(lines, a.Actions.markup(" "), a.Footer)...), a.Fallback)
	pasted := len(blocks) > 0 && blocks[len(blocks)-1].Type == "table" &&
		card == blocks.markup("\n") && !a.quotesMessage()
	if card != "" && !pasted {
		card = quote(card)
	}
	return join("\n", a.Pretext, card)
}

// files returns the message's own, and those of the messages that it quotes.
func (r rawMessage) files() []File {
	files := r.Files
	for _, a := range r.Attachments {
		if a.quotesMessage() {
			files = slices.Concat(files, a.Files)
		}
	}
	return files
}
