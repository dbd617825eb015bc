package llm

import (
	"context"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
)

// drip answers without a network, with one line each minute, and then falls silent.
type drip struct {
	line  string
	times int
}

func (d drip) Do(req *http.Request) (*http.Response, error) {
	r, w := io.Pipe()
	go func() {
		defer func() { _ = w.CloseWithError(req.Context().Err()) }()
		for range d.times {
			select {
			case <-time.After(time.Minute):
				_, _ = io.WriteString(w, d.line)
			case <-req.Context().Done():
				return
			}
		}
		<-req.Context().Done()
	}()
	return &http.Response{StatusCode: http.StatusOK, Body: r}, nil
}

func (d drip) model() Model {
	return &client{model: config.Model{BaseURL: "http://127.0.0.1", Name: "m"}, http: d}
}

func TestStall(t *testing.T) {
	for name, c := range map[string]struct {
		drip  drip
		after time.Duration
	}{
		"silence":          {drip{}, silenceLimit},
		"only keep-alives": {drip{": keep-alive\n\n", 60}, keepAliveLimit},
		"slow answer":      {drip{stream(deltaEvent(`{"content":"a"}`)), 60}, time.Hour + silenceLimit},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				_, err := c.drip.model().Complete(t.Context(), hello)
				assert.Equal(t, Transient, failureOf(t, err).Fault)
				assert.Equal(t, causeStall, failureOf(t, err).Cause)
				assert.Equal(t, c.after, time.Since(start))
			})
		})
	}
}

func TestEndedContextIsNotAFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := drip{}.model().Complete(ctx, hello)
		require.Equal(t, context.DeadlineExceeded, err)
	})
}
