package discord

import (
	"context"
	"strings"

	"github.com/disgoorg/disgo/rest"

	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
	"superagent/webhooks"
)

// maxLookedOver is how many of a thread's posts are searched for the one that a message answers.
const maxLookedOver = 200

// earlier returns what a message answers, or else what its thread began at, if the store lacks that or its files.
func (c *client) earlier(
	ctx context.Context, ch channel, reply message, thread store.Thread, self string,
) ([]work.Event, error) {
	parent, id := reply.Parent, thread.Ref
	if parent != nil {
		id = parent.ID
	}
	var stored, whole bool
	var posted string
	err := c.in.Store.Read(ctx, func(tx *store.Tx) error {
		t, found := tx.Triggers.ByKey(key(ch, id))
		stored = found
		whole = found && (t.Withheld || !strings.HasSuffix(tx.Triggers.Current(t).Text, webhooks.Unopened))
		posted = postedAs(tx, ch, id)
		return nil
	})
	if err != nil || whole || id == reply.ID {
		return nil, err
	}
	if parent == nil {
		err := inEither(thread.Place, ch.ID, func(channel string) error { // a forum's is inside its thread
			return c.get(ctx, &parent, rest.GetMessage, channel, id)
		})
		if service.IsFinal(err) {
			return nil, nil // better to answer without it than not at all
		} else if err != nil {
			return nil, err
		}
	}
	e, err := c.event(ctx, ch, *parent, self)
	e.Thread, e.Fetched, e.Completes = thread, true, stored
	switch {
	case err != nil:
		return nil, err
	case parent.Author.ID != self:
		err = c.openFiles(ctx, &e, *parent)
	case id == thread.Ref && posted != "":
		e.Text = posted // as shown, it may have a card, which no model may see
	default:
		return nil, nil
	}
	return []work.Event{e}, err
}

// postedAs returns the words of the agent's post with an id, if it is one.
func postedAs(tx *store.Tx, ch channel, id string) string {
	places := []string{ch.place()}
	for _, person := range ch.Recipients {
		places = append(places, person.ID)
	}
	for _, place := range places {
		if thread, found := tx.Posts.ThreadOf(Source, place, id); found {
			for _, p := range tx.Posts.Last(thread.ID, maxLookedOver) {
				if p.Ref == id {
					return p.Text
				}
			}
		}
	}
	return ""
}
