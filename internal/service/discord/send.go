package discord

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/rest"

	"superagent/internal/machine"
	"superagent/internal/service"
	"superagent/internal/service/richtext"
	"superagent/internal/store"
)

const maxTitle = 60

// draft is a message to post, or an edit.
type draft struct {
	Content    string                       `json:"content"`
	Components []discord.ContainerComponent `json:"components"`
	Mentions   discord.AllowedMentions      `json:"allowed_mentions"`
	Flags      discord.MessageFlags         `json:"flags,omitempty"`
	Reply      reference                    `json:"message_reference,omitzero"`
	Nonce      string                       `json:"nonce,omitempty"`
	Once       bool                         `json:"enforce_nonce,omitempty"`
}

// newDraft pings nobody, and has Discord open no link for a preview.
func newDraft(lines []richtext.Line, buttons []service.Button) draft {
	d := draft{
		Content:    strings.TrimSpace(markdown(lines)), // as Discord does, so that a post can be found again
		Components: []discord.ContainerComponent{}, Flags: discord.MessageFlagSuppressEmbeds,
		Mentions: discord.DefaultAllowedMentions,
	}
	d.Mentions.Parse, d.Mentions.RepliedUser = []discord.AllowedMentionType{}, false
	var row discord.ActionRowComponent
	for _, b := range buttons {
		button := discord.NewSecondaryButton(b.Label, b.String())
		if b.Scope == machine.Once {
			button.Style = discord.ButtonStylePrimary
		}
		row = append(row, button)
	}
	if len(row) > 0 {
		d.Components = append(d.Components, row)
	}
	return d
}

// React marks a message as seen.
func (c *client) React(ctx context.Context, to service.Address, ref string) error {
	first, second := to.Thread, to.Place
	if ref == to.Thread {
		first, second = second, first
	}
	return inEither(first, second, func(channel string) error {
		return c.call(ctx, rest.AddReaction.Compile(nil, channel, ref, "👀"), nil, nil)
	})
}

// inEither acts on a message that may be in a thread or in its channel.
func inEither(first, second string, act func(channel string) error) error {
	err := act(cmp.Or(first, second))
	if first != "" && first != second && refusedAs(err, unknownChannel, unknownMessage, wrongKindOfChannel) {
		return act(second)
	}
	return err
}

// Send posts m, in as many messages as it takes.
func (c *client) Send(ctx context.Context, m service.Message) (ref string, err error) {
	place, err := c.placeOf(ctx, m.To)
	if err != nil {
		return "", err
	}
	if m.Replaces != "" {
		edit := newDraft(dialect.Edit(m), m.Card.Buttons())
		return m.Replaces, inEither(m.To.Thread, place.ID, func(channel string) error {
			return c.call(ctx, rest.UpdateMessage.Compile(nil, channel, m.Replaces), edit, nil)
		})
	}
	channel, reply, err := c.threadOf(ctx, place, m.To.Thread)
	if err != nil {
		return "", err
	}
	earlier, err := c.lookBack(ctx, channel, m)
	if err != nil {
		return "", err
	}
	for n, part := range dialect.Parts(m) {
		d := newDraft(part.Lines, nil)
		if part.Main {
			d = newDraft(part.Lines, m.Card.Buttons())
		}
		// For a few minutes, Discord answers a nonce that it has seen with the message that had it.
		d.Reply, d.Once, d.Nonce = reply, true, fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, m.ID, "/", n)))
		var sent message
		if i := slices.IndexFunc(earlier, func(e message) bool { return e.is(d, fileName(m, part)) }); i >= 0 {
			sent, earlier = earlier[i], earlier[i+1:]
		} else if sent, err = c.post(ctx, channel, d, fileName(m, part), part.File); err != nil {
			return "", err
		}
		if !part.Main {
			continue
		}
		ref = sent.ID
		if m.Doubtful && sent.Content != d.Content { // it has changed since the attempt that had this nonce
			edit := newDraft(part.Lines, m.Card.Buttons())
			err := c.call(ctx, rest.UpdateMessage.Compile(nil, channel, ref), edit, nil)
			if err != nil && !service.IsFinal(err) {
				return "", err
			}
		}
	}
	return ref, nil
}

var unsafeInName = regexp.MustCompile(`[^\w.-]`)

// fileName marks a file as its post's, in characters that Discord leaves alone.
func fileName(m service.Message, part richtext.Part) string {
	if part.File == nil {
		return ""
	}
	return unsafeInName.ReplaceAllString(m.ID+"-"+part.File.Name, "-")
}

func (m message) is(d draft, file string) bool {
	if len(m.Attachments) > 0 {
		return m.Attachments[0].Filename == file
	}
	return file == "" && m.Content == d.Content && m.Reference.Message == d.Reply.Message
}

func (c *client) post(
	ctx context.Context, channel string, d draft, name string, file *service.Attachment,
) (sent message, err error) {
	var body any = d
	if file != nil {
		_, content := file.Content()
		d.Flags = 0
		if body, err = discord.PayloadWithFiles(d, discord.NewFile(name, "", bytes.NewReader(content))); err != nil {
			return sent, &service.Error{Err: err, Final: true, Settled: true}
		}
	}
	err = c.call(ctx, rest.CreateMessage.Compile(nil, channel), body, &sent)
	return sent, err
}

// placeOf swaps a person for their DM. Their ids look like channels'.
func (c *client) placeOf(ctx context.Context, to service.Address) (channel, error) {
	ch, err := c.channel(ctx, to.Place)
	if to.Thread != "" || !refusedAs(err, unknownChannel) {
		return ch, err
	}
	err = c.call(ctx, rest.CreateDMChannel.Compile(nil), map[string]string{"recipient_id": to.Place}, &ch)
	if err == nil {
		c.channels.Store(to.Place, ch)
	}
	return ch, err
}

// threadOf returns the channel to post in, and starts the thread if need be.
// Where there can be none, the post is a reply to the thread's first message.
func (c *client) threadOf(ctx context.Context, place channel, ref string) (string, reference, error) {
	if ref == "" || place.isDM() {
		return place.ID, reference{Message: ref}, nil
	}
	_, err := c.channel(ctx, ref)
	if !refusedAs(err, unknownChannel) {
		return ref, reference{}, err
	}
	first, err := store.Get(ctx, c.in.Store, func(tx *store.Tx) store.Trigger {
		t, _ := tx.Triggers.ByKey(key(place, ref))
		return t
	})
	if err != nil {
		return "", reference{}, &service.Error{Err: err, Settled: true}
	}
	start := discord.ThreadCreateFromMessage{
		Name: title(first.Text), AutoArchiveDuration: discord.AutoArchiveDuration1w,
	}
	err = c.call(ctx, rest.CreateThreadWithMessage.Compile(nil, place.ID, ref), start, nil)
	switch {
	case refusedAs(err, threadExists):
		err = nil
	case service.IsFinal(err):
		return place.ID, reference{Message: ref}, nil
	}
	return ref, reference{}, err
}

func title(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	for runes := []rune(line); richtext.Length(line) > maxTitle; line = string(runes) {
		runes = runes[:min(len(runes)-1, maxTitle)]
	}
	return cmp.Or(line, "Request")
}

// lookBack returns the bot's messages that an earlier attempt may have sent. A nonce is soon forgotten.
func (c *client) lookBack(ctx context.Context, channel string, m service.Message) (found []message, err error) {
	if !m.Doubtful {
		return nil, nil
	}
	self, err := c.self(ctx)
	if err != nil {
		return nil, err
	}
	err = c.history(ctx, channel, m.Created.Add(-clockSlack), func(sent message, _ json.RawMessage) error {
		if sent.Author.ID == self {
			found = append(found, sent)
		}
		return nil
	})
	if err != nil && !service.IsFinal(err) { // with no way to look, twice is better than never
		return nil, err
	}
	found, err = store.Get(ctx, c.in.Store, func(tx *store.Tx) []message {
		return slices.DeleteFunc(slices.Clone(found), func(sent message) bool {
			_, another := tx.Posts.ThreadOf(Source, m.To.Place, sent.ID) // which may read the same
			return another
		})
	})
	if err != nil {
		return nil, &service.Error{Err: err, Settled: true}
	}
	return found, nil
}
