package telegram

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/go-telegram/bot/models"

	"superagent/internal/store"
	"superagent/internal/work"
	"superagent/webhooks"
)

func messageIn(u models.Update) *models.Message { return cmp.Or(u.Message, u.EditedMessage) }

// refOf pads an id, so that the messages of one second sort in order.
func refOf(id int) string { return fmt.Sprintf("%010d", id) }

func idOf(ref string) int {
	id, _ := strconv.Atoi(ref) // no ref is zero
	return id
}

func key(m *models.Message) string { return fmt.Sprintf("%s/%d/%s", Source, m.Chat.ID, refOf(m.ID)) }

func timeOf(date int) store.Time { return store.Time(date) * 1000 }

// parentOf returns what a message answers. In a topic, all that answers nothing names the topic's start.
func parentOf(m *models.Message) *models.Message {
	if m.ReplyToMessage == nil || m.ReplyToMessage.ForumTopicCreated != nil {
		return nil
	}
	return m.ReplyToMessage
}

func isFrom(m *models.Message, self *models.User) bool {
	return m != nil && m.From != nil && m.From.ID == self.ID
}

// textOf returns a message's words with the addresses behind its links, and whether it mentions the bot.
func textOf(m *models.Message, self *models.User) (text string, mentions bool) {
	units, done, name := utf16.Encode([]rune(m.Text+m.Caption)), 0, "@"+strings.ToLower(self.Username)
	for _, e := range append(m.Entities, m.CaptionEntities...) {
		end := e.Offset + e.Length
		if e.Offset < done || end < e.Offset || end > len(units) {
			continue
		}
		words := string(utf16.Decode(units[e.Offset:end]))
		switch lower := strings.ToLower(words); {
		case e.Type == models.MessageEntityTypeMention && lower == name, e.User != nil && e.User.ID == self.ID:
			words, mentions = work.Name, true
		case e.Type == models.MessageEntityTypeBotCommand && strings.HasSuffix(lower, name):
			words, mentions = work.Name+" "+words[:len(words)-len(name)], true
		case e.Type == models.MessageEntityTypeTextLink:
			words += " (" + e.URL + ")"
		default:
			continue
		}
		text, done = text+string(utf16.Decode(units[done:e.Offset]))+words, end
	}
	text += string(utf16.Decode(units[done:]))
	if m.ForwardOrigin != nil { // the words are someone else's
		return "[forwarded]\n> " + strings.ReplaceAll(text, "\n", "\n> "), false
	}
	return text, mentions
}

// fileOf returns the one file that a message may have, with its id, which is empty if it has none.
func fileOf(m *models.Message) (id string, f webhooks.File) {
	switch {
	case m.Document != nil:
		d := m.Document
		return d.FileID, webhooks.File{Name: d.FileName, MimeType: d.MimeType, Size: int(d.FileSize)}
	case len(m.Photo) > 0:
		largest := m.Photo[len(m.Photo)-1]
		return largest.FileID, webhooks.File{Name: "photo.jpg", MimeType: "image/jpeg", Size: largest.FileSize}
	case m.Voice != nil:
		return m.Voice.FileID, webhooks.File{Name: "voice message", MimeType: m.Voice.MimeType}
	case m.Audio != nil:
		return m.Audio.FileID, webhooks.File{Name: m.Audio.FileName, MimeType: m.Audio.MimeType}
	case m.Video != nil:
		return m.Video.FileID, webhooks.File{Name: m.Video.FileName, MimeType: m.Video.MimeType}
	}
	return "", f
}
