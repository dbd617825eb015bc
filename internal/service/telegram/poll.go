package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"superagent/internal/identity"
	"superagent/internal/service"
	"superagent/internal/store"
)

const (
	// pollerMark says until when which replica polls. Telegram ends a poll when a second one comes.
	pollerMark = "telegram/poller"
	lease      = requestTime + 5*time.Second
	// startMark holds the first start, before which nothing counts.
	startMark = "telegram/start"
	// clockSlack allows for a clock that is ahead of Telegram's.
	clockSlack = time.Minute

	shortestPause, longestPause = time.Second, 15 * time.Second
)

// poller is one replica's loop.
type poller struct {
	*client
	name string
	// offset follows the last update that is in the store. It need not be stored itself: Telegram
	// sends again all that no offset has passed, and the store keeps an event once.
	offset int64
	// working is set once a poll has been answered, or while another replica polls.
	working atomic.Bool
}

func (p *poller) ready() error {
	if !p.working.Load() {
		return errors.New("polling Telegram fails")
	}
	return nil
}

func (p *poller) listen(ctx context.Context) {
	defer p.resign(ctx)
	for wait := shortestPause; ctx.Err() == nil; {
		start, leads, err := p.lead(ctx)
		if err == nil && leads {
			err = p.poll(ctx, start)
		}
		p.working.Store(err == nil)
		switch {
		case err != nil && ctx.Err() == nil:
			p.in.Log.Warn("could not poll Telegram", "error", err)
			p.report(ctx, fmt.Sprintf("Polling fails (%v). Telegram keeps what is said for 24 hours.", err))
			service.Pause(ctx, max(wait, retryAfter(err)))
			wait = min(2*wait, longestPause)
		case leads:
			p.report(ctx, "")
			wait = shortestPause
		default:
			p.offset = 0 // the other replica moves on
			service.Pause(ctx, shortestPause)
		}
	}
}

func (p *poller) report(ctx context.Context, trouble string) {
	// If the store is down, the Watchdog tells of that.
	_ = p.in.Store.Do(ctx, func(tx *store.Tx) { tx.Marks.Set(store.TroubleMark(Source), trouble) })
}

// lead takes or renews the lease, unless another replica holds it.
func (p *poller) lead(ctx context.Context) (start store.Time, leads bool, err error) {
	err = p.in.Store.Do(ctx, func(tx *store.Tx) {
		until, holder, _ := strings.Cut(tx.Marks.Get(pollerMark), " ")
		leads = holder == p.name || moment(until) <= tx.Now
		if leads {
			tx.Marks.Set(pollerMark, fmt.Sprintf("%d %s", tx.Now.Add(lease), p.name))
		}
		start = moment(tx.Marks.Get(startMark))
		if start == 0 {
			start = tx.Now.Add(-clockSlack)
			tx.Marks.Set(startMark, fmt.Sprintf("%d", start))
		}
	})
	return start, leads, err
}

func moment(mark string) store.Time {
	millis, _ := strconv.ParseInt(mark, 10, 64) // a mark that is not set is zero
	return store.Time(millis)
}

// resign lets another replica take over at once. Otherwise it does when the lease ends.
func (p *poller) resign(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = p.in.Store.Do(ctx, func(tx *store.Tx) {
		if strings.HasSuffix(tx.Marks.Get(pollerMark), " "+p.name) {
			tx.Marks.Set(pollerMark, "")
		}
	})
}

func (p *poller) poll(ctx context.Context, start store.Time) error {
	wait := pollTime
	if !p.working.Load() {
		wait = 0 // to learn at once that polling works
	}
	began := time.Now()
	updates, err := p.updates(ctx, p.offset, wait)
	if err != nil {
		return err
	}
	// The offset has done its work, and after a quiet week Telegram may count from a lower number.
	p.offset = 0
	for i, payload := range updates {
		if i > 0 && time.Since(began) > pollTime {
			break // the lease is due, and the rest comes again
		}
		var u models.Update
		if err := json.Unmarshal(payload, &u); err != nil {
			p.in.Log.Warn("skipping a Telegram update that cannot be read", "error", err)
			u = models.Update{}
		}
		if err := p.take(ctx, u, payload, start); err != nil {
			return err
		}
		var head struct {
			ID int64 `json:"update_id"`
		}
		_ = json.Unmarshal(payload, &head) // it was read as JSON above
		p.offset = head.ID + 1
	}
	return nil
}

// take returns nil once an update is safe in the store.
func (c *client) take(ctx context.Context, u models.Update, payload []byte, start store.Time) error {
	if u.CallbackQuery != nil {
		return c.click(ctx, u.CallbackQuery)
	}
	if m := messageIn(u); m != nil && timeOf(m.Date) >= start {
		return c.in.Accept(ctx, Source, payload)
	}
	return nil
}

// click passes on a press of one of the agent's buttons.
func (c *client) click(ctx context.Context, press *models.CallbackQuery) error {
	if answer, found := service.ParseAnswer(press.Data); found {
		if err := c.in.Answer(ctx, identity.Handle(Source, fmt.Sprint(press.From.ID)), answer); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	if _, err := c.api.AnswerCallbackQuery(ctx, &bot.AnswerCallbackQueryParams{CallbackQueryID: press.ID}); err != nil {
		c.in.Log.Debug("could not acknowledge a click, as when it is old", "error", c.failure(err))
	}
	return nil
}
