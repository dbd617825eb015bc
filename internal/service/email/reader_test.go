package email

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/testing/standin/fakemail"
	"superagent/internal/testing/testkit"
)

func note(subject string) string {
	return fakemail.Vouched("a.test",
		fmt.Sprintf("From: ada@a.test\nMessage-ID: <%[1]s@a.test>\nSubject: %[1]s\n\nAbout %[1]s\n", subject))
}

// inbox is a reader's caller. It does not look at keys, so that every repeat shows.
type inbox struct {
	t       *testing.T
	account config.Email

	mu   sync.Mutex
	at   Position
	mail []*Message
	// refuse is the subject of a mail that cannot be stored the first time.
	refuse string
}

func (in *inbox) keep(_ context.Context, after Position, m *Message) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if m != nil && in.refuse != "" && m.Subject == in.refuse {
		in.refuse = ""
		return errors.New("the disk is full")
	}
	in.at = after
	if m != nil {
		in.mail = append(in.mail, m)
	}
	return nil
}

func (in *inbox) state() (Position, []*Message) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.at, slices.Clone(in.mail)
}

func (in *inbox) await(what string, done func(Position, []*Message) bool) {
	in.t.Helper()
	require.Eventually(in.t, func() bool { return done(in.state()) }, 30*time.Second, 5*time.Millisecond, what)
}

func (in *inbox) start() (stop func()) {
	r, err := NewReader(in.account, slog.New(slog.NewTextHandler(in.t.Output(), nil)))
	require.NoError(in.t, err)
	ctx, cancel := context.WithCancel(in.t.Context())
	var running sync.WaitGroup
	from, _ := in.state()
	running.Go(func() { r.Run(ctx, from, in.keep) })
	stop = func() { cancel(); running.Wait() }
	in.t.Cleanup(stop)
	in.await("a first position", func(at Position, _ []*Message) bool { return at.Validity != 0 })
	return stop
}

// expect waits for the last subject, and checks all that has come.
func (in *inbox) expect(subjects ...string) []*Message {
	in.t.Helper()
	last := subjects[len(subjects)-1]
	in.await(last, func(_ Position, mail []*Message) bool {
		return slices.ContainsFunc(mail, func(m *Message) bool { return m.Subject == last })
	})
	_, mail := in.state()
	var got []string
	for _, m := range mail {
		got = append(got, m.Subject)
	}
	require.Equal(in.t, subjects, got)
	return mail
}

func TestMailIsReadOnceThroughOutages(t *testing.T) {
	t.Parallel()
	server := fakemail.New(t)
	server.Deliver(note("before"))
	in := &inbox{t: t, account: server.Settings(), refuse: "two"}
	stop := in.start()
	server.Deliver(note("one"))
	m := in.expect("one")[0]
	assert.True(t, m.Authenticated)
	assert.False(t, m.Received.IsZero())

	server.SetDown(true)
	server.Deliver(note("two"))
	server.SetDown(false)
	in.expect("one", "two")

	stop()
	server.Deliver(note("three"))
	in.start()
	in.expect("one", "two", "three")
}

func TestARenumberedMailboxIsNotReplayed(t *testing.T) {
	t.Parallel()
	server, now := fakemail.New(t), time.Now()
	server.DeliverAt(note("ancient"), now.Add(-48*time.Hour))
	server.DeliverAt(note("before"), now)
	in := &inbox{t: t, account: server.Settings(), refuse: "three"}
	stop := in.start()
	server.DeliverAt(note("one"), now)
	in.expect("one")
	stop()

	old, _ := in.state()
	server.DeliverAt(note("two"), now)
	server.DeliverAt(note("three"), now.Add(time.Second))
	server.Renumber()
	in.start()
	in.await("the new numbering", func(at Position, _ []*Message) bool { return at.Validity != old.Validity })
	server.DeliverAt(note("restored"), now.Add(-24*time.Hour))
	server.Deliver(note("four"))
	in.expect("one", "two", "three", "four")
}

func TestBadMailDoesNotHoldUpTheNext(t *testing.T) {
	t.Parallel()
	server := fakemail.New(t)
	in := &inbox{t: t, account: server.Settings()}
	in.account.MaxMB = 1
	in.start()
	server.Deliver(note("huge") + strings.Repeat("0123456789\n", 200_000))
	huge := in.expect("huge")[0]
	assert.Equal(t, "the mail is 2.3 MB, over the limit of 1 MB", huge.Problem)
	assert.True(t, huge.Authenticated)
	assert.Zero(t, server.Downloads())

	server.DeliverUnreadable(note("damaged"))
	server.Deliver("\x00\xff\n\n")
	server.Deliver("From: " + fakemail.Address + "\nSubject: own\n\nhi")
	mail := in.expect("huge", "", "", "own")
	assert.Contains(t, mail[1].Problem, "damaged")
	assert.Contains(t, mail[2].Problem, "header cannot be read")
	assert.Equal(t, "the agent's own mail", mail[3].Automated)
}

func TestDovecot(t *testing.T) {
	t.Parallel()
	server := testkit.StartDovecot(t)
	server.Deliver(note("before"))
	in := &inbox{t: t, account: config.Email{
		Address: fakemail.Address, AuthservID: fakemail.AuthservID, MaxMB: 1,
		IMAP: config.EmailServer{URL: server.URL, Password: server.Password},
	}}
	stop := in.start()
	server.Deliver(note("one"))
	assert.Equal(t, "About one", in.expect("one")[0].Text)

	server.Stop()
	server.Deliver(note("huge") + strings.Repeat("0123456789\n", 200_000))
	server.Start()
	assert.Contains(t, in.expect("one", "huge")[1].Problem, "over the limit")

	stop()
	server.Stop()
	old, _ := in.state()
	server.Deliver(note("two"))
	server.Renumber()
	server.Start()
	in.start()
	in.await("the new numbering", func(at Position, _ []*Message) bool { return at.Validity != old.Validity })
	server.Deliver(note("three"))
	in.expect("one", "huge", "two", "three")
}
