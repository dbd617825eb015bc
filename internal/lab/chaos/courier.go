package chaos

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"superagent/internal/testing/standin/fakeslack"
)

const (
	// hookTime is how long a webhook waits for its answer.
	hookTime   = 10 * time.Second
	retryAfter = 2 * time.Second
	// longestDelay is enough for a webhook to be overtaken by many.
	longestDelay = 6 * time.Second
)

// journey is what happens to a webhook on its way.
type journey string

const (
	direct  journey = ""
	doubled journey = "sent to both replicas at once"
	again   journey = "sent again later"
	late    journey = "held back, so reordered"
)

// courier takes the stand-ins' webhooks to the replicas, badly.
type courier struct {
	*campaign
	// inOutage is set while Temporal, and nothing else, is away.
	inOutage atomic.Bool
	carrying atomic.Int32

	mu           sync.Mutex
	random       *rand.Rand
	journeys     *deck[journey]
	acknowledged map[string]bool
}

func newCourier(c *campaign) *courier {
	return &courier{
		campaign: c, random: randomFor(c.Seed, "courier"), acknowledged: map[string]bool{},
		journeys: newDeck(c.Seed, "journeys", []journey{doubled, again, late}, times(7, direct)),
	}
}

type webhook struct {
	path   string
	header http.Header
	body   []byte
}

// accept takes a webhook off a stand-in's hands.
func (c *courier) accept(ctx context.Context, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // it comes from this process
	hook := webhook{r.URL.Path, r.Header.Clone(), body}
	c.mu.Lock()
	way, replica, delay := c.journeys.deal(), c.random.IntN(2), time.Duration(c.random.Int64N(int64(longestDelay)))
	c.mu.Unlock()
	if way != direct {
		c.tally.add(webhookFaults, string(way))
	}
	for i, wait := range map[journey][]time.Duration{
		direct: {0}, doubled: {0, 0}, again: {0, delay}, late: {delay},
	}[way] {
		c.carrying.Add(1)
		go func() {
			defer c.carrying.Add(-1)
			pause(ctx, wait)
			c.carry(ctx, hook, replica+i)
		}()
	}
}

// carry repeats Slack's webhook until it is acknowledged. GitHub's gets one try, as it really does.
func (c *courier) carry(ctx context.Context, hook webhook, replica int) {
	for !c.try(ctx, hook, c.urls[replica%len(c.urls)]) && hook.path == slackPath && ctx.Err() == nil {
		pause(ctx, retryAfter)
		replica++
		hook.header = fakeslack.Sign(hook.body, fakeslack.SigningSecret, time.Now())
	}
}

func (c *courier) try(ctx context.Context, hook webhook, url string) bool {
	inOutage := c.inOutage.Load()
	code := status(ctx, http.MethodPost, url+hook.path, hook.header, hook.body)
	answer := http.StatusText(code)
	if code == 0 {
		answer = "no answer"
	}
	c.tally.add(webhookAnswers, answer)
	if inOutage {
		c.tally.add(outageAnswers, answer)
	}
	// A GitHub comment comes before its issue in the payload, so the first id is the webhook's own.
	if id := requestID.Find(hook.body); code == http.StatusOK && id != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.acknowledged[string(id)] = true
	}
	return code == http.StatusOK
}

// status is zero if there is no answer.
func status(ctx context.Context, method, url string, header http.Header, body []byte) int {
	ctx, cancel := context.WithTimeout(ctx, hookTime)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return 0
	}
	req.Header, req.Close = header, true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	return resp.StatusCode
}
