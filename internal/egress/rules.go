// Package egress is the proxy by which sandboxed commands reach the network. It runs outside the
// sandbox, so it decides where they may connect, and holds the credentials that they may not.
package egress

import (
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"
)

// maxListing is the most that is read of a mirror's Listing.
const maxListing = 4 << 20

// Rules say what a machine's owner lets every command reach, and by which way.
type Rules struct {
	Mirrors []Mirror
	// Defaults returns the mirrors that are slow to find. It is called only for a host that is not known otherwise.
	Defaults func() []Mirror
	// Hosts are patterns: name, *.name or name:port. Open stands for every host.
	Hosts []string
	Open  bool
	// Upstream is for whatever has none of its own.
	Upstream Upstream
	// Roots are the certificates that the owner's tools trust, or nil for the system's.
	Roots *x509.CertPool
	// Authority lets the proxy speak for a mirror that needs a credential.
	Authority *Authority

	mu sync.Mutex
	// learnt are the hosts that listings have named, and listed the listings that have been read.
	learnt []Mirror
	listed []string
}

// route is how the proxy reaches a target.
type route struct {
	Target
	// named is set if the owner's policy or tools name the host, which may then be a private one.
	named bool
	// mirrors are those that are at the target.
	mirrors []Mirror
}

func (r *Rules) route(t Target) route {
	at := func(mirrors []Mirror) []Mirror {
		return slices.DeleteFunc(slices.Clone(mirrors), func(m Mirror) bool { return !m.at(t) })
	}
	r.mu.Lock()
	mirrors := at(slices.Concat(r.Mirrors, r.learnt))
	r.mu.Unlock()
	listed := r.Open || slices.ContainsFunc(r.Hosts, t.matches)
	if len(mirrors) == 0 && !listed && r.Defaults != nil {
		mirrors = at(r.Defaults())
	}
	return route{Target: t, named: listed || len(mirrors) > 0, mirrors: mirrors}
}

// upstream returns the proxy that the owner's tools would use for a route, or nil.
func (r *Rules) upstream(to route, scheme string) (*url.URL, error) {
	choose := r.Upstream
	if i := slices.IndexFunc(to.mirrors, func(m Mirror) bool { return m.Upstream != nil }); i >= 0 {
		choose = to.mirrors[i].Upstream
	}
	if choose == nil {
		return nil, nil
	}
	return choose(&url.URL{Scheme: scheme, Host: to.String()})
}

// Local returns what the owner names on their own localhost, which a sandbox's is not.
func (r *Rules) Local() (targets []Target) {
	add := func(t Target, err error) {
		if err == nil && t.Loopback() && !slices.ContainsFunc(targets, func(o Target) bool { return o.Port == t.Port }) {
			targets = append(targets, t)
		}
	}
	for _, m := range r.Mirrors {
		add(TargetOf(m.URL))
	}
	for _, pattern := range r.Hosts {
		add(ParseTarget(pattern))
	}
	return targets
}

// learn finds where a mirror keeps its files, when it is first used. If that fails, the next use tries again.
func (r *Rules) learn(ctx context.Context, client *http.Client, m Mirror) {
	listing := m.URL.JoinPath(m.Listing).String()
	r.mu.Lock()
	known := m.Listing == "" || slices.Contains(r.listed, listing)
	r.mu.Unlock()
	if known {
		return
	}
	page, err := fetch(ctx, client, listing)
	if err != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.listed = append(r.listed, listing)
	for _, link := range m.Links(page) {
		u, err := url.Parse(link)
		if err != nil {
			continue
		}
		t, err := TargetOf(u)
		if err == nil && !m.at(t) && !slices.ContainsFunc(r.learnt, func(o Mirror) bool { return o.at(t) }) {
			r.learnt = append(r.learnt, Mirror{URL: &url.URL{Scheme: u.Scheme, Host: u.Host}, Upstream: m.Upstream})
		}
	}
}

// fetch returns nothing for a page that is not there, since an error page's links mean nothing.
func fetch(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	switch {
	case resp.StatusCode == http.StatusNotFound:
		return nil, nil
	case resp.StatusCode != http.StatusOK:
		return nil, &url.Error{Op: "Get", URL: address, Err: errors.New(resp.Status)}
	}
	return io.ReadAll(io.LimitReader(resp.Body, maxListing))
}
