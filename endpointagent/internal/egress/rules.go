// Package egress is the proxy by which sandboxed commands reach the network. It runs outside the
// sandbox, so it decides where they may connect, and holds the credentials that they may not.
package egress

import (
	"crypto/x509"
	"net/url"
	"slices"
	"sync"
)

// Rules say what a machine's owner lets every command reach, and by which way.
type Rules struct {
	Mirrors []Mirror
	// Defaults returns the mirrors that are slow to find. It is called only for a host that is not known otherwise.
	Defaults func() []Mirror
	// Hosts are patterns: name, *.name or name:port.
	Hosts []string
	// Upstream is for whatever has none of its own.
	Upstream Upstream
	// Roots are the certificates that the owner's tools trust, or nil for the system's.
	Roots *x509.CertPool
	// Authority lets the proxy speak for a host that needs a credential.
	Authority *Authority
	// Listings is needed if a mirror has a Listing.
	Listings *Listings

	// learnt is the set of listings that these rules have read.
	learnt sync.Map
}

// route is how the proxy reaches a target.
type route struct {
	Target
	// named is set if the owner's policy or tools name the host, which may then be a private one.
	// A mirror's word is not the owner's: a host that only its listing names must be public.
	named bool
	// mirrors are those that are at the target, and then their stores.
	mirrors []Mirror
	// keys are those of the command's that are for the target.
	keys []Key
}

func (r *Rules) route(t Target, keys ...Key) route {
	to := r.among(r.Mirrors, t)
	to.keys = slices.DeleteFunc(slices.Clone(keys), func(k Key) bool { return !slices.Contains(k.targets, t) })
	to.named = to.named || len(to.keys) > 0 || slices.ContainsFunc(r.Hosts, t.matches)
	if len(to.mirrors) == 0 && !to.named && r.Defaults != nil {
		return r.among(r.Defaults(), t)
	}
	return to
}

func (r *Rules) among(mirrors []Mirror, t Target) route {
	all := slices.Clone(mirrors)
	for _, m := range mirrors {
		all = append(all, r.Listings.stores(m)...)
	}
	return route{
		Target: t, named: slices.ContainsFunc(mirrors, func(m Mirror) bool { return m.at(t) }),
		mirrors: slices.DeleteFunc(all, func(m Mirror) bool { return !m.at(t) }),
	}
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
func (r *Rules) Local(keys ...Key) (targets []Target) {
	add := func(t Target, err error) {
		if err == nil && t.Loopback() &&
			!slices.ContainsFunc(targets, func(o Target) bool { return o.Port == t.Port }) {
			targets = append(targets, t)
		}
	}
	for _, key := range keys {
		for _, t := range key.targets {
			add(t, nil)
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
