package egress

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/fakemirror"
)

func address(t *testing.T, text string) *url.URL {
	u, err := url.Parse(text)
	require.NoError(t, err)
	return u
}

// through serves a proxy whose only way out is an upstream on loopback, and returns a command's way to get a page.
func through(t *testing.T, mirror *fakemirror.Server, upstream string, lend bool) func(page string) (int, string) {
	authority, err := NewAuthority()
	require.NoError(t, err)
	roots, via := x509.NewCertPool(), address(t, upstream)
	require.True(t, roots.AppendCertsFromPEM(append(mirror.Certificate(), authority.PEM()...)))
	rules := &Rules{
		Mirrors: []Mirror{
			{URL: address(t, "https://"+fakemirror.Host+"/npm/"), Authorization: "Bearer " + fakemirror.Password},
		},
		Upstream: func(*url.URL) (*url.URL, error) { return via, nil }, Roots: roots, Authority: authority,
	}
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go (&Proxy{Rules: rules, Lend: lend, Refused: func(Refusal) {}}).Serve(t.Context(), l)
	transport := &http.Transport{
		Proxy: http.ProxyURL(address(t, "http://"+l.Addr().String())), TLSClientConfig: &tls.Config{RootCAs: roots},
	}
	return func(page string) (int, string) {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+fakemirror.Host+page, nil)
		require.NoError(t, err)
		resp, err := transport.RoundTrip(req)
		require.NoError(t, err)
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		require.NoError(t, err)
		return resp.StatusCode, string(body)
	}
}

func TestAMirrorIsReachedThroughEitherKindOfUpstream(t *testing.T) {
	mirror := fakemirror.New()
	defer mirror.Close()
	for _, upstream := range []string{mirror.Proxy(), mirror.SOCKS()} {
		status, body := through(t, mirror, upstream, true)("/npm/seven")
		assert.Equal(t, http.StatusOK, status, upstream)
		assert.Contains(t, body, "tarball", upstream)

		_, body = through(t, mirror, upstream, false)("/npm/seven")
		assert.Equal(t, "who are you?\n", body,
			"with nothing to lend it is a plain tunnel, and the mirror itself answers")
	}
}

func TestARedirectIsFollowedAndTheCredentialStaysBelowItsMirror(t *testing.T) {
	mirror := fakemirror.New()
	defer mirror.Close()
	get := through(t, mirror, mirror.Proxy(), true)
	for to, want := range map[string]string{
		"/npm/seven": "tarball", "/cargo/config.json": "who are you?",
		"http://" + fakemirror.Elsewhere: "hello from " + fakemirror.Elsewhere,
	} {
		_, body := get("/npm/moved?to=" + url.QueryEscape(to))
		assert.Contains(t, body, want, to)
	}
}

// This one dials and resolves nothing.
func TestAHostThatOnlyAListingNamesNeedsNoQuestionButMustBePublic(t *testing.T) {
	file := filepath.Join(t.TempDir(), "listings.json")
	m := Mirror{URL: address(t, "https://mirror.example.com/index/"), Listing: "config.json", Authorization: "token"}
	links := []string{
		"https://files.example.com/crates", "https://mirror.example.com/crates",
		"https://mirror.example.com", "https://localhost",
	}
	for _, host := range inside {
		links = append(links, "https://"+net.JoinHostPort(host, "443"))
	}
	OpenListings(file).remember(m, links)

	p := &Proxy{Rules: &Rules{Mirrors: []Mirror{m}, Listings: OpenListings(file)}}
	to, err := p.admit(t.Context(), Target{"files.example.com", 443})
	require.NoError(t, err)
	require.ErrorContains(t, dialer(to).Control("tcp", "10.1.2.3:443", nil), "private or local")
	for _, host := range append([]string{"localhost"}, inside...) {
		target, err := ParseTarget(net.JoinHostPort(host, "443"))
		require.NoError(t, err)
		_, err = p.admit(t.Context(), target)
		require.ErrorContains(t, err, "private or local", host)
	}

	var lent []string
	for _, store := range p.Rules.Listings.stores(m) {
		if store.Authorization != "" {
			lent = append(lent, store.URL.String())
		}
	}
	assert.Equal(t, []string{"https://mirror.example.com/crates"}, lent)

	p.Rules.Hosts = []string{"files.example.com"}
	assert.True(t, p.Rules.route(to.Target).named, "the owner can name it")
	p.Rules.Mirrors = nil
	assert.Empty(t, p.Rules.route(to.Target).mirrors, "it goes with its mirror")
}
