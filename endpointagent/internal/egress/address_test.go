package egress

import (
	"context"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Nothing here dials or resolves: these are the decisions that come before.

var inside = []string{
	"127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1",
	"192.168.1.1", "169.254.169.254", "100.100.100.200", "168.63.129.16",
	"224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1",
	"fd00:ec2::254", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::",
}

func TestANameThatResolvesInsideIsRefusedUnlessTheOwnerNamedIt(t *testing.T) {
	outside := netip.MustParseAddr("203.0.113.7")
	to := route{Target: Target{"cdn.example.com", 443}}
	require.NoError(t, vet(to, outside, netip.MustParseAddr("64:ff9b::cb00:7107")))
	for _, text := range inside {
		addr := netip.MustParseAddr(text)
		require.ErrorContains(t, vet(to, outside, addr), "cdn.example.com is a private or local address", text)
		require.Error(t, dialer(to).Control("tcp", netip.AddrPortFrom(addr, 443).String(), nil), text)
		require.NoError(t, vet(route{Target: to.Target, named: true}, addr), text)
	}
}

func TestTheOwnerIsNeverAskedAboutWhatIsPlainlyInside(t *testing.T) {
	var asked []string
	p := &Proxy{
		Rules: &Rules{}, Ask: func(_ context.Context, site string) error { asked = append(asked, site); return nil },
	}
	for _, host := range append([]string{
		"localhost", "db", "app.localhost", "printer.local", "metadata.google.internal",
	}, inside...) {
		_, err := p.admit(t.Context(), Target{host, 80})
		require.ErrorContains(t, err, "private or local", host)
	}
	for _, port := range []int{80, 443, 8443} {
		_, err := p.admit(t.Context(), Target{"example.com", port})
		require.NoError(t, err)
	}
	assert.Equal(t, []string{"example.com", "example.com", "example.com:8443"}, asked)
}

func TestATargetHasOneSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"Example.COM.:443": "example.com:443", "[::ffff:10.0.0.1]:80": "10.0.0.1:80",
	} {
		got, err := ParseTarget(text)
		require.NoError(t, err)
		assert.Equal(t, want, got.String())
	}
	for _, text := range []string{
		"2130706433:80", "0x7f.1:80", "127.1:80", "[fe80::1%eth0]:80",
		"a b.com:80", "a.com\n:80", "a.com:0", "a.com", ":80",
	} {
		_, err := ParseTarget(text)
		assert.Error(t, err, text)
	}
}

func TestHostsTakeNamesWildcardsAndPorts(t *testing.T) {
	rules := &Rules{Hosts: []string{"Git.example.com", "*.corp.example", "db.example.com:5432"}}
	for target, want := range map[Target]bool{
		{"git.example.com", 22}: true, {"a.b.corp.example", 443}: true, {"db.example.com", 5432}: true,
		{"corp.example", 443}: false, {"evilcorp.example", 443}: false,
		{"db.example.com", 443}: false, {"git.example.com.evil.example", 443}: false,
	} {
		assert.Equal(t, want, rules.route(target).named, target)
	}
}
