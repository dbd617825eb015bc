package llm

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"superagent/internal/config"
)

const (
	defaultTimeout = 20 * time.Minute
	// silenceLimit is how long a call may go without a byte.
	silenceLimit = 5 * time.Minute
	// keepAliveLimit is how long it may go on keep-alive lines alone.
	// A busy DeepSeek queues a request for up to ten minutes.
	keepAliveLimit = 12 * time.Minute

	// mostTokens leaves room for an answer of 128,000, since the count is an estimate that errs high.
	mostTokens = 200_000
	// leastTokens lets an ordinary answer end, however little of a budget is left.
	leastTokens = 16_000
	// wirePerToken is about three times what a token comes to with its event around it.
	wirePerToken = 1024
	// One event may hold the whole answer, escaped, and an echo of the request's tools.
	eventPerToken, eventSlack = 16, 2 << 20
)

// watch measures an answer as it arrives, and ends a call that stalls, takes too long or grows too large.
type watch struct {
	ctx                     context.Context
	cancel                  context.CancelCauseFunc
	whole, silence, waiting *time.Timer
	// limit is the most tokens that the answer may have.
	limit int

	// accepted is set once the provider has begun to answer.
	accepted bool
	// received counts all bytes, pending those since the last event, and written those that the model wrote.
	received, pending, written int
	// reported is the provider's own count so far.
	reported Usage
}

func newWatch(ctx context.Context, m config.Model, allowance int) (context.Context, *watch) {
	ctx, cancel := context.WithCancelCause(ctx)
	after := func(limit time.Duration, fault Fault, cause, what string) *time.Timer {
		return time.AfterFunc(limit, func() {
			cancel(&Error{Fault: fault, Cause: cause, Detail: what + " for " + limit.String()})
		})
	}
	w := &watch{
		ctx: ctx, cancel: cancel, limit: max(mostTokens, 2*m.MaxOutputTokens),
		whole:   after(cmp.Or(m.Timeout, defaultTimeout), Runaway, causeSlow, "it ran"),
		silence: after(silenceLimit, Transient, causeStall, "silence"),
		waiting: after(keepAliveLimit, Transient, causeStall, "only keep-alive lines"),
	}
	if allowance > 0 {
		w.limit = min(w.limit, max(allowance, leastTokens))
	}
	return ctx, w
}

// progress notes an event in which the model wrote size bytes. Even an empty one counts as a token.
func (w *watch) progress(size int) {
	w.waiting.Reset(keepAliveLimit)
	w.pending, w.written = 0, w.written+max(size, BytesPerToken)
}

// tokens estimates the answer so far. What cannot be read as an answer may still be billed as one.
func (w *watch) tokens() int {
	return max(w.written/BytesPerToken, w.received/wirePerToken, (w.pending-eventSlack)/eventPerToken)
}

func (w *watch) stop() {
	w.whole.Stop()
	w.silence.Stop()
	w.waiting.Stop()
	w.cancel(nil)
}

// explain replaces err with the limit that caused it, if one did.
func (w *watch) explain(err error) error { return cmp.Or(context.Cause(w.ctx), err) }

// body returns the body of a successful response, which ends at the limits.
func (w *watch) body(r io.ReadCloser) io.ReadCloser {
	w.accepted = true
	return watchedBody{r, w}
}

type watchedBody struct {
	io.ReadCloser
	*watch
}

func (b watchedBody) Read(p []byte) (int, error) {
	if b.tokens() > b.limit {
		b.cancel(&Error{Fault: Runaway, Cause: causeEndless, Detail: fmt.Sprintf("ended at about %d tokens", b.limit)})
		return 0, context.Cause(b.ctx)
	}
	// Small reads keep the check above close to the limit.
	n, err := b.ReadCloser.Read(p[:min(len(p), 16<<10)])
	if n > 0 {
		b.silence.Reset(silenceLimit)
		b.received, b.pending = b.received+n, b.pending+n
	}
	return n, err
}
