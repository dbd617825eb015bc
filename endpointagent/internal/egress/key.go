package egress

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"superagent/endpointagent/internal/redact"
)

// Key is a credential for an HTTP API, which a command uses and never holds.
type Key struct {
	// Placeholder is what the command has instead.
	Placeholder string

	value, header, prefix string
	targets               []Target
}

// NewKey takes a header as "Name" or "Name: Word", and hosts as name:port, or a name for port 443.
func NewKey(name, value, header string, hosts []string) (Key, error) {
	k := Key{Placeholder: "placeholder-for-" + name, value: value}
	k.header, k.prefix, _ = strings.Cut(header, ":")
	if !httpguts.ValidHeaderFieldValue(value) {
		return k, errors.New("it has a line break or a control character, so no header can carry it")
	}
	for _, host := range hosts {
		t, err := ParseTarget(host)
		if !strings.Contains(host, ":") {
			t, err = ParseTarget(net.JoinHostPort(host, "443"))
			if t.Loopback() {
				err = fmt.Errorf("%s needs a port", host)
			}
		}
		if err != nil {
			return k, err
		}
		k.targets = append(k.targets, t)
	}
	return k, nil
}

// addTo keeps the command's own form of the header, if that has the placeholder.
func (k Key) addTo(h http.Header) {
	if before, after, found := strings.Cut(h.Get(k.header), k.Placeholder); found {
		h.Set(k.header, before+k.value+after)
	} else {
		h.Set(k.header, strings.TrimSpace(k.prefix+" "+k.value))
	}
}

func inTheClear(t Target) Refusal {
	return Refusal(fmt.Sprintf("The secret for %s goes only over HTTPS.", t.Site()))
}

// sendWithKeys makes one request with a route's keys, and blanks them in the answer, since some APIs repeat
// what they were sent. A redirect goes back to the command, so the next host is judged like any other.
func sendWithKeys(transport http.RoundTripper, r *http.Request, to route) (*http.Response, error) {
	switch {
	case r.URL.Scheme != "https" && !to.Loopback():
		return nil, inTheClear(to.Target)
	case r.Method == http.MethodTrace || r.Header.Get("Upgrade") == "websocket":
		return nil, Refusal(fmt.Sprintf("The secret for %s is not added to TRACE or a WebSocket.", to.Site()))
	}
	// The answer must come whole and plain, or the key could not be found in it.
	for _, name := range []string{"Range", "Request-Range", "Upgrade", "Connection", "Te"} {
		r.Header.Del(name)
	}
	r.Header.Set("Accept-Encoding", "identity")
	var values []string
	for _, key := range to.keys {
		key.addTo(r.Header)
		values = append(values, key.value)
	}
	known := redact.New(values...)
	resp, err := transport.RoundTrip(r.WithContext(untraced{r.Context()}))
	if refusal, refused := errors.AsType[Refusal](err); refused {
		return nil, refusal
	} else if err != nil { // which may quote a malformed answer
		return nil, errors.New(known.Blank(err.Error()))
	}
	body, err := plainBody(resp)
	if err != nil {
		return nil, errors.Join(err, resp.Body.Close())
	}
	// A copy, to which the transport adds no trailers.
	blanked := &http.Response{
		StatusCode: resp.StatusCode, Header: http.Header{}, ContentLength: resp.ContentLength, Request: r,
		Body: struct {
			io.Reader
			io.Closer
		}{known.Blanking(body), resp.Body},
	}
	for name, lines := range resp.Header {
		for _, line := range lines {
			blanked.Header.Add(name, known.Blank(line))
		}
	}
	return blanked, nil
}

// plainBody unpacks an answer that was compressed unasked.
func plainBody(resp *http.Response) (io.Reader, error) {
	switch encoding := strings.ToLower(strings.Join(resp.Header.Values("Content-Encoding"), ",")); {
	case resp.StatusCode == http.StatusSwitchingProtocols:
	case encoding == "" || encoding == "identity" || resp.Body == http.NoBody:
		return resp.Body, nil
	case encoding == "gzip":
		resp.Header.Del("Content-Encoding")
		resp.Header.Del("Content-Length")
		resp.ContentLength = -1
		return gzip.NewReader(resp.Body)
	}
	return nil, Refusal("An answer was withheld: it came in an encoding that could not be checked for the secret.")
}

// untraced hides the trace by which a reverse proxy passes on 1xx answers, whose headers would go unchecked.
type untraced struct{ context.Context }

func (untraced) Value(any) any { return nil }
