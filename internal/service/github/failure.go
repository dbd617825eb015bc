package github

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"superagent/internal/service"
	"superagent/internal/service/forgekit"
)

// defaultWait is what GitHub asks for when a limit names no time.
const defaultWait = time.Minute

// Failure says what err means for trying again, as a *service.Error. It is nil for nil.
func Failure(what string, err error) error {
	if err == nil {
		return nil
	}
	failed := service.Error{}
	code := status(err)
	if inner, ok := errors.AsType[*service.Error](err); ok {
		failed = *inner
	} else if wait := retryAfter(err); wait > 0 {
		failed.Settled, failed.RetryAfter = true, wait
	} else if code >= 400 && code < 500 { // after a gateway's 5xx, the request may still land
		failed.Settled, failed.Final = true, code != http.StatusUnauthorized
	}
	failed.Err = fmt.Errorf("%s: %w", what, err)
	return &failed
}

// refuse is an error that trying again cannot help.
func refuse(format string, args ...any) error { return forgekit.Refuse(format, args...) }

// status is the HTTP status behind err, or zero.
func status(err error) int {
	if refused, ok := errors.AsType[*github.ErrorResponse](err); ok && refused.Response != nil {
		return refused.Response.StatusCode
	}
	return 0
}

// retryAfter is zero unless err is a rate limit, which go-github recognises only in some 403s.
func retryAfter(err error) time.Duration {
	if limit, ok := errors.AsType[*github.RateLimitError](err); ok {
		return wait(limit.Response, max(time.Until(limit.Rate.Reset.Time), time.Second))
	}
	if limit, ok := errors.AsType[*github.AbuseRateLimitError](err); ok {
		if limit.RetryAfter == nil {
			return defaultWait
		}
		return max(*limit.RetryAfter, time.Second)
	}
	refused, _ := errors.AsType[*github.ErrorResponse](err)
	switch code := status(err); {
	case code == http.StatusTooManyRequests, code == http.StatusForbidden &&
		strings.Contains(refused.Message, "rate limit"):
		return wait(refused.Response, defaultWait)
	case code == http.StatusForbidden:
		return wait(refused.Response, 0)
	}
	return 0
}

// wait is the time that resp's headers ask for, if they do.
func wait(resp *http.Response, otherwise time.Duration) time.Duration {
	if resp == nil {
		return otherwise
	}
	if seconds, err := strconv.Atoi(resp.Header.Get("Retry-After")); err == nil {
		return max(time.Duration(seconds)*time.Second, time.Second)
	}
	reset, err := strconv.ParseInt(resp.Header.Get("X-RateLimit-Reset"), 10, 64)
	if err == nil && resp.Header.Get("X-RateLimit-Remaining") == "0" {
		return max(time.Until(time.Unix(reset, 0)), time.Second)
	}
	return otherwise
}
