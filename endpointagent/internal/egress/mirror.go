package egress

import (
	"net/url"
	"path"
	"strings"
)

// Mirror is a place from which one of the owner's package managers downloads.
type Mirror struct {
	// URL has no user or password. Authorization is the header that the owner's tool would send below it.
	URL           *url.URL
	Authorization string
	// Upstream is the tool's own choice of proxy, if it has one.
	Upstream Upstream
	// Listing is a page of the mirror that shows where it keeps its files, and Links reads it.
	// A link has a path only if the tool would send its credential there too.
	Listing string
	Links   func(page []byte) []string
}

// Upstream returns the proxy through which to reach a URL, or nil.
type Upstream func(*url.URL) (*url.URL, error)

func (m Mirror) listing() string { return m.URL.JoinPath(m.Listing).String() }

func (m Mirror) at(t Target) bool {
	own, err := TargetOf(m.URL)
	return err == nil && own == t
}

// holds reports whether a URL is below the mirror's, however a server reads its path.
func (m Mirror) holds(u *url.URL) bool {
	t, err := TargetOf(u)
	below := strings.HasPrefix(path.Clean(u.Path)+"/", strings.TrimSuffix(m.URL.Path, "/")+"/")
	return err == nil && m.at(t) && u.Scheme == m.URL.Scheme && below && !strings.Contains(u.Path, "/..")
}

// Relayed is the mirror's address in plain HTTP. The proxy makes such a request itself, with the mirror's
// own scheme, and follows its redirects, so the tool needs no certificate and no other host.
// Tools go to localhost without a proxy, so a mirror there keeps its address.
func (m Mirror) Relayed() string {
	t, err := TargetOf(m.URL)
	if err != nil || t.Loopback() {
		return m.URL.String()
	}
	return "http://" + t.String() + m.URL.EscapedPath()
}
