package telegram

import (
	"context"
	"encoding/json"
	"time"

	"superagent/internal/store"
)

// maxRemembered is how many of the agent's latest messages in a chat are kept track of.
const maxRemembered = 200

// sentPart is the Nth message of a post. Telegram has no way to ask whether it went, or what it answered.
type sentPart struct {
	Post, Thread, Ref string
	N                 int
}

func sentMark(place string) string { return "telegram/sent/" + place }

func sentIn(tx *store.Tx, place string) (sent []sentPart) {
	_ = json.Unmarshal([]byte(tx.Marks.Get(sentMark(place))), &sent) // a mark that is not set holds none
	return sent
}

// record outlasts the attempt, since the part has gone whether or not time is up.
func (c *client) record(ctx context.Context, place string, part sentPart) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	return c.in.Store.Do(ctx, func(tx *store.Tx) {
		sent := append(sentIn(tx, place), part)
		kept, _ := json.Marshal(sent[max(0, len(sent)-maxRemembered):]) // it is only text and numbers
		tx.Marks.Set(sentMark(place), string(kept))
	})
}
