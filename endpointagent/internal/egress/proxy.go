package egress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/netutil"
)

// maxConnections keeps one command from using up the worker's descriptors. More wait their turn.
const maxConnections = 256

// quiet drops net/http's complaints about a command's connections, of which the command itself is told.
var quiet = log.New(io.Discard, "", 0)

// Proxy serves one command.
type Proxy struct {
	Rules *Rules
	// Lend has it add the owner's credentials to what is read from their mirrors.
	Lend bool
	// Keys returns those that may be used just now, if it is set.
	Keys func() []Key
	// Ask decides on a site that the rules do not name. It may wait for a person, and refuses with a Refusal.
	Ask func(ctx context.Context, site string) error
	// Refused hears of each refusal, since most programs hide a proxy's words.
	Refused func(Refusal)

	transports transports
}

// Serve is an HTTP proxy on a listener. Once ctx ends, the listener and all connections are closed.
func (p *Proxy) Serve(ctx context.Context, l net.Listener) {
	defer p.transports.close()
	serve(ctx, netutil.LimitListener(l, maxConnections), func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			p.tunnel(ctx, w, r)
			return
		}
		t, err := TargetOf(r.URL)
		if err != nil {
			p.fail(w, err)
			return
		}
		to, err := p.admit(r.Context(), t)
		if err != nil {
			p.fail(w, err)
			return
		}
		p.relay(w, r, to)
	})
}

// Forward joins each connection on a listener to one of Rules.Local, until ctx ends.
func (p *Proxy) Forward(ctx context.Context, l net.Listener, t Target) {
	defer p.transports.close()
	l = netutil.LimitListener(l, maxConnections)
	context.AfterFunc(ctx, func() { _ = l.Close() })
	for {
		conn, err := l.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			if to, err := p.admit(ctx, t); err == nil {
				_ = p.join(ctx, to, func() (net.Conn, error) { return conn, nil }) // it sees the connection close
			}
		}()
	}
}

func serve(ctx context.Context, l net.Listener, handler http.HandlerFunc) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, IdleTimeout: time.Minute, ErrorLog: quiet}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	_ = server.Serve(l)
}

func (p *Proxy) route(t Target) route {
	if p.Keys == nil {
		return p.Rules.route(t)
	}
	return p.Rules.route(t, p.Keys()...)
}

// admit asks before any name is resolved, since a look-up alone can carry data out.
func (p *Proxy) admit(ctx context.Context, t Target) (route, error) {
	to := p.route(t)
	switch {
	case len(to.keys) == 0 && len(to.mirrors) == 0 && t.Port == 80 && len(p.route(Target{t.Host, 443}).keys) > 0:
		return to, inTheClear(t)
	case to.named:
		for _, m := range to.mirrors {
			p.Rules.learn(ctx, p.client(), m)
		}
		return to, nil
	case !t.mayBePublic():
		return to, private(t)
	case len(to.mirrors) > 0:
		return to, nil
	}
	return to, p.Ask(ctx, t.Site())
}

// fail answers with the reason, in the status line too: of a refused tunnel, programs show no more than that.
func (p *Proxy) fail(w http.ResponseWriter, err error) {
	status := http.StatusBadGateway
	if refusal, refused := errors.AsType[Refusal](err); refused {
		status, err = http.StatusForbidden, refusal
		p.Refused(refusal)
	}
	conn, _, hijackErr := http.NewResponseController(w).Hijack()
	if hijackErr != nil {
		return
	}
	defer conn.Close()
	text := "superagent sandbox: " + strings.Join(strings.Fields(err.Error()), " ")
	fmt.Fprintf(conn,
		"HTTP/1.1 %d %s\r\nContent-Type: text/plain\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%[2]s\n",
		status, text, len(text)+1)
}

// Variables point programs at a proxy on a port of localhost.
func Variables(port int) (env []string) {
	for _, name := range []string{
		"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "npm_config_proxy", "npm_config_https_proxy",
		"YARN_HTTP_PROXY", "YARN_HTTPS_PROXY", "PIP_PROXY", "CARGO_HTTP_PROXY",
	} {
		env = append(env, fmt.Sprintf("%s=http://127.0.0.1:%d", name, port))
	}
	for _, name := range []string{"NO_PROXY", "no_proxy", "npm_config_noproxy"} {
		env = append(env, name+"=localhost,127.0.0.1,::1,0.0.0.0")
	}
	return append(env, "NODE_USE_ENV_PROXY=1")
}

// JavaOptions do the same for Maven and Gradle, which read none of those.
func JavaOptions(port int) string {
	return fmt.Sprintf(
		"-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=%[1]d -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=%[1]d "+
			"-Daether.connector.http.useSystemProperties=true -Daether.transport.apache.useSystemProperties=true", port)
}
