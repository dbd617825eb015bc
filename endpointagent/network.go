package endpointagent

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"

	"superagent/endpointagent/internal/egress"
	"superagent/endpointagent/internal/sandbox"
)

// localhost is what the running jobs of one task share.
type localhost struct {
	sandbox.Loopback
	jobs int
	// keys name the secrets that its forwarded ports add, once for each running job that asked.
	keys []string
	// stop ends the forwarding of the owner's own ports.
	stop context.CancelFunc
}

// sharers are the jobs that have one localhost. Those that are not trusted have their
// own, since whoever is on a localhost can use the proxy of any job there.
type sharers struct {
	task    string
	trusted bool
}

// localhosts are those of the tasks that have jobs in the sandbox.
type localhosts struct {
	mu     sync.Mutex
	byTask map[sharers]*localhost
}

// join returns a task's localhost. Its first job opens it, and the last to leave closes it.
func (l *localhosts) join(
	task sharers, open func(context.Context) (sandbox.Loopback, error),
) (_ sandbox.Loopback, leave func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byTask[task] == nil {
		ctx, stop := context.WithCancel(context.Background())
		loopback, err := open(ctx)
		if err != nil {
			stop()
			return loopback, nil, err
		}
		l.byTask[task] = &localhost{Loopback: loopback, stop: stop}
	}
	shared := l.byTask[task]
	shared.jobs++
	return shared.Loopback, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		shared.jobs--
		if shared.jobs == 0 {
			shared.stop()
			shared.Close()
			delete(l.byTask, task)
		}
	}, nil
}

// lend has a localhost that the caller has joined add some secrets, until they are given back.
func (l *localhosts) lend(task sharers, keys []string) (giveBack func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	shared := l.byTask[task]
	shared.keys = append(shared.keys, keys...)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, key := range keys {
			i := slices.Index(shared.keys, key)
			shared.keys = slices.Delete(shared.keys, i, i+1)
		}
	}
}

func (l *localhosts) lent(task sharers) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byTask[task] == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(l.byTask[task].keys)))
}

// network is a sandboxed job's way out: its task's localhost, and on that a proxy of its own.
type network struct {
	loopback sandbox.Loopback
	port     int
	close    func()
}

// connect serves a job's proxy. A job that an earlier worker started comes with its keeper's pid,
// and has its port already.
func (a *Agent) connect(g *gate, keeperPID int) (n network, err error) {
	ctx, stop := context.WithCancel(context.Background())
	leave := func() {}
	n.close = func() { stop(); leave() }
	d, err := a.downloads(ctx)
	if err != nil {
		return n, err
	}
	if g.job.Cache != "" { // a job that is running needs the new worker's certificate too
		if err := a.stock(ctx, g.job.Cache, d); err != nil {
			return n, err
		}
	}
	shared := sharers{g.job.Task, g.job.Trusted}
	loopback, left, err := a.localhosts.join(shared, func(ctx context.Context) (sandbox.Loopback, error) {
		return a.openLocalhost(ctx, d.rules, g.job, keeperPID)
	})
	if err != nil {
		return n, err
	}
	giveBack := a.localhosts.lend(shared, g.job.Keys)
	n.loopback, leave = loopback, func() { giveBack(); left() }
	listener, err := n.loopback.Listen(ctx, fmt.Sprintf("127.0.0.1:%d", g.job.Port))
	if err != nil {
		return n, err
	}
	n.port = listener.Addr().(*net.TCPAddr).Port
	keys := a.secrets.keysOf(g.job.Keys)
	proxy := &egress.Proxy{
		Rules: d.rules, Lend: g.job.Trusted, Keys: func() []egress.Key { return keys },
		Ask: g.admit, Refused: g.refused,
	}
	if a.options.Policy.Network && g.job.Trusted {
		proxy.Ask = func(context.Context, string) error { return nil }
	}
	go proxy.Serve(ctx, listener)
	return n, nil
}

// openLocalhost forwards the ports that the owner names on their own localhost, since tools use no proxy for those.
func (a *Agent) openLocalhost(
	ctx context.Context, rules *egress.Rules, j job, keeperPID int,
) (l sandbox.Loopback, err error) {
	if keeperPID > 0 {
		l, err = sandbox.LoopbackOf(keeperPID, j.Taken)
	} else {
		l, err = sandbox.NewLoopback(ctx)
	}
	if err != nil || !l.Private() {
		return l, err
	}
	lent := func() []egress.Key { return a.secrets.keysOf(a.localhosts.lent(sharers{j.Task, j.Trusted})) }
	for _, target := range rules.Local(a.secrets.keys()...) {
		listener, err := l.Listen(ctx, fmt.Sprintf(":%d", target.Port))
		if err != nil { // one below 1024, say, which is no reason to fail every command
			a.options.Log.Warn("a port of localhost is not forwarded to the sandbox", "port", target.Port, "error", err)
			continue
		}
		proxy := &egress.Proxy{Rules: rules, Lend: j.Trusted, Keys: lent, Refused: func(egress.Refusal) {}}
		go proxy.Forward(ctx, listener, target)
	}
	return l, nil
}

// variables adds to a command's those that send it through the proxy.
func (n network) variables(env []string) []string {
	added := egress.Variables(n.port)
	for _, name := range []string{"MAVEN_OPTS", "GRADLE_OPTS"} {
		added = append(added, name+"="+strings.TrimSpace(valueOf(env, name)+" "+egress.JavaOptions(n.port)))
	}
	return slices.Concat(env, added)
}
