package telegram

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"superagent/internal/service"
	"superagent/internal/service/richtext"
	"superagent/internal/store"
)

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
func (c *client) Send(ctx context.Context, m service.Message) (ref string, err error) {
	if m.Replaces != "" {
		return m.Replaces, c.edit(ctx, m, m.Replaces, dialect.Edit(m))
	}
	sent, err := store.Get(ctx, c.in.Store, func(tx *store.Tx) []sentPart { return sentIn(tx, m.To.Place) })
	if err != nil {
		return "", &service.Error{Err: err, Settled: true}
	}
	for n, part := range dialect.Parts(m) {
		gone := sentPart{Post: m.ID, Thread: m.To.Thread, N: n}
		switch i := slices.IndexFunc(sent, func(p sentPart) bool { return p.Post == m.ID && p.N == n }); {
		case i < 0:
			posted, err := c.post(ctx, m, part)
			if err != nil {
				return "", c.failure(err)
			}
			gone.Ref = refOf(posted.ID)
			if err := c.record(ctx, m.To.Place, gone); err != nil {
				return "", &service.Error{Err: err, Settled: true}
			}
		case part.Main: // its words and buttons may have changed since it went
			gone = sent[i]
			if err := c.edit(ctx, m, gone.Ref, part.Lines); err != nil && !service.IsFinal(err) {
				return "", err
			}
		}
		if part.Main {
			ref = gone.Ref
		}
	}
	return ref, nil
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
func (c *client) edit(ctx context.Context, m service.Message, ref string, lines []richtext.Line) error {
	f := format(lines)
	_, err := c.api.EditMessageText(ctx, &bot.EditMessageTextParams{
		ChatID: m.To.Place, MessageID: idOf(ref), ReplyMarkup: keyboard(m.Card),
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
