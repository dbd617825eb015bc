package chaos

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"time"
)

// Size is how much a campaign does.
type Size struct {
	Requests, Faults int
	// Span is the time over which the requests come.
	Span time.Duration
	// Outage is how long Temporal is away, half way through.
	Outage time.Duration
}

// The usual sizes.
var (
	Full  = Size{Requests: 1000, Faults: 120, Span: 10 * time.Minute, Outage: time.Minute}
	Short = Size{Requests: 60, Faults: 10, Span: 30 * time.Second}
)

// job is what a request asks for.
type job string

const (
	question job = "question"
	// followUp is a question in the thread of a recent request, whose task may still be running.
	followUp job = "follow-up"
	command  job = "command"
	// longCommand outlasts the time for which a call waits, so its result comes as mail.
	longCommand job = "long command"
	pullRequest job = "pull request"
)

// place is where a request is made.
type place string

const (
	// inChannel brings two events for each message, and inDM one.
	inChannel place = "Slack channel"
	inDM      place = "Slack DM"
	onGitHub  place = "GitHub issue"
)

// request is one thing that someone asks. Its id is in its text, and in all that comes of it.
type request struct {
	id, person string
	job        job
	place      place
	at         time.Duration
	// follows is the id of the request that began its thread, if another did.
	follows string
}

var requestID = regexp.MustCompile(`req-\d+`)

func (r request) isWork() bool { return r.job != question && r.job != followUp }

const people = 40

// deck deals its cards in a seeded order, and all of them before any comes again.
// So a short campaign meets every kind, which chance alone would not promise.
type deck[T any] struct {
	random      *rand.Rand
	cards, left []T
}

// newDeck's order depends only on the seed and the name.
func newDeck[T any](seed uint64, name string, cards ...[]T) *deck[T] {
	return &deck[T]{random: randomFor(seed, name), cards: slices.Concat(cards...)}
}

func randomFor(seed uint64, name string) *rand.Rand {
	var stream uint64
	for _, r := range name {
		stream = stream*31 + uint64(r)
	}
	return rand.New(rand.NewPCG(seed, stream))
}

func times[T any](n int, card T) []T { return slices.Repeat([]T{card}, n) }

func (d *deck[T]) deal() (card T) {
	if len(d.left) == 0 {
		d.left = slices.Clone(d.cards)
		d.random.Shuffle(len(d.left), func(i, j int) { d.left[i], d.left[j] = d.left[j], d.left[i] })
	}
	card, d.left = d.left[0], d.left[1:]
	return card
}

func planRequests(seed uint64, size Size) (list []request) {
	random := randomFor(seed, "requests")
	jobs := newDeck(seed, "jobs", times(5, question), times(3, followUp), times(6, command), times(4, longCommand),
		times(2, pullRequest))
	places := newDeck(seed, "places", times(2, inChannel), times(2, inDM), times(1, onGitHub))
	var opener request
	for i := range size.Requests {
		r := request{
			id: fmt.Sprintf("req-%04d", i+1), person: fmt.Sprint("person", random.IntN(people)),
			job: jobs.deal(), place: places.deal(),
		}
		r.at = time.Duration((float64(i) + random.Float64()) / float64(size.Requests) * float64(size.Span))
		if r.job == followUp && i > 0 {
			r.person, r.place, r.follows = opener.person, opener.place, opener.id
		} else {
			opener = r
		}
		list = append(list, r)
	}
	return list
}

// strike is a fault in its place in the campaign.
type strike struct {
	fault
	// after is the time since the one before, and lasts how long its victim stays away.
	after, lasts time.Duration
	// victim chooses among replicas or machines.
	victim int
}

func planStrikes(seed uint64, size Size) (list []strike) {
	random := randomFor(seed, "strikes")
	quick, all := newDeck(seed, "quick", quickFaults), newDeck(seed, "all", quickFaults, quickFaults, slowFaults)
	gap := (size.Span - size.Outage) / time.Duration(size.Faults+1)
	for i := range size.Faults {
		s := strike{after: gap/2 + time.Duration(random.Int64N(int64(gap))), victim: random.IntN(2)}
		s.lasts = time.Second + time.Duration(random.Int64N(int64(2*time.Second)))
		switch {
		case size.Outage > 0 && i == size.Faults/2:
			s.fault, s.lasts = outage, size.Outage
		case i < len(quickFaults):
			s.fault = quick.deal()
		default:
			s.fault = all.deal()
		}
		list = append(list, s)
	}
	return list
}
