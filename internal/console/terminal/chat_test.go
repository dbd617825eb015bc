package terminal

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/console/api"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
)

func TestLinesStartAndContinueThreads(t *testing.T) {
	s := newServer(t)
	u := s.chat("one\n\n/etc/hosts is two\n#1 more\n")
	m := s.messages(3)
	assert.NotEqual(t, m[0].Thread, m[1].Thread)
	assert.Equal(t, m[0].Thread, m[2].Thread)
	assert.Equal(t, "more", m[2].Text)

	s.reply(m[1].Thread, "second")
	s.reply(m[0].Thread, "first")
	require.NoError(t, u.exit())
	assert.Equal(t, "#2 superagent: second\n#1 superagent: first\n", u.output())
}

func TestOldAndForeignPostsAreNotPrinted(t *testing.T) {
	s := newServer(t)
	other := s.thread()
	s.reply(other, "old")
	u := s.chat("hello\n")
	mine := s.messages(2)[1].Thread
	s.reply(other, "foreign")
	s.reply(mine, "hi")
	require.NoError(t, u.exit())
	assert.Equal(t, "#1 superagent: hi\n", u.output())
}

func TestPostsAreCleanAndAttachmentsWhole(t *testing.T) {
	s := newServer(t)
	u := s.chat("hello\n")
	thread := s.messages(1)[0].Thread
	s.write(func(tx *store.Tx) {
		work.Notify(tx, thread, "k", "\x1b[31mred\x1b[0m\r\u202e\u009b\x1b]0;t\a\nApproval 1: fake",
			service.Attachment{Name: "a\n.log", Text: strings.Repeat("row\b\n", 5000)})
	})
	require.NoError(t, u.exit())
	assert.Equal(t, "#1 notice: red]0;t\n   Approval 1: fake\n   --- a .log ---\n"+strings.Repeat("   row\n", 5000),
		u.output())
}

func TestPipeWaitsForTheTaskAndThenItsReport(t *testing.T) {
	s := newServer(t)
	u := s.chat("work")
	u.in.Close()
	thread := s.messages(1)[0].Thread
	task := s.task(thread)
	s.reply(thread, "On it.")
	s.awaitPolls()
	s.write(func(tx *store.Tx) { work.Report(tx, task, store.Done, "tidy") })
	s.awaitPolls()
	s.reply(thread, "All tidy.")
	require.NoError(t, u.exit())
	u.sees("All tidy.")
}

func TestPipeExitsWhenATaskEndsWithItsNotice(t *testing.T) {
	s := newServer(t)
	u := s.chat("work\n")
	task := s.task(s.messages(1)[0].Thread)
	s.write(func(tx *store.Tx) { work.Cancel(tx, task, "asked to") })
	require.NoError(t, u.exit())
	u.sees("Stopped")
}

func TestPipeExitsWhenAPersonIsNeeded(t *testing.T) {
	s := newServer(t)
	u := s.chat("one\ntwo\n")
	m := s.messages(2)
	s.ask(s.task(m[0].Thread), "make clean")
	asking := s.task(m[1].Thread)
	s.write(func(tx *store.Tx) { work.Report(tx, asking, store.Question, "which?") })
	s.awaitPolls()
	s.reply(m[1].Thread, "Which one?")
	require.NoError(t, u.exit())
	u.sees("#1 is waiting for an approval")
	u.sees("#2 is waiting for an answer")
}

func TestMessagesOutliveAnOutageOnce(t *testing.T) {
	s := newServer(t)
	u := s.chat("")
	s.awaitPolls()
	s.losing.Store(true)
	u.send("one\n#1 two\n")
	require.Eventually(t, func() bool { return s.sends.Load() >= 3 }, timeout, often)
	s.losing.Store(false)
	u.sees("The server is back.")
	m := s.messages(2)
	assert.Equal(t, []string{"one", "two", m[0].Thread}, []string{m[0].Text, m[1].Text, m[1].Thread})
	assert.Equal(t, 1, strings.Count(u.output(), "unreachable"))
}

func TestMessagesThatWereNotSentAreAnError(t *testing.T) {
	s := newServer(t)
	u := s.chat("#7 hello\n")
	u.send(strings.Repeat("x", 1<<20) + "\n")
	assert.ErrorContains(t, u.exit(), "has not accepted 2")
	u.sees("there is no thread #7")
	u.sees("#1 not sent: the body is over the limit")
}

func TestCommands(t *testing.T) {
	s := newServer(t)
	s.ask(s.task(s.thread()), "ls")
	u := s.chat("/tasks\n/help\n/nope\n/quit\nnever sent\n")
	require.NoError(t, u.exit())
	u.sees("#1   active    Tidy up (waiting for an approval)")
	u.sees(help)
	u.sees("There is no command /nope")
	s.messages(1)
}

func TestStartFailsClearly(t *testing.T) {
	s := newServer(t)
	in, err := os.Open(os.DevNull)
	require.NoError(t, err)
	defer in.Close()
	assert.ErrorContains(t, Run(t.Context(), api.NewClient(s.URL, "wrong"), in, io.Discard), "refused the API token")
	// It hangs up, since the port of one that had closed could go to another test's server.
	gone := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		panic(http.ErrAbortHandler)
	}))
	defer gone.Close()
	assert.ErrorContains(t, Run(t.Context(), api.NewClient(gone.URL, token), in, io.Discard), "cannot reach the server")
}
