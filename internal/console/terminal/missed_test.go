package terminal

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/console/api"
	"superagent/internal/store"
	"superagent/internal/work"
)

// visit opens the chat as a terminal does, lets something happen, and returns all that it printed.
func (s *server) visit(meanwhile func()) string {
	var out strings.Builder
	c := &chat{client: s.client(), out: &out, interactive: true}
	latest, err := c.connect(s.t.Context())
	require.NoError(s.t, err)
	c.showMissed(s.t.Context(), latest)
	meanwhile()
	require.NoError(s.t, c.poll(s.t.Context()))
	return out.String()
}

func TestWhatCameWhileTheChatWasClosedIsShownOnce(t *testing.T) {
	s := newServer(t)
	thread := s.thread()
	assert.Equal(t, "#1 is “from elsewhere”\n#1 superagent: live\n", s.visit(func() { s.reply(thread, "live") }))
	s.reply(thread, "missed")
	require.NoError(t, s.chat("").exit(), "a pipe shows nothing, so it leaves the place alone")
	assert.Equal(t, "While you were away:\n#1 is “from elsewhere”\n#1 superagent: missed\n", s.visit(func() {}))
	require.NoError(t, s.client().MarkSeen(t.Context(), 1), "a slower terminal does not move it back")
	assert.Empty(t, s.visit(func() {}))
}

func TestALongAbsenceShowsTheLatestAndSaysSo(t *testing.T) {
	s := newServer(t)
	thread := s.thread()
	s.write(func(tx *store.Tx) {
		for i := range 150 {
			work.Notify(tx, thread, fmt.Sprint(i), fmt.Sprint("post ", i))
		}
	})
	out := s.visit(func() {})
	assert.Contains(t, out, "the latest 100 posts")
	assert.Equal(t, 100, strings.Count(out, "notice: "))
	assert.True(t, strings.HasSuffix(out, "post 149\n"))
}

func TestAReceiptIsNotTheAnswerThatAPipeWaitsFor(t *testing.T) {
	c := &chat{out: io.Discard}
	thread := c.addThread("thr_a")
	thread.asked, thread.unanswered = true, true
	c.show(t.Context(), api.Post{Thread: thread.id, Kind: "notice", Receipt: true})
	thread.update([]api.Task{{ID: "task_a", Status: "done"}})
	assert.False(t, c.finished())
	assert.Greater(t, time.Until(thread.reportDue), doubtWait)
	c.show(t.Context(), api.Post{Thread: thread.id, Kind: "reply"})
	assert.True(t, c.finished())
}
