package chaos

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"superagent/internal/testing/standin/balancer"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/fakeslack"
)

// fault is something that befalls a process or a connection.
type fault struct {
	name   string
	strike func(context.Context, *campaign, strike)
}

var (
	killReplica = fault{
		"kill -9 a replica", func(_ context.Context, c *campaign, s strike) { c.replicas[s.victim].kill(s.lasts) },
	}
	// killMachine waits for a command to begin, since an idle machine has nothing to run twice.
	killMachine = fault{"kill -9 a machine", func(ctx context.Context, c *campaign, s strike) {
		c.nextToRun(ctx, c.machines[s.victim]).kill(s.lasts)
	}}
	killTemporal = fault{
		"kill -9 Temporal", func(_ context.Context, c *campaign, s strike) { c.temporal.kill(s.lasts) },
	}
	killPostgres = fault{
		"kill -9 PostgreSQL", func(_ context.Context, c *campaign, s strike) { c.postgres.kill(s.lasts) },
	}
	// fillDisk takes the place of PostgreSQL's faults. It is a limit of no bytes on the replicas' files.
	fillDisk = fault{"the disk under SQLite is full", func(ctx context.Context, c *campaign, s strike) {
		var ready []*process // one that is starting would exit, as it should, and could not log why
		for i, url := range c.urls {
			if status(ctx, http.MethodGet, url+"/readyz", nil, nil) == http.StatusOK {
				ready = append(ready, c.replicas[i])
			}
		}
		limit := func(size string) {
			for _, p := range ready {
				_, _ = c.runAs(ctx, p, "prlimit", "--fsize="+size+":", "--pid", p.pid()) // it may be dead just now
			}
		}
		limit("0")
		pause(ctx, s.lasts)
		limit("unlimited")
	}}

	// outage has the stage to itself, so that a refused webhook can have no other cause.
	outage = fault{"Temporal away for long", func(ctx context.Context, c *campaign, s strike) {
		c.toPostgres.Cut() // whatever earlier faults left silent
		c.unfit = c.awaitHealth(ctx)
		if c.unfit == nil {
			c.temporal.kill(s.lasts)
			c.courier.inOutage.Store(true)
			pause(ctx, s.lasts)
			c.courier.inOutage.Store(false)
			pause(ctx, hookTime)
		}
	}}

	quickFaults = []fault{
		killReplica, killReplica, killMachine, killMachine, killTemporal, killPostgres,
		lose("PostgreSQL", toPostgres), lose("Temporal", toTemporal), lose("the gateway", toGateway),
		{"cut every connection", func(_ context.Context, c *campaign, _ strike) {
			c.toPostgres.Cut()
			c.toTemporal.Cut()
			c.toGateway.Cut()
		}},
	}
	// slowFaults are noticed only by a timeout of half a minute or so.
	slowFaults = []fault{
		silence("PostgreSQL", toPostgres), silence("Temporal", toTemporal), silence("the gateway", toGateway),
	}
)

func (f fault) needsPostgres() bool { return strings.Contains(f.name, "PostgreSQL") }

func toPostgres(c *campaign) *balancer.Balancer { return c.toPostgres }
func toTemporal(c *campaign) *balancer.Balancer { return c.toTemporal }
func toGateway(c *campaign) *balancer.Balancer  { return c.toGateway }

func lose(name string, way func(*campaign) *balancer.Balancer) fault {
	return fault{"lose responses from " + name + ", then cut", func(ctx context.Context, c *campaign, _ strike) {
		way(c).LoseResponses()
		pause(ctx, time.Second/2)
		way(c).Cut()
	}}
}

func silence(name string, way func(*campaign) *balancer.Balancer) fault {
	return fault{
		"connections to " + name + " go silent", func(_ context.Context, c *campaign, _ strike) { way(c).Silence() },
	}
}

// mishap is what befalls one call to Slack, GitHub or the model.
type mishap string

const (
	noMishap mishap = ""
	tooMany  mishap = "429"
	broken   mishap = "500"
	lost     mishap = "lost response"
)

// Of so many calls, three meet a mishap.
const (
	writeOdds = 20
	modelOdds = 50
	readOdds  = 100
)

// mishaps returns what decides the fate of each call of one kind.
func (c *campaign) mishaps(service, kind string, odds int) func() mishap {
	var mu sync.Mutex
	fates := newDeck(c.Seed, service+kind, []mishap{tooMany, broken, lost}, times(odds-3, noMishap))
	return func() mishap {
		mu.Lock()
		defer mu.Unlock()
		fate := fates.deal()
		if fate != noMishap {
			c.tally.add(serviceFaults, service+": "+string(fate))
		}
		return fate
	}
}

func (c *campaign) unsettleServices() {
	inSlack := map[mishap]fakeslack.Fault{
		tooMany: {Status: http.StatusTooManyRequests},
		broken:  {Status: http.StatusInternalServerError}, lost: {Lost: true},
	}
	for method, odds := range map[string]int{
		"chat.postMessage": writeOdds, "reactions.add": writeOdds,
		"conversations.replies": writeOdds, "users.info": writeOdds, "auth.test": writeOdds,
	} {
		next := c.mishaps("Slack", method, odds)
		c.slack.Fail(method, func() fakeslack.Fault { return inSlack[next()] })
	}
	inGitHub := map[mishap]fakegithub.Fault{
		tooMany: {Status: http.StatusTooManyRequests, RetryAfter: time.Second},
		broken:  {Status: http.StatusInternalServerError}, lost: {Lost: true},
	}
	for op, odds := range map[fakegithub.Op]int{
		fakegithub.CreatePull: 5, fakegithub.CreateComment: writeOdds,
		fakegithub.GitPush: writeOdds, fakegithub.Any: readOdds,
	} {
		next := c.mishaps("GitHub", string(op), odds)
		c.github.Fail(op, func() fakegithub.Fault { return inGitHub[next()] })
	}
}
