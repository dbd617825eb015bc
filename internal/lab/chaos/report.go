package chaos

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"text/tabwriter"
	"time"
)

// heading is a group of figures.
type heading string

const (
	asked          heading = "Requests"
	strikes        heading = "Faults of processes and connections"
	serviceFaults  heading = "Faults of services"
	webhookFaults  heading = "Faults of webhooks"
	webhookAnswers heading = "Answers to webhooks"
	outageAnswers  heading = "Answers to webhooks while Temporal was away"
	ownExits       heading = "Processes that ended by themselves"
	outcomes       heading = "Outcomes told to people"
	effects        heading = "Effects"
)

// shownCases is how many breaches of one promise are spelled out.
const shownCases = 5

type tally struct {
	mu     sync.Mutex
	counts map[heading]map[string]int
}

func (t *tally) add(h heading, what string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[heading]map[string]int{}
	}
	if t.counts[h] == nil {
		t.counts[h] = map[string]int{}
	}
	t.counts[h][what]++
}

func (t *tally) of(h heading) map[string]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.counts[h])
}

func (c *campaign) report(e evidence, breaches Breaches, settling time.Duration) error {
	answers := answersIn(e.posts)
	for _, r := range c.requests {
		c.tally.add(asked, fmt.Sprint(r.job, " in a ", r.place))
		for _, p := range answers[r.id] {
			c.tally.add(outcomes, p.outcome())
		}
		for range e.runs[r.id] {
			c.tally.add(effects, "commands run")
		}
		for range e.pulls[r.id] {
			c.tally.add(effects, "pull requests opened")
		}
	}
	for range e.posts {
		c.tally.add(effects, "posts")
	}
	text := fmt.Sprintf("\nSeed %d took %s, of which %s came after the last request and fault.\n",
		c.Seed, time.Since(c.began).Round(time.Second), settling.Round(time.Second))
	for _, h := range []heading{
		asked, strikes, serviceFaults, webhookFaults, webhookAnswers, outageAnswers, ownExits, outcomes, effects,
	} {
		counts, total, rows := c.tally.of(h), 0, ""
		for _, what := range slices.Sorted(maps.Keys(counts)) {
			total, rows = total+counts[what], rows+fmt.Sprintf("  %s\t%d\n", what, counts[what])
		}
		if total > 0 {
			text += fmt.Sprintf("\n%s: %d\n%s", h, total, rows)
		}
	}
	text += "\nBreaches\n"
	var cases string
	for _, p := range promises {
		text += fmt.Sprintf("  %s\t%d\n", p, len(breaches[p]))
		for _, one := range breaches[p][:min(len(breaches[p]), shownCases)] {
			cases += fmt.Sprintf("%s: %s\n", p, one)
		}
	}
	table := tabwriter.NewWriter(c.Out, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprint(table, text, "\n", cases)
	return cmp.Or(err, table.Flush())
}
