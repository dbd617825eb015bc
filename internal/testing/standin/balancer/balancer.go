// Package balancer stands in for a TCP load balancer and the network around it,
// and fails as those do.
package balancer

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
)

// Balancer gives each connection to the next of its targets that accepts one.
type Balancer struct {
	listener net.Listener
	targets  []string
	turn     atomic.Uint32

	mu    sync.Mutex
	down  bool
	links map[*link]bool
}

type link struct {
	client, server net.Conn
	// deaf drops what the server sends, and mute what the client does.
	deaf, mute atomic.Bool
}

// Start listens on addr.
func Start(ctx context.Context, addr string, targets ...string) (*Balancer, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	b := &Balancer{listener: listener, targets: targets, links: map[*link]bool{}}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go b.serve(context.WithoutCancel(ctx), client)
		}
	}()
	return b, nil
}

// Addr is where clients connect.
func (b *Balancer) Addr() string { return b.listener.Addr().String() }

// Close ends every connection, and stops listening.
func (b *Balancer) Close() {
	_ = b.listener.Close()
	b.SetDown(true)
}

// SetDown cuts every connection and refuses new ones, or accepts them again.
func (b *Balancer) SetDown(down bool) {
	b.mu.Lock()
	b.down = down
	b.mu.Unlock()
	if down {
		b.Cut()
	}
}

// Cut closes the connections that are open.
func (b *Balancer) Cut() { b.each(func(l *link) { _, _ = l.client.Close(), l.server.Close() }) }

// LoseResponses has the open connections carry requests and drop all that comes back.
func (b *Balancer) LoseResponses() { b.each(func(l *link) { l.deaf.Store(true) }) }

// Silence has the open connections carry nothing, not even word that the other end has closed.
func (b *Balancer) Silence() {
	b.each(func(l *link) {
		l.deaf.Store(true)
		l.mute.Store(true)
	})
}

func (b *Balancer) each(fn func(*link)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for l := range b.links {
		fn(l)
	}
}

func (b *Balancer) serve(ctx context.Context, client net.Conn) {
	defer client.Close()
	l := &link{client: client, server: b.dial(ctx)}
	if l.server == nil {
		return
	}
	defer l.server.Close()
	b.mu.Lock()
	down := b.down
	b.links[l] = true
	b.mu.Unlock()
	if !down {
		var directions sync.WaitGroup
		directions.Go(func() { l.carry(l.client, l.server, &l.mute) })
		directions.Go(func() { l.carry(l.server, l.client, &l.deaf) })
		directions.Wait()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.links, l)
}

func (b *Balancer) dial(ctx context.Context) net.Conn {
	first := int(b.turn.Add(1))
	for i := range b.targets {
		if server, err := new(net.Dialer).DialContext(ctx, "tcp", b.targets[(first+i)%len(b.targets)]); err == nil {
			return server
		}
	}
	return nil
}

func (l *link) carry(from, to net.Conn, dropping *atomic.Bool) {
	buffer := make([]byte, 32<<10)
	for err := error(nil); err == nil; {
		var n int
		n, err = from.Read(buffer)
		if n > 0 && !dropping.Load() {
			_, err = to.Write(buffer[:n])
		}
	}
	if !l.mute.Load() {
		_ = to.Close()
	}
}
