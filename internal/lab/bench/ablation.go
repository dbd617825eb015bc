package bench

import (
	"context"
	"fmt"
	"slices"
	"time"

	"superagent/internal/store"
)

func (r *run) ablation(ctx context.Context) error {
	// The slowest arm goes first. The others take turns, so that each meets the same conditions.
	var slow, quick []*trial
	for run := range r.Runs {
		w := newWorkload(r.Options, run)
		for _, arm := range r.Arms {
			r.expect(len(w.events) + len(w.requests))
			if t := (&trial{workload: w, arm: arm}); arm == alone {
				slow = append(slow, t)
			} else {
				quick = append(quick, t)
			}
		}
	}
	trials := slices.Concat(slow, quick)
	err := r.sideBySide(ctx, len(trials), func(ctx context.Context, i int) error { return r.playTrial(ctx, trials[i]) })
	if err != nil {
		return err
	}

	r.Model = fmt.Sprintf("scripted, %s a Router call and %s a task call", r.scaled(routerCall), r.scaled(taskCall))
	if r.real() {
		r.Model = r.Models.Router.Name + " as the Router and " + r.Models.Task.Name + " for tasks"
	} else {
		r.note("The model is scripted, so the choice to delegate is an input, and tokens are counted as 4 bytes each.")
	}
	r.note("Runs of each arm: %d, with %d messages and %d requests in each. Times are 1/%g of life; "+
		"the server's own overhead is not scaled.",
		r.Runs, len(trials[0].events), r.Requests, r.Scale)
	r.note("Counts are for one run. In the single sessions the Router is a free relay, and is left out of them.")
	table := Table{Head: []string{
		"Arm", "Finished, %", "p50, s", "p95, s", "Ideal p95, s",
		"Router decisions", "Router calls", "Other calls", "Prompt tokens, thousands", "Cached, thousands",
	}}
	chart := Chart{
		Name: "completions", Title: "Arrivals against completions, mean of the runs", X: "Seconds", Y: "Requests",
	}
	arms := map[string]tally{}
	for i, arm := range r.Arms {
		a := r.tally(slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.arm != arm }))
		each := func(n int) float64 { return float64(n) / float64(r.Runs) }
		table.add(arm, a.finished(), a.took.p(50), a.took.p(95),
			a.ideal.p(95), each(a.decisions), each(a.router.Steps), each(a.tasks.Steps),
			each(a.prompt())/1000, each(a.router.CachedTokens+a.tasks.CachedTokens)/1000)
		arms[arm] = a
		if i == 0 {
			chart.Series = append(chart.Series, r.cumulative("arrivals", a.arrived))
		}
		chart.Series = append(chart.Series, r.cumulative(arm, a.completed))
	}
	r.Tables, r.Charts = []Table{table}, []Chart{chart}
	r.compare(arms)
	return nil
}

func (r *run) compare(arms map[string]tally) {
	ours, played := arms[full]
	if !played || len(ours.took) == 0 {
		return
	}
	r.figure("Requests finished by the full design", ours.finished(), "%", atLeast(100))
	if ours.finished() < 100 { // what never finished would flatter every figure below
		return
	}
	r.figure("Completion p95, against the same runs' ideal", ours.took.p(95)/ours.ideal.p(95), "×", atMost(1.05))
	if other := arms[delegating]; other.finished() == 100 {
		r.figure("Prompt volume, against the delegating single session",
			float64(ours.prompt())/float64(other.prompt()), "×", atMost(1))
	}
	if other := arms[noPass]; other.finished() == 100 {
		r.figure("Router decisions without pass-through",
			float64(other.decisions)/float64(ours.decisions), "×", target{})
		r.figure("Prompt volume without pass-through", float64(other.prompt())/float64(ours.prompt()), "×", target{})
	}
}

// tally pools the runs of an arm. Its samples are seconds, and leave out cancelled requests.
type tally struct {
	took, ideal, arrived, completed sample
	router, tasks                   store.Usage
	decisions                       int
}

func (a tally) prompt() int       { return a.router.PromptTokens + a.tasks.PromptTokens }
func (a tally) finished() float64 { return 100 * float64(len(a.took)) / float64(len(a.arrived)) }

func (r *run) tally(trials []*trial) (a tally) {
	for _, t := range trials {
		a.router, a.tasks, a.decisions = sum(a.router, t.router, 1), sum(a.tasks, t.tasks, 1), a.decisions+t.decisions
		for _, q := range t.requests {
			if q.cancelled {
				continue
			}
			asked := t.threads[q.n].At
			a.arrived, a.ideal = append(a.arrived, asked.Sub(t.began).Seconds()),
				append(a.ideal, (q.work+r.modelTime(t)).Seconds())
			if at := t.finished[q.n]; !at.IsZero() {
				a.took, a.completed = append(a.took, at.Sub(asked).Seconds()),
					append(a.completed, at.Sub(t.began).Seconds())
			}
		}
	}
	return a
}

// modelTime is what a request cannot avoid: a call for each command, one for the result,
// and two for whoever hands the work out and passes the result on.
func (r *run) modelTime(t *trial) time.Duration {
	router, task := r.scaled(routerCall), r.scaled(taskCall)
	if r.real() {
		mean := func(u store.Usage) time.Duration {
			return time.Duration(u.Millis/int64(max(u.Steps, 1))) * time.Millisecond
		}
		router, task = mean(t.router), mean(t.tasks)
	}
	switch t.arm {
	case alone:
		router = 0
	case delegating:
		router = task
	}
	return 2*router + (commandsEach+1)*task
}

func (r *run) cumulative(name string, moments sample) Series {
	s := Series{Name: name}
	s.add(0, 0)
	for i, at := range slices.Sorted(slices.Values(moments)) {
		s.add(at, float64(i)/float64(r.Runs))
		s.add(at, float64(i+1)/float64(r.Runs))
	}
	return s
}
