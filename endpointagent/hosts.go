package endpointagent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"superagent/endpointagent/internal/egress"
	"superagent/internal/machine"
)

const (
	// maxQuestions is how many hosts one command may put before the owner.
	maxQuestions = 5
	// maxHosts is how many it may try, and maxRefusals how many of its refusals a result spells out.
	maxHosts, maxRefusals = 1000, 10
)

// gate decides, for one job or fetch, on the public hosts that neither the policy nor the owner's tools name.
// A connection is held while the owner is asked. The question outlasts it, since programs give up and try again.
type gate struct {
	agent *Agent
	entry *entry
	job   job
	// reason words the next question, with %s for its site.
	reason string
	// over ends with the job. turn is held by the question that is before the owner.
	over context.Context //nolint:containedctx // a gate lives as long as its job
	end  context.CancelFunc
	turn chan struct{}

	mu        sync.Mutex
	verdicts  map[string]*verdict
	questions int
	refusals  []string
}

// verdict is the word on one host. scope and err are set when done closes.
type verdict struct {
	done  chan struct{}
	scope machine.Scope
	err   error
	// used is set once a connection has been given it.
	used atomic.Bool
}

func (a *Agent) newGate(e *entry, j job) *gate {
	g := &gate{agent: a, entry: e, job: j, turn: make(chan struct{}, 1), verdicts: map[string]*verdict{}}
	g.reason = "May a command in the sandbox reach %s?"
	g.over, g.end = context.WithCancel(context.Background())
	return g
}

func (g *gate) admit(ctx context.Context, site string) error {
	g.mu.Lock()
	v := g.verdicts[site]
	if v == nil && len(g.verdicts) < maxHosts {
		v = &verdict{done: make(chan struct{})}
		g.verdicts[site] = v
		go func() {
			v.scope, v.err = g.decide(site)
			close(v.done)
		}()
	}
	g.mu.Unlock()
	if v == nil {
		return egress.Refusal(fmt.Sprintf("This command has tried more than %d hosts.", maxHosts))
	}
	select {
	case <-v.done:
		v.used.Store(true)
		return v.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *gate) decide(site string) (machine.Scope, error) {
	if !g.job.Trusted { // whatever the owner has allowed other work
		return "", egress.Refusal(site + " is not among the hosts that the owner has named. " +
			"Work that nobody asked for, or on a stranger's code, gets no other host.")
	}
	scope, err := g.agent.recallHost(g.over, g.job.Task, site)
	if err == nil && scope == "" {
		scope, err = g.ask(site)
	}
	if err == nil && scope == machine.Never {
		err = egress.Refusal(fmt.Sprintf("The machine's owner said no to %s. Do not try to get round that.", site))
	}
	return scope, err
}

func (g *gate) ask(site string) (machine.Scope, error) {
	g.mu.Lock()
	g.questions++
	tooMany := g.questions > maxQuestions
	g.mu.Unlock()
	if tooMany {
		return "", egress.Refusal(fmt.Sprintf(
			"%s was not put to the machine's owner: one command may ask about %d hosts.", site, maxQuestions))
	}
	q := machine.Question{Reason: fmt.Sprintf(g.reason, site), Action: g.job.What, Host: site, Contained: true}
	scope, err := g.await(q, func() bool { return true })
	if err != nil {
		return "", err
	}
	return scope, g.agent.rememberHost(g.over, g.job.Task, site, scope)
}

func (g *gate) refused(why egress.Refusal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.refusals) < maxRefusals && !slices.Contains(g.refusals, why.Error()) {
		g.refusals = append(g.refusals, why.Error())
	}
}

// close returns what a job's result should say of the network. One that failed while the owner
// was being asked waits for their word, since running it again before that would only ask again.
func (g *gate) close(wait bool) string {
	defer g.end()
	g.mu.Lock()
	notes, open := slices.Clone(g.refusals), map[string]*verdict{}
	for site, v := range g.verdicts {
		select {
		case <-v.done:
			if wait && !v.used.Load() { // every connection had given up by then
				open[site] = v
			}
		default:
			open[site] = v
		}
	}
	g.mu.Unlock()
	for site, v := range open {
		if wait {
			select {
			case <-v.done:
				notes = append(notes, g.late(site, v))
				continue
			case <-g.entry.stopping:
				wait = false
			}
		}
		notes = append(notes,
			fmt.Sprintf("%s was not reached: the machine's owner had not answered when the command ended.", site))
	}
	if len(notes) == 0 {
		return ""
	}
	return "\n[The sandbox's network: " + strings.Join(notes, " ") + "]"
}

// late passes on an answer that came too late for the command, which therefore has not used up a "once".
func (g *gate) late(site string, v *verdict) string {
	err := v.err
	if err == nil && v.scope == machine.Once {
		err = g.agent.withTask(g.over, g.job.Task, func(t *task) error {
			t.Hosts = append(t.Hosts, machine.HostAnswer{Host: site, Scope: machine.Once})
			return nil
		})
	}
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("The command gave up on %s while the machine's owner was being asked. "+
		"They have now allowed it: run the command again.", site)
}

// recallHost returns what the owner has already said of a site, if anything. It uses up a "once".
func (a *Agent) recallHost(ctx context.Context, id, site string) (scope machine.Scope, err error) {
	if always, err := a.control.Hosts().List(); err != nil || slices.Contains(always, site) {
		return machine.Always, err
	}
	err = a.withTask(ctx, id, func(t *task) error {
		if i := slices.IndexFunc(t.Hosts, func(h machine.HostAnswer) bool { return h.Host == site }); i >= 0 {
			scope = t.Hosts[i].Scope
			if scope == machine.Once {
				t.Hosts = slices.Delete(t.Hosts, i, i+1)
			}
		}
		return nil
	})
	return scope, err
}

func (a *Agent) rememberHost(ctx context.Context, id, site string, scope machine.Scope) error {
	switch scope {
	case machine.Once:
		return nil
	case machine.Always:
		return a.control.Hosts().Add(site)
	}
	return a.withTask(context.WithoutCancel(ctx), id, func(t *task) error {
		t.Hosts = append(t.Hosts, machine.HostAnswer{Host: site, Scope: scope})
		return nil
	})
}

// await puts a question before the owner in its turn, at the machine and through the server, and waits for their
// word. It carries on while the server is out of reach, and returns no word once the question no longer stands.
func (g *gate) await(q machine.Question, stands func() bool) (machine.Scope, error) {
	a, e, ctx := g.agent, g.entry, g.over
	select {
	case g.turn <- struct{}{}:
		defer func() { <-g.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	// The lock lets an answer to the last question reach the server first, or it would be taken for this one's.
	err := a.locks.with(ctx, "ask/"+e.id, func() error { return a.putToOwner(ctx, g.job.Origin, &q) })
	if err != nil {
		return "", err
	}
	defer a.control.Drop(e.id)
	for began, told := time.Now(), false; stands(); {
		if _, answer := a.control.Find(e.id); answer != nil {
			a.sendAnswers(ctx)
			return answer.Word(), nil
		}
		if !told {
			u := a.progress(e)
			u.Question = &q
			_, err := a.report(ctx, e, u)
			told = err == nil
		}
		if call, err := a.options.Link.Confirm(ctx, e.id); err == nil {
			if word := call.WordOn(q); word != "" && !q.AtMachine {
				return word, nil
			}
			if !call.Wanted && q.Host != "" { // a coding agent would take this for a no, and is being stopped anyway
				return "", errors.New("the call is no longer wanted")
			}
		}
		select {
		case <-time.After(min(pollEvery+time.Since(began)/30, 10*time.Second)):
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
	return "", nil
}

// dropLostQuestions forgets those of the fetches that ended with an earlier worker.
func (a *Agent) dropLostQuestions() {
	for _, id := range a.control.Calls() {
		if e := a.journal.find(id); e != nil && !e.isJob() {
			a.control.Drop(id)
		}
	}
}
