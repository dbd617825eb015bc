package calendar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"superagent/internal/config"
)

const (
	fetchTime    = 30 * time.Second
	maxRedirects = 5
)

var client = &http.Client{Timeout: fetchTime, CheckRedirect: func(next *http.Request, via []*http.Request) error {
	next.Header.Del("Referer") // it would hand on the secret address
	if first := via[0].URL; next.URL.Scheme != "https" && (first.Scheme == "https" || next.URL.Host != first.Host) {
		return errors.New("it redirects to an address without TLS")
	}
	if len(via) > maxRedirects {
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	}
	return nil
}}

// Fetch downloads and parses a feed. No error holds the feed's address.
func Fetch(ctx context.Context, feed config.Calendar) (*Calendar, error) {
	data, err := download(ctx, feed.URL)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if err != nil {
		return nil, fmt.Errorf("fetch the calendar of %s: %w", feed.Person, err)
	}
	return Parse(data, named(feed.TimeZone))
}

func download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if request.URL.Scheme == "webcal" {
		request.URL.Scheme = "https"
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return io.ReadAll(io.LimitReader(response.Body, MaxSize+1))
}
