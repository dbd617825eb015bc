package feishu

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"superagent/internal/machine"
	"superagent/internal/service"
	"superagent/internal/service/richtext"
)

const (
	// cardRoom is for a card's words, and again for its verbatim part. Feishu takes 30 KB in all.
	cardRoom = 10_000
	// maxLink keeps a link inside that room, though it is written twice and escaped.
	maxLink = 500
)

// card returns m as a card, and as files what is too long for one.
func card(m service.Message) (content string, apart []service.Attachment) {
	lines := layOut(richtext.Parse(m.Text))
	shown := fit(lines, cardRoom, func(l line) int { return sizeOf(markdown(l)) })
	if len(shown) < len(lines) {
		shown, apart = append(shown, line{textNode(tooLong)}), []service.Attachment{{Name: wholeText, Text: m.Text}}
	}
	elements := []object{{"tag": "markdown", "content": markdown(shown...)}}
	switch verbatim := m.Card.Visible(); {
	case verbatim == "":
	case sizeOf(verbatim) > cardRoom:
		apart = append(apart, service.Attachment{Name: "whole.txt", Text: verbatim})
		elements = append(elements, object{
			"tag": "div", "text": plain("It is too long to show here, so it comes separately. Read all of it."),
		})
	case len(verbatim) < maxLink && opens(verbatim) && plainAddress.MatchString(verbatim):
		// A sign-in link. Only the button on its page uses it up, so a preview could not.
		link := line{{Tag: "a", Text: verbatim, Href: verbatim}}
		elements = append(elements, object{"tag": "markdown", "content": markdown(link)})
	default:
		elements = append(elements, object{"tag": "hr"}, object{"tag": "div", "text": plain(verbatim)})
	}
	if buttons := buttonsOf(m.Card); len(buttons) > 0 {
		elements = append(elements, object{"tag": "column_set", "flex_mode": "flow", "columns": buttons})
	}
	return encode(object{
		"schema": "2.0", "config": object{"update_multi": true, "enable_forward": false},
		"body": object{"elements": elements},
	}), apart
}

func plain(text string) object { return object{"tag": "plain_text", "content": text} }

func buttonsOf(c service.Card) (columns []object) {
	for _, b := range c.Buttons() {
		button := object{
			"tag": "button", "type": "default", "text": plain(b.Label),
			"behaviors": []object{{"type": "callback", "value": object{"answer": b.String()}}},
		}
		if b.Scope == machine.Once {
			button["type"] = "primary"
		}
		columns = append(columns, object{"tag": "column", "width": "auto", "elements": []object{button}})
	}
	return columns
}

var (
	markup = regexp.MustCompile("[&<>*_~`\\[\\]()#!\\\\:+=|$-]")
	// plainAddress has nothing that would end a link in Markdown, or be read there as another character.
	plainAddress = regexp.MustCompile(`^[\w:/?#@&=%.,+~-]+$`)
	// Marks are sure to be read only around text that starts and ends with a letter or a digit.
	wordLike = regexp.MustCompile(`^[\pL\pN](.*[\pL\pN])?$`)
	leading  = regexp.MustCompile(`(?m)^[ \t]+`)
)

// markdown writes lines in a card's dialect, in which an entity is the only escape. Code loses its font.
func markdown(lines ...line) string {
	var out []string
	for _, l := range lines {
		var text strings.Builder
		for _, n := range l {
			words := markup.ReplaceAllStringFunc(n.Text, func(c string) string { return fmt.Sprintf("&#%d;", c[0]) })
			switch {
			case n.Tag == "hr":
				words = "<hr>"
			case n.Tag == "a" && plainAddress.MatchString(n.Href):
				words = "[" + words + "](" + n.Href + ")"
			case slices.Contains(n.Style, "bold") && wordLike.MatchString(words):
				words = "**" + words + "**"
			}
			text.WriteString(words)
		}
		out = append(out, text.String())
	}
	// Four spaces would begin code, in which entities show.
	return leading.ReplaceAllStringFunc(strings.Join(out, "\n"), func(spaces string) string {
		return strings.Repeat("\u00a0", len(spaces))
	})
}
