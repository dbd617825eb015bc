package stories

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/testkit"
)

func (tm *team) watchApart() *process {
	p := tm.spawn("serve", "--role", "watchdog", "--config", tm.file())
	tm.await("the Watchdog to start", func() bool { return strings.Contains(p.printed(), "The Watchdog looks") })
	return p
}

func TestASeparateWatchdogTellsOfADeadServerAndStillAnswers(t *testing.T) {
	tm := prepare(t, watched)
	const rest = "--role=intake,console,agents,llm,local"
	server, dog := tm.serve(rest), tm.watchApart()
	tm.requireOnly(tm.mention(ana, "hello"), "hello")
	tm.awaitLooks(1)
	server.kill()
	tm.awaitNotice("The server is down")
	tm.await("it to be logged too", func() bool { return strings.Contains(dog.printed(), "The server is down") })

	tm.watchdogDoes(map[string]step{"what is wrong?": {"incidents", args{}}})
	out, err := tm.command("", "superagent", "watchdog", "--config", tm.file(), "what is wrong?")
	require.NoError(t, err, out)
	assert.Contains(t, out, "no process plays intake, agents, llm")

	missed := tm.slack.Add(message{Channel: general, User: ana, Text: fakeslack.Mention + " anybody there?"})
	tm.serve(rest)
	tm.requireOneIncident("The server is down")
	tm.requireOnly(missed, "anybody there?")
}

func TestTheProbeAlertsOnceWhenTheStoreAndTemporalAreDownAtItsStart(t *testing.T) {
	address := spareAddr(t)
	_, port, _ := strings.Cut(address, ":")
	tm := prepare(t, watched, ownTemporal, settings{"temporal.port": port})
	require.NoDirExists(t, filepath.Join(tm.dir, "data"))
	tm.slack.FailNext("chat.postMessage", fakeslack.Fault{Lost: true})
	tm.watchApart()
	tm.awaitNotice("The store is down")
	tm.awaitNotice("Temporal is down")

	server := tm.serve("--role=intake,console,agents,llm")
	tm.requireOneIncident("The store is down")
	tm.requireOneIncident("Temporal is down")

	server.kill()
	tm.await("a second outage", func() bool { return len(tm.notices("Temporal is down")) == 3 })
	assert.Zero(t, tm.incidentsOf("outage")[0].ClosedAt)
}

func TestTheProbeAlertsWhenTheStoreFailsLater(t *testing.T) {
	embeddedOnly(t) // with no store to share, each replica alerts for itself
	tm := newTeam(t, watched, settings{"database.url": testkit.Postgres(t)})
	tm.awaitLooks(1)
	db, err := sql.Open("pgx", tm.config().Database.URL)
	require.NoError(t, err)
	defer db.Close()
	// The store is back before the probe can learn that Slack took its alert.
	tm.slack.FailNext("chat.postMessage", fakeslack.Fault{Lost: true})
	_, err = db.ExecContext(t.Context(), "ALTER TABLE incidents RENAME TO gone")
	require.NoError(t, err)
	tm.awaitNotice("The store is down")
	_, err = db.ExecContext(t.Context(), "ALTER TABLE gone RENAME TO incidents")
	require.NoError(t, err)
	tm.requireOneIncident("The store is down")
}

func TestADeadSocketShowsAndWhatWasMissedIsFetched(t *testing.T) {
	tm := newTeam(t, watched, settings{"slack.app_token": fakeslack.AppToken, "slack.signing_secret": ""})
	tm.await("the socket", tm.slack.SocketOpen)
	working := tm.mention(ana, "run: "+untilReleased)
	tm.awaitWaiting("the job")
	before := tm.say(message{Channel: "D0ANA", User: ana, Text: "before"})
	tm.requireOnly(before, "before")

	tm.slack.Fail("apps.connections.open", func() fakeslack.Fault { return fakeslack.Fault{Status: 503} })
	tm.slack.CutSocket()
	tm.awaitNotice("The Slack socket is not connected")
	assert.Equal(t, http.StatusServiceUnavailable, tm.status("GET", "/readyz", nil, ""))
	direct := tm.slack.Add(message{Channel: "D0ANA", User: ana, Text: "in private"})
	tm.slack.Add(message{Channel: general, ThreadTS: working.TS, User: ana, Text: "use the other branch"})
	missed := tm.slack.Add(message{Channel: general, User: ben, Text: fakeslack.Mention + " meanwhile"})
	for range 20 {
		tm.slack.Add(message{Channel: general, User: ben, Text: "chatter"})
	}
	tm.slack.FailNext("conversations.history", fakeslack.Fault{Status: 429}, fakeslack.Fault{Status: 503})
	tm.slack.Fail("apps.connections.open", nil)

	tm.awaitTurn(turn.IsTask, "trigger", "use the other branch")
	line, _ := tm.awaitTurn(turn.IsRouter, "trigger", "in private").Heard("trigger", "in private")
	assert.Contains(t, line.Where, "(private)")
	tm.awaitReply(missed, "meanwhile")
	require.NoError(t, tm.slack.Announce(missed), "Slack may deliver it late as well")
	tm.requireOnly(missed, "meanwhile")
	tm.requireOnly(direct, "in private")
	tm.requireOnly(before, "before")
	tm.requireOneIncident("The Slack socket")

	// A half-open socket swallows events, and its successor opens too soon for any look to see a gap.
	swallowed := tm.slack.Add(message{Channel: general, User: ben, Text: fakeslack.Mention + " swallowed"})
	tm.slack.CutSocket()
	tm.requireOnly(swallowed, "swallowed")
	tm.release()
	tm.requireOnly(working, "exit 0")
}
