package llm

import (
	"context"
	"io"
	"time"
)

const (
	// silenceLimit is how long a call may go without a byte.
	silenceLimit = 5 * time.Minute
	// keepAliveLimit is how long it may go on keep-alive lines alone.
	// A busy DeepSeek queues a request for up to ten minutes.
	keepAliveLimit = 12 * time.Minute
)

// stallWatch ends a call that has stopped getting anywhere. A slow answer may take as long as it likes.
type stallWatch struct {
	ctx              context.Context
	cancel           context.CancelCauseFunc
	silence, waiting *time.Timer
}

func watchForStall(ctx context.Context) (context.Context, *stallWatch) {
	ctx, cancel := context.WithCancelCause(ctx)
	after := func(limit time.Duration, what string) *time.Timer {
		return time.AfterFunc(limit, func() {
			cancel(&Error{Fault: Transient, Cause: causeStall, Detail: what + " for " + limit.String()})
		})
	}
	return ctx, &stallWatch{
		ctx: ctx, cancel: cancel,
		silence: after(silenceLimit, "silence"),
		waiting: after(keepAliveLimit, "only keep-alive lines"),
	}
}

// progress notes that a part of the answer came.
func (w *stallWatch) progress() { w.waiting.Reset(keepAliveLimit) }

func (w *stallWatch) stop() {
	w.silence.Stop()
	w.waiting.Stop()
	w.cancel(nil)
}

// explain replaces err with the stall that caused it, if one did.
func (w *stallWatch) explain(err error) error {
	if cause := context.Cause(w.ctx); cause != nil {
		return cause
	}
	return err
}

// reader counts every byte of r as a sign of life.
func (w *stallWatch) reader(r io.Reader) io.Reader { return watchedReader{r, w} }

type watchedReader struct {
	io.Reader
	watch *stallWatch
}

func (r watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if n > 0 {
		r.watch.silence.Reset(silenceLimit)
	}
	return n, err
}
