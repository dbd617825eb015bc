package egress

import (
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/http/httputil"
	"net/textproto"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const token = "planted/api-token"

// echo is an API that repeats its key in every way that it can.
func echo(w http.ResponseWriter, r *http.Request) {
	key := r.Header.Get("X-Key")
	w.Header().Set("X-Valid", fmt.Sprint(strings.HasSuffix(key, token)))
	switch r.URL.Path {
	case "/header":
		w.Header().Set("X-Seen", key)
		w.WriteHeader(http.StatusEarlyHints)
	case "/trailer":
		w.Header().Set("Trailer", "X-Seen")
		fmt.Fprint(w, "body")
		w.Header().Set("X-Seen", key)
	case "/pieces":
		for _, letter := range key {
			fmt.Fprintf(w, "%c", letter)
			w.(http.Flusher).Flush()
		}
	case "/base64":
		fmt.Fprint(w, base64.StdEncoding.EncodeToString([]byte(key)))
	case "/gzip", "/br":
		w.Header().Set("Content-Encoding", r.URL.Path[1:])
		packed := gzip.NewWriter(w)
		fmt.Fprint(packed, key)
		packed.Close()
	case "/moved":
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
	default:
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(key))
	}
}

func TestAKeyGoesToItsHostAloneAndNeverComesBack(t *testing.T) {
	api, other := httptest.NewTLSServer(http.HandlerFunc(echo)), httptest.NewServer(http.HandlerFunc(echo))
	defer api.Close()
	defer other.Close()
	key, err := NewKey("API", token, "X-Key: Token", []string{api.Listener.Addr().String()})
	require.NoError(t, err)
	authority, err := NewAuthority()
	require.NoError(t, err)
	rules := &Rules{Hosts: []string{other.Listener.Addr().String()}, Roots: x509.NewCertPool(), Authority: authority}
	rules.Roots.AddCert(api.Certificate())
	rules.Roots.AddCert(authority.cert)
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go (&Proxy{Rules: rules, Keys: func() []Key { return []Key{key} }, Refused: func(Refusal) {}}).Serve(t.Context(), l)
	client := http.Client{Transport: &http.Transport{
		Proxy: http.ProxyURL(address(t, "http://"+l.Addr().String())), TLSClientConfig: &tls.Config{RootCAs: rules.Roots},
	}}

	stars := strings.Repeat("*", len(token))
	for _, c := range []struct{ method, path, header, want string }{
		{"POST", "/", "", "Token " + stars},
		{"GET", "/", "X-Key: Own " + key.Placeholder, "Own " + stars},
		{"GET", "/", "Range: bytes=6-12", "Token " + stars},
		{"GET", "/header", "", "X-Seen: Token " + stars},
		{"GET", "/trailer", "Te: trailers", "X-Valid: true"},
		{"GET", "/pieces", "", "Token " + stars},
		{"GET", "/base64", "", stars},
		{"GET", "/gzip", "", "Token " + stars},
		{"GET", "/br", "", "withheld"},
		{"TRACE", "/", "", "not added to TRACE"},
		{"GET", "/moved?to=/", "", "X-Valid: true"},
		{"GET", "/moved?to=" + other.URL, "", "X-Valid: false"},
	} {
		var early string
		ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{
			Got1xxResponse: func(_ int, h textproto.MIMEHeader) error { early = fmt.Sprint(h); return nil },
		})
		req, err := http.NewRequestWithContext(ctx, c.method, api.URL+c.path, nil)
		require.NoError(t, err)
		if name, value, found := strings.Cut(c.header, ": "); found {
			req.Header.Set(name, value)
		}
		resp, err := client.Do(req)
		require.NoError(t, err, c)
		head, _ := httputil.DumpResponse(resp, false)
		body, err := io.ReadAll(resp.Body)
		require.NoError(t, err, c)
		require.NoError(t, resp.Body.Close())
		seen := fmt.Sprint(early, string(head), string(body), resp.Trailer)
		assert.Contains(t, seen, c.want, c)
		assert.NotContains(t, seen, "planted", c)
	}
}

// This one dials and resolves nothing.
func TestAKeyNeverCrossesANetworkInTheClear(t *testing.T) {
	key, err := NewKey("API", token, "X-Key", []string{"api.example.com"})
	require.NoError(t, err)
	p := &Proxy{
		Rules: &Rules{}, Keys: func() []Key { return []Key{key} },
		Ask: func(context.Context, string) error { return Refusal("asked") },
	}
	_, err = p.admit(t.Context(), Target{"api.example.com", 80})
	require.ErrorContains(t, err, "only over HTTPS")
	_, err = p.admit(t.Context(), Target{"api.example.com", 8443})
	require.ErrorContains(t, err, "asked")

	to, err := p.admit(t.Context(), Target{"api.example.com", 443})
	require.NoError(t, err)
	plain := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://api.example.com:443/", nil)
	_, err = sendWithKeys(nil, plain, to) //nolint:bodyclose // there is none
	require.ErrorContains(t, err, "only over HTTPS")
}

func TestAKeyThatCouldNotWorkIsRefused(t *testing.T) {
	_, err := NewKey("API", "two\nlines long", "X-Key", []string{"api.example.com"})
	require.ErrorContains(t, err, "line break")
	_, err = NewKey("API", token, "X-Key", []string{"localhost"})
	require.ErrorContains(t, err, "needs a port")
	_, err = NewKey("API", token, "X-Key", []string{"localhost:99999"})
	require.ErrorContains(t, err, "not a host and a port")
}
