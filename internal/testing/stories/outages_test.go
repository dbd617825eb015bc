package stories

import (
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/balancer"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/testkit"
)

// wayTo returns a way to a server that the story can break.
func (tm *team) wayTo(addr string) *balancer.Balancer {
	way, err := balancer.Start(tm.Context(), "127.0.0.1:0", addr)
	require.NoError(tm, err)
	tm.Cleanup(func() {
		tm.stop()
		way.Close()
	})
	return way
}

func (h *hub) behindBreakablePostgres() *balancer.Balancer {
	database, err := url.Parse(testkit.Postgres(h))
	require.NoError(h, err)
	h.store, err = store.Open(h.Context(), database.String(), "")
	require.NoError(h, err)
	h.Cleanup(func() { _ = h.store.Close() })
	way := h.wayTo(database.Host)
	database.Host = way.Addr()
	h.set(settings{"database.url": database.String()})
	return way
}

func TestWithTemporalAwayEventsAreAcknowledgedAndHandledAfterwards(t *testing.T) {
	h := prepareHub(t)
	h.override.Store(nil)
	way := h.wayTo(temporalAddress)
	h.set(settings{"temporal.address": way.Addr()})
	h.start()
	running := h.mention(ana, "run: echo once >> ran; "+untilReleased)
	h.awaitWaiting("the job")

	way.SetDown(true)
	h.release()
	var threads []message
	for i := range 20 {
		threads = append(threads, h.mention(ben, fmt.Sprint("question ", i)))
	}
	h.repo.OpenIssue("ana", "Hello", "@superagent from GitHub")
	asked := h.ask("by the API")
	h.await("every event to be judged", func() bool { return len(h.triggers()) >= 23 })
	assert.Len(t, h.triggers(), 23)
	assert.Equal(t, http.StatusOK, h.status("GET", "/readyz", nil, ""))
	assert.Empty(t, h.heard(turn.IsRouter, "question"))

	way.SetDown(false)
	for i, thread := range threads {
		h.requireOnly(thread, fmt.Sprint("question ", i))
	}
	h.awaitComment(1, "from GitHub")
	h.awaitPost(asked.Thread, "by the API")
	h.requireOnly(running, "exit 0")
	assert.Equal(t, "once", h.written("ran"))
}

// requireRefusals tries each way in, twice, and returns a Slack message that is yet to be delivered.
func (h *hub) requireRefusals() message {
	const comment = `{"action":"created","repository":{"full_name":"acme/shop"},"sender":{"login":"ana"},"issue":{"number":1},
		"comment":{"id":1,"body":"@superagent hello","user":{"login":"ana"},"created_at":"2099-01-01T00:00:00Z"}}`
	refused := h.slack.Add(message{
		Channel: general, User: ana, Text: fakeslack.Mention + " run: echo once >> ran; echo at last",
	})
	for range 2 {
		require.ErrorContains(h, h.slack.Announce(refused), "503")
		require.ErrorContains(h, h.github.Deliver("issue_comment", []byte(comment)), "503")
		require.Equal(h, http.StatusServiceUnavailable,
			h.status("POST", "/api/v1/messages", bearer(), `{"text":"hello"}`))
	}
	for range 2 {
		require.Equal(h, http.StatusServiceUnavailable, h.status("GET", "/readyz", nil, ""))
	}
	return refused
}

// requireRecovery sends a message again, as Slack would, and finds it handled once.
func (h *hub) requireRecovery(refused message) {
	h.await("an acknowledgement", func() bool { return h.slack.Announce(refused) == nil })
	h.requireOnly(refused, "at last")
	assert.Equal(h, "once", h.written("ran"))
	h.await("readiness", func() bool { return h.status("GET", "/readyz", nil, "") == http.StatusOK })
}

func TestWithTheStoreDownNothingIsAcknowledged(t *testing.T) {
	h := prepareHub(t)
	h.override.Store(nil)
	way := h.behindBreakablePostgres()
	h.start()
	h.requireOnly(h.mention(ana, "hello"), "hello")
	way.SetDown(true)
	refused := h.requireRefusals()
	way.SetDown(false)
	h.requireRecovery(refused)
}

func TestWithTheDiskFullNothingIsAcknowledged(t *testing.T) {
	embeddedOnly(t)
	if _, err := exec.LookPath("prlimit"); err != nil {
		testkit.Missing(t, "there is no prlimit")
	}
	h := prepareHub(t)
	h.override.Store(nil)
	server := h.serve()
	h.github.SendTo(h.url + "/webhooks/github")
	limitFiles := func(bytes string) {
		out, err := exec.CommandContext(t.Context(), "prlimit", "--pid", fmt.Sprint(server.cmd.Process.Pid),
			"--fsize="+bytes+":").CombinedOutput()
		require.NoError(t, err, string(out))
	}
	h.requireOnly(h.mention(ana, "hello"), "hello")
	limitFiles("0")
	refused := h.requireRefusals()
	limitFiles("unlimited")
	h.requireRecovery(refused)
}

func TestOnePollMakesUpForDowntimeThoughGitHubFailsNowAndThen(t *testing.T) {
	h := newHub(t)
	h.override.Store(nil)
	h.stop()
	h.github.SendTo("")
	for i := range 6 {
		h.repo.OpenIssue("ana", "Hello", fmt.Sprint("@superagent question ", i))
	}
	calls := 0
	h.github.Fail(fakegithub.ListComments, func() (fault hubFault) {
		calls++
		if calls%3 == 2 && calls < 9 {
			fault.Status = http.StatusBadGateway
		}
		return fault
	})
	polls := h.github.Calls(fakegithub.ListIssues)
	h.start()
	h.awaitComment(6, "question 5")
	assert.LessOrEqual(t, h.github.Calls(fakegithub.ListIssues)-polls, 2, "one poll for each replica")
}
