package feishu

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"superagent/internal/work"
)

// node is a piece of a line of rich text, which Feishu calls a post.
type node struct {
	Tag      string   `json:"tag"`
	Text     string   `json:"text,omitempty"`
	Style    []string `json:"style,omitempty"`
	Href     string   `json:"href,omitempty"`
	Language string   `json:"language,omitempty"`
	// These only come in.
	User     string `json:"user_id,omitempty"`
	Image    string `json:"image_key,omitempty"`
	Emoji    string `json:"emoji_type,omitempty"`
	Elements line   `json:"elements,omitempty"`
}

type line []node

// content has the fields of every kind of message that is read.
type content struct {
	Text, Title string
	// Content is a post's, and Elements a card's.
	Content, Elements []line
	Image             string `json:"image_key"`
	File              string `json:"file_key"`
	FileName          string `json:"file_name"`
}

var mentioned = regexp.MustCompile(`@_(user_\d+|all)`)

// read returns a message as a client shows it, and its files.
func (m message) read(me self) (text string, files []file) {
	var c content
	_ = json.Unmarshal([]byte(m.Body.Content), &c) // what has another shape is left out
	switch {
	case m.Kind == "text":
		text = c.Text
	case m.Kind == "image":
		files = []file{{"image", c.Image, "picture"}}
	case m.Kind == "file":
		files = []file{{"file", c.File, c.FileName}}
	case m.Kind == "post", m.Kind == "interactive" && !me.is(m.Sender.ID): // ours hold sign-in links and join codes
		text = c.Title
		for _, l := range append(c.Content, c.Elements...) {
			text += "\n" + l.read(&files)
		}
		text = strings.TrimSpace(text)
	}
	if text == "" && len(files) == 0 {
		text = fmt.Sprintf("[a message of the kind %q, which cannot be read]", m.Kind)
	}
	return mentioned.ReplaceAllStringFunc(text, func(key string) string { return m.nameOf(key, me) }), files
}

func (l line) read(files *[]file) (text string) {
	for _, n := range l {
		switch n.Tag {
		case "at":
			text += n.User
		case "a":
			text += n.Text
			if n.Href != n.Text {
				text += " (" + n.Href + ")"
			}
		case "code_block":
			text += "```" + strings.ToLower(n.Language) + "\n" + strings.TrimSuffix(n.Text, "\n") + "\n```"
		case "img":
			*files = append(*files, file{"image", n.Image, "picture"})
		case "media":
			text += "[a video]"
		case "emotion":
			text += ":" + n.Emoji + ":"
		case "hr":
			text += "---"
		default:
			text += n.Text + n.Elements.read(files)
		}
	}
	return text
}

func (m message) nameOf(key string, me self) string {
	switch i := slices.IndexFunc(m.Mentions, func(who mention) bool { return who.Key == key }); {
	case key == "@_all":
		return "@all"
	case i < 0:
		return key
	case me.is(m.Mentions[i].ID):
		return work.Name
	default:
		return "@" + m.Mentions[i].Name
	}
}
