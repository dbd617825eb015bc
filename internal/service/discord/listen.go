package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/gateway"
	"github.com/disgoorg/disgo/rest"

	"superagent/internal/identity"
	"superagent/internal/service"
	"superagent/internal/store"
)

// Discord resets the token of a bot that starts 1,000 sessions in a day, so the pause between connections grows.
const shortestPause, longestPause = time.Second, 5 * time.Minute

// listener is one replica's connection. Discord sends every event to each, and the store keeps it once.
type listener struct {
	*client
	session   session
	connected atomic.Bool
	// behind is set from the start of a session until what was said before it has been fetched.
	behind bool
}

func (l *listener) ready() error {
	if !l.connected.Load() {
		return errors.New("the Discord gateway is not connected")
	}
	return nil
}

func (l *listener) listen(ctx context.Context) {
	for wait := shortestPause; ; wait = min(2*wait, longestPause) {
		began := time.Now()
		err := l.attend(ctx)
		l.connected.Store(false)
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > longestPause {
			wait = shortestPause // Discord ends healthy connections too
		} else {
			l.in.Log.Warn("lost the Discord gateway", "error", err, "retry_in", wait)
			trouble := fmt.Sprintf("The Discord gateway is not connected (%v). "+
				"What is said meanwhile will be fetched when it is.", err)
			// If the store is down too, the Watchdog tells of that.
			_ = l.in.Store.Do(ctx, func(tx *store.Tx) { tx.Marks.Set(store.TroubleMark(Source), trouble) })
		}
		if !service.Pause(ctx, wait) {
			return
		}
	}
}

func (l *listener) attend(ctx context.Context) error {
	if l.session.ID == "" {
		var found discord.GatewayBot
		if err := l.get(ctx, &found, rest.GetGatewayBot); err != nil {
			return err
		}
		if found.SessionStartLimit.Remaining == 0 {
			return errors.New("the bot has started all the sessions that Discord allows in a day")
		}
		l.session = session{URL: found.URL}
	}
	return l.connect(ctx, &l.session, func(d dispatch) error { return l.take(ctx, d) })
}

// take fails if an event could not be stored. The next connection then asks for it again.
func (l *listener) take(ctx context.Context, d dispatch) error {
	switch d.Type {
	case gateway.EventTypeReady:
		l.behind = true
		if err := json.Unmarshal(d.Data, &l.session); err != nil {
			return err
		}
		fallthrough
	case gateway.EventTypeResumed:
		l.connected.Store(true)
		return l.mend(ctx)
	case gateway.EventTypeHeartbeatAck:
		if l.connected.Load() {
			return l.mend(ctx)
		}
	case gateway.EventTypeInteractionCreate:
		return l.click(ctx, d.Data)
	case gateway.EventTypeMessageCreate, gateway.EventTypeMessageUpdate,
		gateway.EventTypeMessageDelete, gateway.EventTypeMessageDeleteBulk:
		return l.accept(ctx, d)
	}
	return nil
}

// mend fetches what is missing, if anything is, and records how the connection stands.
func (l *listener) mend(ctx context.Context) error {
	now, trouble := time.Now(), ""
	if l.behind {
		err := l.catchUp(ctx)
		l.behind = err != nil
		if l.behind {
			l.in.Log.Warn("could not fetch missed Discord messages", "error", err)
			trouble = "Messages may have been missed, and Discord does not give its history."
		}
	}
	return l.in.Store.Do(ctx, func(tx *store.Tx) {
		tx.Marks.Set(store.TroubleMark(Source), trouble)
		if !l.behind {
			tx.Marks.Set(heardMark, idAt(now))
		}
	})
}

// click passes on a press of one of the agent's buttons.
func (c *client) click(ctx context.Context, payload []byte) error {
	var click struct {
		ID, Token string
		// User is set in a DM, and Member elsewhere.
		User   user
		Member struct{ User user }
		Data   struct {
			Value string `json:"custom_id"`
		}
	}
	_ = json.Unmarshal(payload, &click) // what cannot be read holds no answer
	answer, found := service.ParseAnswer(click.Data.Value)
	if !found {
		return nil
	}
	by := identity.Handle(Source, cmp.Or(click.User.ID, click.Member.User.ID))
	if err := c.in.Answer(ctx, by, answer); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second) // after which Discord no longer takes it
	defer cancel()
	taken := discord.InteractionResponse{Type: discord.InteractionResponseTypeDeferredUpdateMessage}
	if err := c.call(ctx, rest.CreateInteractionResponse.Compile(nil, click.ID, click.Token), taken, nil); err != nil {
		c.in.Log.Debug("could not acknowledge a click, as when another replica has", "error", err)
	}
	return nil
}
