package terminal

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/console/api"
)

// thread is a conversation with a short label.
type thread struct {
	number int
	// id is empty until the server has accepted the first message.
	id string
	progress
}

func (t *thread) String() string { return fmt.Sprintf("#%d", t.number) }

func (c *chat) addThread(id string) *thread {
	t := &thread{number: len(c.threads) + 1, id: id}
	c.threads = append(c.threads, t)
	return t
}

func (c *chat) findThread(id string) *thread {
	if i := slices.IndexFunc(c.threads, func(t *thread) bool { return t.id == id }); i >= 0 {
		return c.threads[i]
	}
	return nil
}

// label gives a thread that began elsewhere a number too, so that it can be continued.
func (c *chat) label(id string) *thread {
	if t := c.findThread(id); t != nil {
		return t
	}
	return c.addThread(id)
}

func (c *chat) pollPosts(ctx context.Context) error {
	for {
		posts, err := c.client.Posts(ctx, c.after)
		if err != nil || len(posts) == 0 {
			return err
		}
		for _, p := range posts {
			c.after = p.Seq
			if c.follows(p.Thread) {
				c.show(ctx, p)
			}
		}
	}
}

func (c *chat) show(ctx context.Context, p api.Post) {
	isNew := c.findThread(p.Thread) == nil
	t := c.label(p.Thread)
	if isNew && c.interactive {
		c.introduce(ctx, t)
	}
	if !p.Receipt {
		t.hear()
	}
	c.say("%s %s", t, formatPost(p))
}

// follows keeps the replies to other clients out of a script's output.
func (c *chat) follows(id string) bool {
	return c.interactive || c.findThread(id) != nil ||
		slices.ContainsFunc(c.approvals, func(a *approval) bool { return a.decided && a.Thread == id })
}

// formatPost indents every line but the first, so that no text can pass for an approval.
func formatPost(p api.Post) string {
	var b strings.Builder
	if p.Kind == "notice" {
		b.WriteString("notice: ")
	} else {
		b.WriteString("superagent: ")
	}
	b.WriteString(clean(p.Text))
	for _, a := range p.Attachments {
		fmt.Fprintf(&b, "\n--- %s ---\n%s", oneLine(a.Name), clean(a.Text))
	}
	return strings.ReplaceAll(b.String(), "\n", "\n   ")
}
