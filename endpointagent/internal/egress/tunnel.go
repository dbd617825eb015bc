package egress

import (
	"bufio"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
)

// tlsHandshake is the first byte of a TLS connection.
const tlsHandshake = 0x16

// tunnel answers CONNECT.
func (p *Proxy) tunnel(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	t, err := ParseTarget(r.Host)
	if err != nil {
		p.fail(w, err)
		return
	}
	to, err := p.admit(r.Context(), t)
	if err != nil {
		p.fail(w, err)
		return
	}
	err = p.join(ctx, to, func() (net.Conn, error) {
		conn, rest, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return nil, err
		}
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n") // what follows fails too
		return buffered{conn, rest.Reader}, nil
	})
	if err != nil {
		p.fail(w, err)
	}
}

// join carries a connection to where it goes. It is accepted only once the other end is there.
func (p *Proxy) join(ctx context.Context, to route, accept func() (net.Conn, error)) error {
	if len(to.keys) > 0 ||
		p.Lend && slices.ContainsFunc(to.mirrors, func(m Mirror) bool { return m.Authorization != "" }) {
		return p.intercept(ctx, to, accept)
	}
	far, err := p.Rules.dial(ctx, to)
	if err != nil {
		return err
	}
	defer far.Close()
	near, err := accept()
	if err != nil {
		return err
	}
	defer near.Close()
	defer context.AfterFunc(ctx, func() { _ = far.Close() })()
	go func() {
		_, _ = io.Copy(far, near)
		if half, can := far.(interface{ CloseWrite() error }); can {
			_ = half.CloseWrite() // the answer may still come
		} else {
			_ = far.Close()
		}
	}()
	_, _ = io.Copy(near, far)
	return nil
}

// intercept speaks for a host, so that each request can be given its credential.
func (p *Proxy) intercept(ctx context.Context, to route, accept func() (net.Conn, error)) error {
	conn, err := accept()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	reader, scheme := bufio.NewReader(conn), "http"
	l := &single{Conn: buffered{conn, reader}, closed: make(chan struct{})}
	l.next = l
	if first, _ := reader.Peek(1); len(first) > 0 && first[0] == tlsHandshake {
		l.next, scheme = tls.Server(l, p.Rules.Authority.speakFor(to.Host)), "https"
	}
	serve(ctx, singleListener{l}, func(w http.ResponseWriter, r *http.Request) {
		r.URL.Scheme = scheme
		p.relay(w, r, to)
	})
	return nil
}

// buffered is a connection of which some may have been read ahead.
type buffered struct {
	net.Conn
	reader *bufio.Reader
}

func (b buffered) Read(p []byte) (int, error) { return b.reader.Read(p) }

// single is a connection that says when it has been closed.
type single struct {
	net.Conn
	// next is what its listener has yet to hand out.
	next   net.Conn
	once   sync.Once
	closed chan struct{}
}

func (s *single) Close() error {
	s.once.Do(func() { close(s.closed) })
	return s.Conn.Close()
}

// singleListener hands out one connection, and ends with it.
type singleListener struct{ *single }

func (l singleListener) Addr() net.Addr { return l.LocalAddr() }

func (l singleListener) Accept() (conn net.Conn, err error) {
	conn, l.next = l.next, nil
	if conn == nil {
		<-l.closed
		return nil, net.ErrClosed
	}
	return conn, nil
}
