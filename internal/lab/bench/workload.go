package bench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// The ablation's workload, before Scale divides its times.
const (
	mostRequests            = 20
	requestEveryOnAverage   = 2 * time.Minute
	shortestWork, workRange = 8 * time.Minute, 6 * time.Minute
	taskCall                = 6 * time.Second
	commandsEach            = 3
	// Each request brings 2 follow-ups, 2 CI events and so much chatter: 15 messages in all.
	chatterEach = 10
	cancelEvery = 10
)

var (
	subjects = []string{
		"invoice export", "price list import", "search index",
		"checkout page", "stock report", "nightly backup", "order emails",
	}
	chatter = []string{
		"Lunch at the usual place?", "I am out tomorrow morning, back by two.", "The design review moved to Thursday.",
		"Has anyone seen the spare charger?", "Nice work on the release, everyone.",
		"The coffee machine is fixed at last.",
		"I'll take the support rota next week.", "Slides from the planning meeting are in the usual folder.",
	}
	remarks = []string{
		"For background, a customer noticed this on Monday.", "No hurry on this one, it is for next week's release.",
		"We saw something like it in the spring too.", "Ben knows this code best, for what it is worth.",
	}
)

type eventKind int

const (
	asking eventKind = iota
	// replying covers all that is said in a request's thread.
	replying
	chatting
	// building is a CI run on the main branch, which nobody follows.
	building
)

type event struct {
	at         time.Duration
	kind       eventKind
	request    int
	user, text string
}

// request is work that only takes time.
type request struct {
	n         int
	work      time.Duration
	cancelled bool
	text      string
}

// marker is what the request's kth command prints last.
func (q request) marker(k int) string { return fmt.Sprintf("part-%d-%d-ended", q.n, k) }

// receipt is in the last command's output, and not in its text.
func (q request) receipt() string { return fmt.Sprint("receipt-", 1000+q.n) }

func (q request) command(k int) string {
	command := fmt.Sprintf("sleep %.3f; seq 300; echo %s", q.work.Seconds()/commandsEach, q.marker(k))
	if k == commandsEach-1 {
		command += fmt.Sprintf(" receipt-$((1000+%d))", q.n)
	}
	return command
}

type workload struct {
	requests []request
	events   []event
}

// arrivals are n moments of a Poisson process within a span.
func arrivals(random *rand.Rand, n int, span time.Duration) []time.Duration {
	times := make([]time.Duration, n)
	for i := range times {
		times[i] = time.Duration(random.Float64() * float64(span))
	}
	slices.Sort(times)
	return times
}

func (o Options) scaled(d time.Duration) time.Duration { return time.Duration(float64(d) / o.Scale) }

// newWorkload depends only on the options and the run, so that every arm gets the same.
func newWorkload(o Options, run int) (w workload) {
	random := rand.New(rand.NewPCG(o.Seed, uint64(run)))
	span := o.scaled(time.Duration(o.Requests) * requestEveryOnAverage)
	for n, at := range arrivals(random, o.Requests, span) {
		q := request{
			n: n, work: o.scaled(shortestWork + time.Duration(random.Int64N(int64(workRange)))),
			cancelled: n%cancelEvery == 2,
		}
		lines := []string{
			fmt.Sprintf("Request %d: check the %s. Run these one after another, "+
				"and tell me the receipt that the last prints.", n, subjects[n%len(subjects)]),
		}
		for k := range commandsEach {
			lines = append(lines, q.command(k))
		}
		q.text = strings.Join(lines, "\n")
		w.requests = append(w.requests, q)

		// All that is said in its thread comes while it should be under way, and a cancellation last.
		during := func(from, to float64) time.Duration {
			return at + time.Duration(float64(q.work)*(from+(to-from)*random.Float64()))
		}
		w.events = append(w.events,
			event{at, asking, n, person(n), q.text},
			event{during(0.1, 0.7), replying, n, person(n), remarks[random.IntN(len(remarks))]},
			event{during(0.1, 0.7), replying, n, person(n + 1), remarks[random.IntN(len(remarks))]},
			event{during(0.1, 0.7), replying, n, "U0CI", fmt.Sprintf("CI: build %d passed.", 400+n)},
			event{at: during(0, 1), kind: building})
		if q.cancelled {
			w.events = append(w.events, event{
				during(0.7, 0.8), replying, n, person(n),
				fmt.Sprintf("Never mind request %d, we no longer need it.", n),
			})
		}
	}
	for i, at := range arrivals(random, o.Requests*chatterEach, span) {
		w.events = append(w.events, event{
			at: at, kind: chatting, user: person(i), text: chatter[random.IntN(len(chatter))],
		})
	}
	slices.SortStableFunc(w.events, func(a, b event) int { return cmp.Compare(a.at, b.at) })
	return w
}
