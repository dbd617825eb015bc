package slack

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/slack-go/slack"

	"superagent/internal/machine"
	"superagent/internal/service"
	"superagent/internal/service/richtext"
)

const (
	yesAction, noAction = "approve", "deny"
	// verbatimBlock names the block that holds a command, a draft or a code.
	verbatimBlock = "superagent_verbatim"
	// maxInline keeps a card's blocks inside Slack's limit, even if JSON escapes every character.
	maxInline = 1500
	// maxSection is Slack's limit on a section's text.
	maxSection = 3000
)

// Click is a press of one of a card's buttons.
type Click struct {
	User string
	service.Answer
}

// ParseClick reads an interaction's payload.
func ParseClick(payload []byte) (Click, bool) {
	var p struct {
		Type string `json:"type"`
		User struct {
			ID string `json:"id"`
		} `json:"user"`
		Actions []struct {
			ID    string `json:"action_id"`
			Value string `json:"value"`
		} `json:"actions"`
	}
	if json.Unmarshal(payload, &p) != nil || p.Type != "block_actions" || len(p.Actions) != 1 {
		return Click{}, false
	}
	action := p.Actions[0]
	verb, word, _ := strings.Cut(action.ID, ":")
	scope, err := machine.ScopeOf(verb == yesAction, word)
	answer := service.Answer{Asks: action.Value, Scope: scope}
	return Click{p.User.ID, answer}, err == nil && (verb == yesAction || verb == noAction)
}

// findDM swaps a person for their conversation. Only a plain new message can do without that.
func (s *sending) findDM(ctx context.Context) error {
	plain := !s.Doubtful && s.Replaces == "" && len(s.Attachments) == 0 && len(s.Card.Visible()) <= maxInline
	person := strings.HasPrefix(s.To.Place, "U") || strings.HasPrefix(s.To.Place, "W")
	if s.To.Thread != "" || plain || !person {
		return nil
	}
	dm, _, _, err := s.api.OpenConversationContext(ctx, &slack.OpenConversationParameters{Users: []string{s.To.Place}})
	if err != nil {
		return failure("conversations.open", err)
	}
	s.To.Place = dm.ID
	return nil
}

// since returns the recent messages of a thread or, with none, of the conversation itself.
func (s *sending) since(ctx context.Context, oldest string) ([]rawMessage, error) {
	if s.To.Thread != "" {
		return s.replies(ctx, s.To, oldest)
	}
	page, err := s.list(ctx, s.To, oldest, "")
	return page.Messages, err
}

// sendCard posts or edits a message with a card. The card is only in blocks,
// which are not read back when someone replies to the message.
func (s *sending) sendCard(ctx context.Context) (string, error) {
	words := richtext.Parse(s.Text)
	text := mrkdwn(words)
	section := func(text string) slack.Block {
		if runes := []rune(text); len(runes) > maxSection {
			text = string(runes[:maxSection])
		}
		return slack.NewSectionBlock(slack.NewTextBlockObject(slack.MarkdownType, text, false, true), nil, nil)
	}
	blocks := []slack.Block{richText(words)}
	if encoded, _ := json.Marshal(blocks); len(encoded) > maxSection { // the rest of the card needs the room
		blocks[0] = section(text)
	}
	switch verbatim := s.Card.Visible(); {
	case len(verbatim) > maxInline:
		if s.Replaces == "" { // it goes first, so that no button comes without it
			if err := s.attach(ctx, service.Attachment{Name: "whole.txt", Text: verbatim}); err != nil {
				return "", err
			}
		}
		blocks = append(blocks, section("It is too long to show here, so it comes separately. Read all of it."))
	case verbatim != "":
		blocks = append(blocks, slack.NewRichTextBlock(verbatimBlock, &slack.RichTextPreformatted{
			Type:     slack.RTEPreformatted,
			Elements: []slack.RichTextSectionElement{slack.NewRichTextSectionTextElement(verbatim, nil)},
		}))
	}
	if buttons := buttonsOf(s.Card); len(buttons) > 0 {
		blocks = append(blocks, slack.NewActionBlock("", buttons...))
	}
	if s.Replaces == "" {
		return s.post(ctx, s.ID, text, blocks...)
	}
	if _, _, _, err := s.api.UpdateMessageContext(ctx, s.To.Place, s.Replaces, slack.MsgOptionText(text, false),
		withBlocks(blocks)); err != nil {
		return "", failure("chat.update", err)
	}
	return s.Replaces, nil
}

func buttonsOf(card service.Card) (buttons []slack.BlockElement) {
	for _, b := range card.Buttons() {
		button := slack.NewButtonBlockElement(yesAction+":"+string(b.Scope), b.Asks,
			slack.NewTextBlockObject(slack.PlainTextType, b.Label, false, false))
		switch b.Scope {
		case machine.Once:
			button.ActionID, button.Style = yesAction, slack.StylePrimary
		case machine.Never:
			button.ActionID = noAction
		}
		buttons = append(buttons, button)
	}
	return buttons
}

func withBlocks(blocks []slack.Block) slack.MsgOption {
	if len(blocks) == 0 {
		return slack.MsgOptionCompose()
	}
	return slack.MsgOptionBlocks(blocks...)
}
