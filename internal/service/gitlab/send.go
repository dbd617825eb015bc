package gitlab

import (
	"context"
	"fmt"
	"strings"

	"superagent/internal/service"
	"superagent/internal/service/forgekit"
)

// React marks a post as seen.
func (c *client) React(ctx context.Context, to service.Address, post string) error {
	number, err := forgekit.Number(to)
	if err != nil {
		return err
	}
	r := forgekit.ParseRef(post)
	if r.Kind == "" {
		return forgekit.Refuse("%q names no post", post)
	}
	err = c.thread(to.Place, number).award(ctx, r.ID, "eyes")
	if forgekit.Missing(err) && strings.Contains(err.Error(), "already been taken") { // its answer to a repeat
		return nil
	}
	return forgekit.Failure("react", err)
}

// Send posts m, as several comments if it is too long for one, and returns the first one's ref.
func (c *client) Send(ctx context.Context, m service.Message) (string, error) {
	number, err := forgekit.Number(m.To)
	if err != nil {
		return "", err
	}
	t := c.thread(m.To.Place, number)
	var earlier map[string]string
	if m.Doubtful {
		if earlier, err = c.posted(ctx, t); err != nil {
			return "", err
		}
	}
	edit := func(old forgekit.Ref, body string) (string, error) {
		err := t.editNote(ctx, old.ID, body)
		if forgekit.Missing(err) {
			return "", nil
		}
		return m.Replaces, forgekit.Failure("edit a comment", err)
	}
	m.Text = relink(m.Text)
	return dialect.Send(m, earlier, edit, func(within forgekit.Ref, body string) (string, error) {
		posted, err := t.post(ctx, within, body)
		return posted, forgekit.Failure("post a comment", err)
	})
}

// posted returns the refs of the agent's notes, by marker.
func (c *client) posted(ctx context.Context, t thread) (map[string]string, error) {
	self, err := c.Self(ctx)
	if err != nil {
		return nil, err
	}
	discussions, err := t.discussions(ctx)
	return forgekit.Own(postsOf(discussions), self), err
}

func (t thread) post(ctx context.Context, within forgekit.Ref, body string) (string, error) {
	if within.Kind == "inline" {
		discussions, err := t.discussions(ctx)
		if err != nil {
			return "", err
		}
		for _, d := range discussions {
			for _, note := range d.Notes {
				if note.ID == within.ID || note.ID == within.Root {
					reply, err := t.addReply(ctx, d.ID, body)
					return fmt.Sprintf("inline/%d/%d", value(reply).ID, d.Notes[0].ID), err
				}
			}
		}
	}
	// When the thread is gone, the answer belongs in the conversation.
	note, err := t.addNote(ctx, body)
	return fmt.Sprint("comment/", value(note).ID), err
}
