// Package chaos runs a fault campaign. Two replicas, Temporal, PostgreSQL and two machines
// serve requests as real processes, while they are killed, their connections are cut and
// the services around them fail. A checker then judges by what was seen from outside.
//
// The seed fixes the requests, the faults and their order. It cannot fix how processes interleave.
package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"superagent/internal/lab"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakegithub"
)

// patience is how long the end of a campaign waits for one more answer.
const patience = 3 * time.Minute

// Options describe a campaign.
type Options struct {
	Size
	Seed uint64
	// SQLite has both replicas share one data folder, and no PostgreSQL.
	SQLite bool
	// Programs is the folder of superagent and superagent-machine.
	Programs string
	// Dir is an empty folder, which gets each process's data and log.
	Dir string
	// Out is told of the progress, and gets the figures.
	Out io.Writer
}

type campaign struct {
	Options
	cluster
	world
	requests   []request
	tally      tally
	began      time.Time
	background sync.WaitGroup
	// unfit is why the outage could not be staged.
	unfit error
}

// Run carries out a campaign. An error means that it could not be judged.
func Run(ctx context.Context, o Options) (Breaches, error) {
	if o.Requests < 1 || o.Faults < 0 || o.Outage < 0 || o.Span < o.Outage+time.Second {
		return nil, errors.New("a campaign needs at least one request, and a span longer than its outage")
	}
	c := &campaign{Options: o, requests: planRequests(o.Seed, o.Size)}
	ctx, cancel := context.WithCancel(ctx)
	defer c.startWorld(ctx)()
	defer c.background.Wait()
	defer cancel()
	if err := c.startCluster(ctx); err != nil {
		return nil, err
	}
	// The agent hears nothing from before its first poll.
	if err := await(ctx, "the first poll", startupTime, func() bool {
		return c.github.Calls(fakegithub.ListIssues) > 0
	}); err != nil {
		return nil, err
	}
	if err := c.play(ctx); err != nil {
		return nil, err
	}
	calm := time.Now()
	resting, err := c.settle(ctx)
	if err != nil {
		return nil, err
	}
	e := c.gather()
	e.restless = !resting
	breaches := check(c.requests, e)
	return breaches, c.report(e, breaches, time.Since(calm))
}

func (c *campaign) say(format string, args ...any) {
	_, _ = fmt.Fprintf(c.Out, "%s  %s\n", time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
}

// play makes the requests while the faults strike.
func (c *campaign) play(ctx context.Context) (err error) {
	c.began = time.Now()
	c.unsettleServices()
	var striking sync.WaitGroup
	striking.Go(func() {
		due := c.began
		for _, s := range planStrikes(c.Seed, c.Size) {
			due = due.Add(s.after)
			pause(ctx, max(time.Until(due), s.after/2))
			if ctx.Err() != nil {
				return
			}
			if c.SQLite && s.needsPostgres() {
				s.fault = fillDisk
			}
			c.say("%s", s.name)
			c.tally.add(strikes, s.name)
			s.strike(ctx, c, s)
			if s.name == outage.name {
				due = due.Add(s.lasts)
			}
		}
	})
	for _, r := range c.requests {
		pause(ctx, r.at-time.Since(c.began))
		if ctx.Err() == nil {
			err = errors.Join(err, c.ask(r))
		}
	}
	striking.Wait()
	return errors.Join(err, c.unfit, ctx.Err())
}

// settle waits until nothing more will happen. The store only says when to look, never what to find.
func (c *campaign) settle(ctx context.Context) (resting bool, err error) {
	if err := c.awaitServers(ctx); err != nil {
		return false, err
	}
	s, err := store.Open(ctx, c.databaseURL, c.sharedDir())
	if err != nil {
		return false, err
	}
	defer s.Close()
	answered, progressed, busy := -1, time.Now(), time.Now()
	for ; ctx.Err() == nil && time.Since(progressed) < patience; pause(ctx, time.Second) {
		resting, err = store.Get(ctx, s, lab.AtRest)
		resting = resting && err == nil && c.courier.carrying.Load() == 0
		if !resting {
			busy = time.Now()
		}
		if n := len(answersIn(c.gather().posts)); n > answered {
			answered, progressed = n, time.Now()
			c.say("%d of %d requests answered", n, len(c.requests))
		}
		// At rest, only a poll of GitHub can still bring a request.
		if resting && answered == len(c.requests) || time.Since(busy) > 6*pollEvery {
			break
		}
	}
	return resting, ctx.Err()
}
