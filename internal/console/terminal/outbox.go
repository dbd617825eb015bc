package terminal

import (
	"context"
	"crypto/rand"
	"fmt"

	"superagent/internal/console/api"
)

// outgoing is a message that the server has yet to accept.
type outgoing struct {
	thread    *thread
	text, key string
}

func (c *chat) send(ctx context.Context, to *thread, text string) {
	c.outbox = append(c.outbox, outgoing{thread: to, text: text, key: rand.Text()})
	if !c.down() {
		_ = c.observe(ctx, c.flush(ctx)) // the next poll meets the same error
	}
	if c.down() {
		c.say("%s queued", to)
	}
}

// flush sends in order, and stops at a message that is worth trying again.
func (c *chat) flush(ctx context.Context) error {
	for ; len(c.outbox) > 0; c.outbox = c.outbox[1:] {
		m := c.outbox[0]
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		accepted, err := c.client.Send(ctx, api.NewMessage{Text: m.text, Thread: m.thread.id, Key: m.key})
		cancel()
		switch {
		case final(err):
			c.refused++
			c.say("%s not sent: %s", m.thread, oneLine(err.Error()))
		case err != nil:
			return err
		default:
			m.thread.id, m.thread.asked, m.thread.unanswered = accepted.Thread, true, true
			if c.interactive {
				c.say("%s sent", m.thread)
			}
		}
	}
	return nil
}

// undelivered keeps a message from being lost in silence. A person has seen each refusal; a script has not.
func (c *chat) undelivered() error {
	lost := len(c.outbox)
	if !c.interactive {
		lost += c.refused
	}
	if lost > 0 {
		return fmt.Errorf("the server has not accepted %d of the messages", lost)
	}
	return nil
}
