package feishu

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"regexp"
	"strings"

	"superagent/internal/testing/contract"
)

// shown is a message as a client draws it.
type shown struct {
	contract.Message
	// buttons holds each one's value, by its label.
	buttons map[string]object
}

// element is a post's node, or a card's component.
type element struct {
	Tag, Content, Href string
	Text               json.RawMessage
	Elements, Columns  []element
	Behaviors          []struct {
		Type  string
		Value object
	}
}

var ping = regexp.MustCompile(`(?i)<at\b`)

// show fails for content that Feishu refuses.
func (s *standIn) show(m *stored) (shown, error) {
	out := shown{buttons: map[string]object{}}
	out.Message = contract.Message{Place: m.chat, Parent: m.root, Ref: m.id, Author: m.author, Seen: m.seen}
	var c struct {
		Text, Schema string
		Content      [][]element
		English      struct{ Content [][]element } `json:"en_us"`
		Config       struct {
			Shared bool `json:"update_multi"`
		}
		Body  struct{ Elements []element }
		File  string `json:"file_key"`
		Image string `json:"image_key"`
	}
	err := json.Unmarshal([]byte(m.content), &c)
	switch content, kept := s.files[c.File+c.Image]; {
	case m.kind == "text":
		out.Text, out.Pings = c.Text, ping.MatchString(c.Text)
	case kept && strings.HasPrefix(c.File+c.Image, m.kind):
		out.Files = []contract.File{{Content: content}}
	case m.kind == "post" && (len(c.English.Content) > 0 || m.id != ""):
		for _, l := range append(c.Content, c.English.Content...) {
			err = errors.Join(err, out.drawLine(l))
		}
	case m.kind == "interactive" && c.Schema == "2.0" && c.Config.Shared:
		err = errors.Join(err, out.drawCard(c.Body.Elements))
	default:
		err = fmt.Errorf("that is no %s", m.kind)
	}
	return out, err
}

func (out *shown) drawLine(l []element) error {
	for _, n := range l {
		var text string
		_ = json.Unmarshal(n.Text, &text)
		switch {
		case (n.Tag == "hr" || n.Tag == "code_block") && len(l) > 1, n.Tag != "hr" && text == "",
			n.Tag == "a" && !strings.HasPrefix(n.Href, "http"):
			return fmt.Errorf("a bad %s", n.Tag)
		case n.Tag == "at", n.Tag != "code_block" && ping.MatchString(text):
			out.Pings = true
		}
		out.Text += text
	}
	out.Text += "\n"
	return nil
}

func (out *shown) drawCard(elements []element) (err error) {
	for _, e := range elements {
		var text struct{ Tag, Content string }
		_ = json.Unmarshal(e.Text, &text)
		switch {
		case e.Tag == "markdown":
			out.Text, out.Pings = out.Text+html.UnescapeString(e.Content)+"\n", out.Pings || ping.MatchString(e.Content)
		case e.Tag == "div" && text.Tag == "plain_text":
			out.Text += text.Content + "\n"
		case e.Tag == "button" && text.Tag == "plain_text" && len(e.Behaviors) == 1 && e.Behaviors[0].Type == "callback":
			out.buttons[text.Content] = e.Behaviors[0].Value
			out.Text += fmt.Sprintln(text.Content, e.Behaviors[0].Value)
		case e.Tag == "column_set", e.Tag == "column", e.Tag == "hr":
			err = errors.Join(err, out.drawCard(append(e.Columns, e.Elements...)))
		default:
			return fmt.Errorf("cards of schema V2 do not support this %s", e.Tag)
		}
	}
	return err
}
