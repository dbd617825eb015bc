package telegram

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"superagent/internal/service"
	"superagent/internal/service/richtext"
	"superagent/internal/store"
)

// sentMark holds the refs of the parts of a post that have gone. Telegram has no way to ask.
func sentMark(post string) string { return "telegram/sent/" + post }

// threadMark holds the thread of one of the agent's messages, for when someone replies to it.
func threadMark(place, ref string) string { return "telegram/thread/" + place + "/" + ref }

// noPreview keeps Telegram from opening a link, which might work only once.
var noPreview = &models.LinkPreviewOptions{IsDisabled: bot.True()}

// React marks a message as seen.
func (c *client) React(ctx context.Context, to service.Address, ref string) error {
	eyes := models.ReactionType{
		Type:              models.ReactionTypeTypeEmoji,
		ReactionTypeEmoji: &models.ReactionTypeEmoji{Type: models.ReactionTypeTypeEmoji, Emoji: "👀"},
	}
	_, err := c.api.SetMessageReaction(ctx, &bot.SetMessageReactionParams{
		ChatID: to.Place, MessageID: idOf(ref), Reaction: []models.ReactionType{eyes},
	})
	return c.failure(err)
}

// Send posts the parts of m that have not gone. One that went, but whose answer was lost, goes again.
func (c *client) Send(ctx context.Context, m service.Message) (string, error) {
	if m.Replaces != "" {
		return m.Replaces, c.edit(ctx, m)
	}
	sent, err := store.Get(ctx, c.in.Store, func(tx *store.Tx) []string {
		return strings.Fields(tx.Marks.Get(sentMark(m.ID)))
	})
	if err != nil {
		return "", &service.Error{Err: err, Settled: true}
	}
	parts := dialect.Parts(m)
	for _, part := range parts[min(len(sent), len(parts)):] {
		posted, err := c.post(ctx, m, part)
		if err != nil {
			return "", c.failure(err)
		}
		sent = append(sent, refOf(posted.ID))
		if err := c.record(ctx, m, sent); err != nil {
			return "", &service.Error{Err: err, Settled: true}
		}
	}
	return sent[slices.IndexFunc(parts, func(p richtext.Part) bool { return p.Main })], nil
}

// record outlasts the attempt, since the part has gone whether or not time is up.
func (c *client) record(ctx context.Context, m service.Message, sent []string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	return c.in.Store.Do(ctx, func(tx *store.Tx) {
		tx.Marks.Set(sentMark(m.ID), strings.Join(sent, " "))
		if m.To.Thread != "" {
			tx.Marks.Set(threadMark(m.To.Place, sent[len(sent)-1]), m.To.Thread)
		}
	})
}

// post replies to the thread's first message, which also puts it in that one's topic.
func (c *client) post(ctx context.Context, m service.Message, part richtext.Part) (*models.Message, error) {
	var reply *models.ReplyParameters
	if m.To.Thread != "" {
		reply = &models.ReplyParameters{MessageID: idOf(m.To.Thread), AllowSendingWithoutReply: true}
	}
	if part.File != nil { // a picture too, which Telegram would shrink as a photo
		_, content := part.File.Content()
		if len(content) == 0 {
			content = []byte("\n") // Telegram refuses an empty file
		}
		return c.api.SendDocument(ctx, &bot.SendDocumentParams{
			ChatID: m.To.Place, ReplyParameters: reply,
			Document: &models.InputFileUpload{Filename: part.File.Name, Data: bytes.NewReader(content)},
		})
	}
	f := format(part.Lines)
	message := &bot.SendMessageParams{
		ChatID: m.To.Place, ReplyParameters: reply,
		Text: f.text.String(), Entities: f.entities, LinkPreviewOptions: noPreview,
	}
	if part.Main {
		message.ReplyMarkup = keyboard(m.Card)
	}
	return c.api.SendMessage(ctx, message)
}

// edit also takes the buttons away, unless it is given some.
func (c *client) edit(ctx context.Context, m service.Message) error {
	f := format(dialect.Edit(m))
	_, err := c.api.EditMessageText(ctx, &bot.EditMessageTextParams{
		ChatID: m.To.Place, MessageID: idOf(m.Replaces), ReplyMarkup: keyboard(m.Card),
		Text: f.text.String(), Entities: f.entities, LinkPreviewOptions: noPreview,
	})
	if err != nil && strings.Contains(err.Error(), "message is not modified") {
		return nil
	}
	return c.failure(err)
}

func keyboard(card service.Card) models.ReplyMarkup {
	var row []models.InlineKeyboardButton
	for _, b := range card.Buttons() {
		row = append(row, models.InlineKeyboardButton{Text: b.Label, CallbackData: b.String()})
	}
	if len(row) == 0 {
		return nil
	}
	return &models.InlineKeyboardMarkup{InlineKeyboard: slices.Collect(slices.Chunk(row, 2))} // a phone is narrow
}
