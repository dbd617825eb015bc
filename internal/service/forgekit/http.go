package forgekit

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"superagent/internal/service"
)

const (
	requestTimeout = time.Minute
	maxAnswer      = 128 << 20
	maxRedirects   = 3
	// defaultWait is for a rate limit that names no time.
	defaultWait = time.Minute
)

// Refuse makes an error that trying again cannot help.
func Refuse(format string, args ...any) error {
	return &service.Error{Err: fmt.Errorf(format, args...), Final: true, Settled: true}
}

// Failure says what was being done, and makes err a *service.Error. It is nil for nil.
func Failure(what string, err error) error {
	if err == nil {
		return nil
	}
	failed := service.Error{Err: err}
	if inner, ok := errors.AsType[*service.Error](err); ok {
		failed = *inner
	} else if request, ok := errors.AsType[*url.Error](err); ok {
		failed.Err = request.Err // after a redirect, the address may be a secret
	}
	failed.Err = fmt.Errorf("%s: %w", what, failed.Err)
	return &failed
}

// refusal is an answer with a status of 400 or more.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string {
	return strings.TrimSpace(fmt.Sprint(r.status, " ", http.StatusText(r.status), " ", r.text))
}

// Status is the HTTP status behind an error, or zero.
func Status(err error) int {
	refused, _ := errors.AsType[refusal](err)
	return refused.status
}

// Missing reports whether the forge has no such thing, or will not show it.
func Missing(err error) bool { return Status(err) == http.StatusNotFound }

// transport gives the token to the forge's own host alone, and makes each refusal a *service.Error,
// so that no library's reading of one matters.
type transport struct {
	site  *url.URL
	token string
	// limited is when a rate limit ends, in Unix milliseconds.
	limited atomic.Int64
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if wait := time.Until(time.UnixMilli(t.limited.Load())); wait > 0 {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, &service.Error{Err: refusal{status: http.StatusTooManyRequests}, Settled: true, RetryAfter: wait}
	}
	req = req.Clone(req.Context())
	req.Header.Del("Private-Token") // GitLab's library sends an empty one
	if req.URL.Scheme == t.site.Scheme && req.URL.Host == t.site.Host {
		req.Header.Set("Authorization", "Bearer "+t.token)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode < http.StatusBadRequest {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxAnswer)
		return resp, nil
	}
	defer resp.Body.Close()
	return nil, t.refused(resp)
}

func (t *transport) refused(resp *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 4096))
	text := fmt.Sprintf("%.300s", strings.ReplaceAll(string(body), t.token, "[token]"))
	code := resp.StatusCode
	// After a gateway's 5xx, the request may still land.
	failed := &service.Error{Err: refusal{code, text}, Settled: code < http.StatusInternalServerError}
	switch code {
	case http.StatusTooManyRequests:
		failed.RetryAfter = retryAfter(resp.Header)
		t.limited.Store(time.Now().Add(failed.RetryAfter).UnixMilli())
	case http.StatusUnauthorized, http.StatusRequestTimeout: // a token can be renewed
	default:
		failed.Final = failed.Settled
	}
	return failed
}

func retryAfter(header http.Header) time.Duration {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return max(time.Duration(seconds)*time.Second, time.Second)
	}
	if reset, err := strconv.ParseInt(header.Get("RateLimit-Reset"), 10, 64); err == nil {
		return max(time.Until(time.Unix(reset, 0)), time.Second)
	}
	return defaultWait
}

// checkRedirect lets a read go on, as to a file store. A write would turn into a read, and seem to have worked.
func checkRedirect(_ *http.Request, earlier []*http.Request) error {
	if earlier[0].Method != http.MethodGet || len(earlier) > maxRedirects {
		return Refuse("the forge redirects the request: check its url, and whether the repository has moved")
	}
	return nil
}
