package slack

import (
	"regexp"
	"slices"

	"github.com/slack-go/slack"

	"superagent/internal/service/richtext"
)

// maxIndent is the deepest that Slack nests a list.
const maxIndent = 6

// richText writes a text as a block in which styles are data. So no character
// of it is taken for markup, and a style may begin inside a word.
func richText(blocks []richtext.Block) *slack.RichTextBlock {
	var page layout
	page.add(blocks, 0, 0)
	return slack.NewRichTextBlock("", page...)
}

// layout is flat: what is nested has an indent, and what is quoted has a border.
type layout []slack.RichTextElement

func (l *layout) add(blocks []richtext.Block, indent, border int) {
	for _, b := range blocks {
		switch b.Kind {
		case richtext.Paragraph, richtext.Heading:
			l.addWords(b.Spans, b.Apart, border)
		case richtext.Rule:
			l.addWords([]richtext.Span{{Text: rule}}, b.Apart, border)
		case richtext.Code:
			l.addFixed(b.Spans, border)
		case richtext.Table:
			l.addFixed(b.Grid(), border)
		case richtext.Quote:
			l.add(b.Blocks, indent, 1)
		case richtext.List:
			l.addList(b, indent, border)
		}
	}
}

func (l *layout) last() slack.RichTextElement {
	if len(*l) == 0 {
		return nil
	}
	return (*l)[len(*l)-1]
}

// addWords goes on with the last section if it can, as Slack's own editor does.
func (l *layout) addWords(spans []richtext.Span, apart bool, border int) {
	if len(spans) == 0 {
		return
	}
	words, gap := prose(spans), "\n"
	if apart {
		gap = "\n\n"
	}
	more := slices.Concat(elements([]richtext.Span{{Text: gap}}), words)
	section, inSection := l.last().(*slack.RichTextSection)
	quote, inQuote := l.last().(*slack.RichTextQuote)
	switch {
	case border == 0 && inSection:
		section.Elements = append(section.Elements, more...)
	case border == 0:
		*l = append(*l, slack.NewRichTextSection(words...))
	case inQuote:
		quote.Elements = append(quote.Elements, more...)
	default:
		*l = append(*l, &slack.RichTextQuote{Type: slack.RTEQuote, Elements: words})
	}
}

func (l *layout) addFixed(spans []richtext.Span, border int) {
	if len(spans) > 0 {
		*l = append(*l, &slack.RichTextPreformatted{
			Type: slack.RTEPreformatted, Elements: elements(spans), Border: border,
		})
	}
}

// addList starts a list again, with its count kept, after an item that holds more than words.
func (l *layout) addList(b richtext.Block, indent, border int) {
	var list *slack.RichTextList
	for n, item := range b.Items {
		if list == nil || l.last() != slack.RichTextElement(list) {
			list = &slack.RichTextList{
				Type: slack.RTEList, Style: slack.RTEListBullet, Indent: min(indent, maxIndent), Border: border,
			}
			if b.Numbered {
				list.Style, list.Offset = slack.RTEListOrdered, max(0, b.Start-1+n)
			}
			*l = append(*l, list)
		}
		words := []richtext.Span{{Text: " "}} // Slack refuses an empty item
		if len(item) > 0 && item[0].Kind == richtext.Paragraph && len(item[0].Spans) > 0 {
			words, item = item[0].Spans, item[1:]
		}
		list.Elements = append(list.Elements, slack.NewRichTextSection(prose(words)...))
		l.add(item, indent+1, border)
	}
}

func elements(spans []richtext.Span) (list []slack.RichTextSectionElement) {
	for _, s := range spans {
		var style *slack.RichTextSectionTextStyle
		if s.Style != (richtext.Style{}) {
			style = &slack.RichTextSectionTextStyle{Bold: s.Bold, Italic: s.Italic, Strike: s.Struck, Code: s.Code}
		}
		if s.Link {
			list = append(list, slack.NewRichTextSectionLinkElement(s.URL(), "", style))
		} else if s.Text != "" {
			list = append(list, slack.NewRichTextSectionTextElement(s.Text, style))
		}
	}
	return list
}

var emoji = regexp.MustCompile(`\B:([a-z][a-z0-9_-]*|[+-]1):\B`)

// prose is elements for text in which a name between colons is an emoji.
func prose(spans []richtext.Span) (list []slack.RichTextSectionElement) {
	for _, s := range spans {
		for !s.Code && !s.Link {
			at := emoji.FindStringSubmatchIndex(s.Text)
			if at == nil {
				break
			}
			list = append(list, elements([]richtext.Span{{Text: s.Text[:at[0]], Style: s.Style}})...)
			list = append(list, slack.NewRichTextSectionEmojiElement(s.Text[at[2]:at[3]], 0, nil))
			s.Text = s.Text[at[1]:]
		}
		list = append(list, elements([]richtext.Span{s})...)
	}
	return list
}
