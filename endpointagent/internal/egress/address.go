package egress

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Target is where a command wants to connect.
type Target struct {
	// Host is a name in lower case, or an address.
	Host string
	Port int
}

var hostName = regexp.MustCompile(`^([a-z0-9_-]{1,63}\.)*[a-z][a-z0-9_-]{0,62}$`)

// ParseTarget reads host:port. It refuses names that end in a number, which some resolvers take for addresses.
func ParseTarget(hostPort string) (Target, error) {
	host, digits, err := net.SplitHostPort(hostPort)
	port, portErr := strconv.ParseUint(digits, 10, 16)
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if addr, addrErr := netip.ParseAddr(host); addrErr == nil && addr.Zone() == "" {
		host = addr.Unmap().String()
	} else if len(host) > 253 || !hostName.MatchString(host) {
		host = ""
	}
	if err != nil || portErr != nil || port == 0 || host == "" {
		return Target{}, fmt.Errorf("%.100q is not a host and a port", hostPort)
	}
	return Target{host, int(port)}, nil
}

// TargetOf returns where an http or https URL leads.
func TargetOf(u *url.URL) (Target, error) {
	port := u.Port()
	switch {
	case u.Scheme != "http" && u.Scheme != "https":
		return Target{}, fmt.Errorf("%.100q is not an http or https address", u.Redacted())
	case port == "" && u.Scheme == "http":
		port = "80"
	case port == "":
		port = "443"
	}
	return ParseTarget(net.JoinHostPort(u.Hostname(), port))
}

func (t Target) String() string { return net.JoinHostPort(t.Host, strconv.Itoa(t.Port)) }

// Site is what an owner is asked about. The web's two ports count as one.
func (t Target) Site() string {
	if t.Port == 80 || t.Port == 443 {
		return t.Host
	}
	return t.String()
}

// Loopback reports whether it is on this computer by its name alone.
func (t Target) Loopback() bool {
	addr, _ := netip.ParseAddr(t.Host)
	return t.Host == "localhost" || addr.IsLoopback()
}

// matches takes a name, *.name or name:port.
func (t Target) matches(pattern string) bool {
	if host, port, err := net.SplitHostPort(pattern); err == nil {
		return port == strconv.Itoa(t.Port) && t.matches(host)
	}
	pattern = strings.ToLower(pattern)
	if domain, wild := strings.CutPrefix(pattern, "*."); wild {
		return strings.HasSuffix(t.Host, "."+domain)
	}
	return t.Host == pattern
}

// mayBePublic is false for what needs no resolver to be known as private.
func (t Target) mayBePublic() bool {
	if addr, err := netip.ParseAddr(t.Host); err == nil {
		return public(addr)
	}
	return strings.Contains(t.Host, ".") && !t.matches("*.localhost") &&
		!t.matches("*.local") && !t.matches("*.internal")
}

// reserved are the ranges, besides those that netip knows, that lead inside a network or a cloud.
var reserved = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),    // carriers, and Tailscale
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("::/96"),
	netip.MustParsePrefix("64:ff9b:1::/48"),
	netip.MustParsePrefix("2001::/32"), // Teredo and 6to4 hold IPv4 addresses
	netip.MustParsePrefix("2002::/16"),
	netip.MustParsePrefix("fec0::/10"),
}

var nat64 = netip.MustParsePrefix("64:ff9b::/96")

// public reports whether an address is on the internet, and is not this computer's own.
func public(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	inside := slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(addr) })
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !inside && !own(addr)
}

func own(addr netip.Addr) bool {
	list, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(list, func(a net.Addr) bool {
		prefix, err := netip.ParsePrefix(a.String())
		return err == nil && prefix.Addr().Unmap() == addr
	})
}
