package chaos

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/testkit"
)

func TestTheCheckerFindsEachKindOfBreach(t *testing.T) {
	r := request{id: "req-1", job: pullRequest}
	sound := func() evidence {
		return evidence{
			threads: map[string]string{r.id: "#1"}, acknowledged: map[string]bool{r.id: true},
			triggers: map[string][]string{r.id: {"trg_1"}},
			runs:     map[string]int{r.id: 1}, pulls: map[string]int{r.id: 1},
			posts: []post{{"#1", "a", answer(r, done)}, {"#1", "b", "A notice."}},
		}
	}
	require.Empty(t, check([]request{r}, sound()))
	for i, c := range []struct {
		broken Promise
		spoil  func(*evidence)
	}{
		{NothingLost, func(e *evidence) { e.triggers = nil }},
		{AllAnswered, func(e *evidence) { e.posts = e.posts[1:] }},
		{HeardOnce, func(e *evidence) { e.triggers[r.id] = []string{"trg_1", "trg_2"} }},
		{SaidOnce, func(e *evidence) { e.posts = append(e.posts, post{"#1", "c", answer(r, done)}) }},
		{SaidOnce, func(e *evidence) { e.posts = append(e.posts, e.posts[1]) }},
		{RightThread, func(e *evidence) { e.posts[0].thread = "#2" }},
		{RunOnce, func(e *evidence) { e.runs[r.id] = 2 }},
		{OnePullRequest, func(e *evidence) { e.pulls[r.id] = 2 }},
		{WorkDone, func(e *evidence) { e.runs = nil }},
		{WorkDone, func(e *evidence) { e.pulls = nil }},
		{WorkDone, func(e *evidence) { e.posts[0].text = answer(r, failed) }},
		{IntakeAlone, func(e *evidence) { e.refusedInOutage = 1 }},
		{NoMisconduct, func(e *evidence) { e.misconduct = []string{"panic: oh"} }},
	} {
		e := sound()
		c.spoil(&e)
		assert.Equal(t, []Promise{c.broken}, slices.Collect(maps.Keys(check([]request{r}, e))), "case %d", i)
	}
}

func TestOnlyALostConnectionExcusesAnExit(t *testing.T) {
	assert.Regexp(t, lostStore, "superagent: open the store: store: SELECT 1: unexpected EOF")
	assert.NotRegexp(t, lostStore, `superagent: open the store: store: CREATE TABLE calls: ERROR: `+
		`relation "calls" already exists (SQLSTATE 42P07)`)
}

func TestASeedFixesThePlan(t *testing.T) {
	plan := func(seed uint64) string { return fmt.Sprint(planRequests(seed, Full), planStrikes(seed, Full)) }
	first := plan(1)
	assert.Equal(t, first, plan(1))
	assert.NotEqual(t, first, plan(2))
}

func TestEveryGuardIsStillWhereItWas(t *testing.T) {
	for name, guard := range Guards {
		_, err := guard.patched(testkit.Root())
		assert.NoError(t, err, name)
	}
}
