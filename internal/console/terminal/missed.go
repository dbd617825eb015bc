package terminal

import (
	"context"
	"slices"

	"superagent/internal/console/api"
)

// showMissed prints what came since a terminal last showed anything. The server keeps the
// place, so it is the same from every computer.
func (c *chat) showMissed(ctx context.Context, latest api.Posts) {
	missed := slices.DeleteFunc(slices.Clone(latest.Posts), func(p api.Post) bool { return p.Seq <= latest.Seen })
	c.seen = latest.Seen
	switch len(missed) {
	case 0:
		return
	case api.MaxLimit:
		c.say("While you were away (the latest %d posts; the console has any before them):", len(missed))
	default:
		c.say("While you were away:")
	}
	for _, p := range missed {
		c.show(ctx, p)
	}
}

// markSeen moves the place on, after the printing, so that a crash repeats a post and never loses one.
func (c *chat) markSeen(ctx context.Context) error {
	if c.after <= c.seen {
		return nil
	}
	if err := c.client.MarkSeen(ctx, c.after); err != nil {
		return err
	}
	c.seen = c.after
	return nil
}

// introduce says what a thread from elsewhere is about, since its label is new.
func (c *chat) introduce(ctx context.Context, t *thread) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if about, err := api.Get[api.Thread](ctx, c.client, "/threads/"+t.id, nil); err == nil { // the post matters more
		c.say("%s is “%s”", t, oneLine(about.Title))
	}
}
