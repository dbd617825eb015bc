package telegram

import (
	"regexp"
	"strings"

	"github.com/go-telegram/bot/models"

	"superagent/internal/service/richtext"
)

// Telegram drops the entities past the hundredth, and what they kept from pinging would then ping.
const maxText, maxEntities = 4096, 90

var dialect = richtext.Dialect{Limit: maxText, Size: func(lines []richtext.Line) int {
	f := format(lines)
	return max(f.length, len(f.entities)*(maxText/maxEntities))
}}

// formatted is a text with its styles beside it, so that nothing needs escaping.
type formatted struct {
	text     strings.Builder
	length   int
	entities []models.MessageEntity
}

func format(lines []richtext.Line) *formatted {
	f, start := &formatted{}, 0
	for i, l := range lines {
		if i > 0 {
			f.write("\n")
		}
		if i == 0 || !alike(lines[i-1], l) {
			start = f.length
		}
		for _, s := range l.Spans {
			if l.Fixed {
				f.write(s.Text)
			} else {
				f.span(s)
			}
		}
		switch {
		case i+1 < len(lines) && alike(l, lines[i+1]):
		case l.Fixed:
			name := language.FindString(l.Language)
			f.mark(start, models.MessageEntity{Type: models.MessageEntityTypePre, Language: name})
		case l.Quoted:
			f.mark(start, models.MessageEntity{Type: models.MessageEntityTypeBlockquote})
		}
	}
	return f
}

func alike(a, b richtext.Line) bool { return a.Fixed == b.Fixed && a.Quoted == b.Quoted }

var (
	language = regexp.MustCompile(`^[\w+-]{1,20}$`)
	// username finds what Telegram could make a mention of. The name may be in the next span,
	// or behind a character that Telegram drops.
	username = regexp.MustCompile(`\B@\w*`)
)

// span writes a username as code, the one place where it pings nobody. Telegram finds links by itself.
func (f *formatted) span(s richtext.Span) {
	if s.Code || (s.Link && username.MatchString(s.Text)) {
		f.styled(s.Text, richtext.Style{Code: true})
		return
	}
	done := 0
	for _, at := range username.FindAllStringIndex(s.Text, -1) {
		f.styled(s.Text[done:at[0]], s.Style)
		f.styled(s.Text[at[0]:at[1]], richtext.Style{Code: true})
		done = at[1]
	}
	f.styled(s.Text[done:], s.Style)
}

func (f *formatted) styled(text string, style richtext.Style) {
	start := f.length
	f.write(text)
	mark := func(on bool, kind models.MessageEntityType) {
		if on {
			f.mark(start, models.MessageEntity{Type: kind})
		}
	}
	mark(style.Bold, models.MessageEntityTypeBold)
	mark(style.Italic, models.MessageEntityTypeItalic)
	mark(style.Struck, models.MessageEntityTypeStrikethrough)
	mark(style.Code, models.MessageEntityTypeCode)
}

func (f *formatted) write(text string) {
	f.text.WriteString(text)
	f.length += richtext.Length(text)
}

// mark gives a style to all that was written since start.
func (f *formatted) mark(start int, e models.MessageEntity) {
	e.Offset, e.Length = start, f.length-start
	if e.Length > 0 {
		f.entities = append(f.entities, e)
	}
}
