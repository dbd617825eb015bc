package email

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"strings"
	"time"

	"superagent/internal/config"
)

const dialTime = 20 * time.Second

var ports = map[string]string{"imap": "143", "imaps": "993", "smtp": "587", "smtps": "465"}

type security int

const (
	implicitTLS security = iota
	startTLS
	cleartext
)

// endpoint is a server, and how the way to it is protected.
type endpoint struct {
	addr     string
	security security
	tls      *tls.Config
}

func newEndpoint(address string) (endpoint, error) {
	u, err := url.Parse(address)
	if err != nil || ports[u.Scheme] == "" || u.Hostname() == "" {
		return endpoint{}, errors.New("a mail server's URL must start with imaps://, imap://, smtps:// or smtp://")
	}
	e := endpoint{
		addr: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), ports[u.Scheme])),
		tls:  &tls.Config{ServerName: u.Hostname()},
	}
	switch {
	case strings.HasSuffix(u.Scheme, "s"):
		e.security = implicitTLS
	case config.OnLoopback(u):
		e.security = cleartext
	default:
		e.security = startTLS
	}
	return e, nil
}

// dial opens a connection that closes when ctx ends, as neither protocol's client takes a context.
func (e endpoint) dial(ctx context.Context) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTime}).DialContext(ctx, "tcp", e.addr)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	if e.security == implicitTLS {
		return tls.Client(conn, e.tls), nil
	}
	return conn, nil
}
