package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/proxy"
)

const dialTime = 30 * time.Second

// Refusal says why a command may not connect somewhere.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func private(t Target) Refusal {
	return Refusal(fmt.Sprintf("%s is a private or local address. Only the machine's owner can allow it, "+
		"by adding it to hosts in the machine's policy.", t.Site()))
}

// vet holds the addresses of a host that the owner has not named to being public.
func vet(to route, addrs ...netip.Addr) error {
	if !to.named && slices.ContainsFunc(addrs, func(a netip.Addr) bool { return !public(a) }) {
		return private(to.Target)
	}
	return nil
}

// dialer checks each address as it is dialled, so a name cannot change its meaning after the check.
func dialer(to route) *net.Dialer {
	return &net.Dialer{Timeout: dialTime, Control: func(_, address string, _ syscall.RawConn) error {
		addr, err := netip.ParseAddrPort(address)
		return cmp.Or(err, vet(to, addr.Addr()))
	}}
}

// via returns the upstream proxy for a route, or nil. That proxy resolves the name again, and behind some
// no outside name resolves here, so the most that can be done is to refuse one that is seen to be private.
func (r *Rules) via(ctx context.Context, to route, scheme string) (*url.URL, error) {
	upstream, err := r.upstream(to, scheme)
	if upstream == nil || to.named {
		return upstream, err
	}
	addrs, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", to.Host)
	return upstream, vet(to, addrs...)
}

// dial opens a connection for a tunnel.
func (r *Rules) dial(ctx context.Context, to route) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTime)
	defer cancel()
	upstream, err := r.via(ctx, to, "https")
	switch {
	case err != nil:
		return nil, err
	case upstream == nil:
		return dialer(to).DialContext(ctx, "tcp", to.String())
	case strings.HasPrefix(upstream.Scheme, "socks5"):
		socks, err := proxy.FromURL(upstream, proxy.Direct)
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", to.String())
	}
	return r.connect(ctx, upstream, to.Target)
}

// connect has an HTTP proxy open a tunnel.
func (r *Rules) connect(ctx context.Context, upstream *url.URL, to Target) (net.Conn, error) {
	address, err := TargetOf(upstream)
	if err != nil {
		return nil, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address.String())
	if err != nil {
		return nil, err
	}
	if upstream.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: address.Host, RootCAs: r.Roots})
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	req := &http.Request{
		Method: http.MethodConnect, URL: &url.URL{Opaque: to.String()}, Host: to.String(), Header: http.Header{},
	}
	if upstream.User != nil {
		req.Header.Set("Proxy-Authorization", Basic(upstream.User))
	}
	_ = req.Write(conn) // reading fails too
	reader := bufio.NewReader(conn)
	resp, err := http.ReadResponse(reader, req) //nolint:bodyclose // the rest is the tunnel
	if err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("the upstream proxy %s answered %d", address, resp.StatusCode)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return buffered{conn, reader}, nil
}

// Basic is the Authorization header for a user and a password.
func Basic(user *url.Userinfo) string {
	password, _ := user.Password()
	req := http.Request{Header: http.Header{}}
	req.SetBasicAuth(user.Username(), password)
	return req.Header.Get("Authorization")
}
