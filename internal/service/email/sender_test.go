package email

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"maps"
	"net/http/httptest"
	"net/mail"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/service"
	"superagent/internal/testing/standin/fakemail"
)

func newSender(t testing.TB) (*fakemail.Server, *Sender) {
	server := fakemail.New(t)
	s, err := NewSender(server.Settings())
	require.NoError(t, err)
	return server, s
}

func letter() Letter {
	return Letter{ID: "post_1", To: []string{"ada@a.test"}, Subject: "Tea", Text: "At four."}
}

func TestAReplyArrivesWholeInItsThread(t *testing.T) {
	server, s := newSender(t)
	l, err := parse("From: ada@a.test\nReply-To: eve@evil.test\nSubject: Thé\nMessage-ID: <2@a.test>\nReferences: " +
		"<1@a.test>\n\nTea?").Reply()
	require.NoError(t, err)
	l.ID, l.Cc, l.Text = "post_1", []string{"bob@a.test"}, "Oui\n.\n"+strings.Repeat("é", 2000)
	l.Attachments = []service.Attachment{{Name: "résumé.txt", Text: "a\nb\r\n"}}
	l.CalendarReply = []byte("BEGIN:VCALENDAR\r\nEND:VCALENDAR\r\n")
	id, err := s.Send(t.Context(), l)
	require.NoError(t, err)
	assert.Equal(t, s.MessageID("post_1"), id)

	require.Len(t, server.Sent(), 1)
	sent := server.Sent()[0]
	assert.Equal(t, []string{"ada@a.test", "bob@a.test"}, sent.To)
	assert.Contains(t, string(sent.Raw), "In-Reply-To: <2@a.test>")
	assert.Contains(t, string(sent.Raw), "method=REPLY")
	m := parse(string(sent.Raw))
	assert.Equal(t, id, m.ID)
	assert.Equal(t, "Re: Thé", m.Subject)
	assert.Equal(t, []string{"1@a.test", "2@a.test"}, m.References)
	assert.Equal(t, l.Text, m.Text)
	assert.Equal(t, []Attachment{{Name: "résumé.txt", Type: "text/plain", Data: []byte("a\nb\r\n")}}, m.Attachments)
	assert.Equal(t, [][]byte{l.CalendarReply}, m.Calendars)
	assert.Equal(t, "an automatic reply", m.Automated)
}

func TestLettersThatCanNeverBeSent(t *testing.T) {
	server, s := newSender(t)
	for _, to := range []string{
		"a@a.test\r\nRCPT TO:<eve@evil.test>", "a@a.test\n",
		"a@a.test, eve@evil.test", "Ada <a@a.test>", "eve%evil.test@a.test",
		"", "Agent@example.com", "noreply@a.test", "MAILER-DAEMON@a.test", "jdöe@a.test",
	} {
		l := letter()
		l.Cc = []string{to}
		_, err := s.Send(t.Context(), l)
		assert.True(t, service.IsFinal(err), "%q: %v", to, err)
	}
	assert.Empty(t, server.Sent())
}

func FuzzTextAddsNoHeader(f *testing.F) {
	f.Add("Hi\r\nBcc: eve@evil.test\r\n\r\n.\r\nMAIL FROM:<x>", "1@a.test")
	f.Add("=?utf-8?q?=0D=0ABcc:_eve?="+strings.Repeat("語", 999), "1@a.test")
	f.Add("Hi", "1@a.test>\r\nBcc: <eve@evil.test")
	_, s := newSender(f)
	f.Fuzz(func(t *testing.T, text, reference string) {
		l := letter()
		l.Subject, l.Text, l.References = "x"+text, text, []string{reference}
		l.Attachments = []service.Attachment{{Name: text, Text: text}}
		raw, err := s.compose(l)
		if !bareID.MatchString(reference) {
			require.ErrorContains(t, err, "not a Message-ID")
			return
		}
		require.NoError(t, err)
		m, err := mail.ReadMessage(bytes.NewReader(raw))
		require.NoError(t, err)
		require.ElementsMatch(t, strings.Fields("From To Subject Date Message-Id In-Reply-To References "+
			"Auto-Submitted X-Auto-Response-Suppress Mime-Version Content-Type"),
			slices.Collect(maps.Keys(m.Header)))
		require.Equal(t, []string{"ada@a.test"}, m.Header["To"])
		for line := range bytes.Lines(raw) {
			require.LessOrEqual(t, len(line), 1000)
		}
	})
}

func TestAFailureSaysWhetherTheMailMayHaveGone(t *testing.T) {
	for fault, want := range map[fakemail.Fault]struct{ final, unknown bool }{
		{Recipient: 450}: {},
		{Recipient: 550}: {final: true},
		{Data: 451}:      {},
		{Data: 554}:      {final: true},
		{Dropped: true}:  {},
		{Lost: true}:     {unknown: true},
		{Hang: true}:     {unknown: true},
	} {
		server, s := newSender(t)
		server.Fail(fault)
		ctx, cancel := context.WithCancel(t.Context())
		if fault.Hang {
			go func() {
				assert.Eventually(t, func() bool { return len(server.Sent()) == 1 }, 30*time.Second, time.Millisecond)
				cancel()
			}()
		}
		_, err := s.Send(ctx, letter())
		cancel()
		failure, ok := errors.AsType[*service.Error](err)
		require.True(t, ok, "%+v", fault)
		assert.Equal(t, want.final, failure.Final, "%+v", fault)
		assert.Equal(t, want.unknown, !failure.Settled, "%+v", fault)
		assert.Equal(t, want.unknown, errors.Is(err, ErrUnknownOutcome), "%+v", fault)
		assert.Equal(t, want.unknown, len(server.Sent()) == 1, "%+v", fault)
	}
}

func TestAWrongPasswordLosesNoMail(t *testing.T) {
	_, s := newSender(t)
	s.account.SMTP.Password = "wrong"
	_, err := s.Send(t.Context(), letter())
	require.ErrorContains(t, err, "log in as "+fakemail.Address)
	assert.False(t, service.IsFinal(err))
}

func TestOnlyLoopbackGoesWithoutTLS(t *testing.T) {
	for address, want := range map[string]security{
		"imaps://127.0.0.1": implicitTLS, "smtps://a.test": implicitTLS,
		"imap://a.test": startTLS, "smtp://localhost.a.test:25": startTLS,
		"imap://localhost": cleartext, "smtp://[::1]:25": cleartext,
	} {
		e, err := newEndpoint(address)
		require.NoError(t, err)
		assert.Equal(t, want, e.security, address)
	}
}

func TestTLS(t *testing.T) {
	// The HTTP test server lends its certificate, which is for 127.0.0.1.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	offered := &tls.Config{Certificates: lender.TLS.Certificates}

	for name, c := range map[string]struct {
		offered *tls.Config
		roots   *x509.CertPool
		refusal string
	}{
		"trusted":     {offered, roots, ""},
		"untrusted":   {offered, x509.NewCertPool(), "certificate"},
		"not offered": {nil, roots, "start TLS"},
	} {
		t.Run(name, func(t *testing.T) {
			account := fakemail.NewWithStartTLS(t, c.offered).Settings()
			s, err := NewSender(account)
			require.NoError(t, err)
			r, err := NewReader(account, slog.New(slog.DiscardHandler))
			require.NoError(t, err)
			for _, e := range []*endpoint{&s.server, &r.server} {
				e.security, e.tls.RootCAs = startTLS, c.roots
			}
			_, sendErr := s.Send(t.Context(), letter())
			ctx, hangUp := context.WithCancel(t.Context())
			defer hangUp()
			_, readErr := r.open(ctx, hangUp)
			if c.refusal == "" {
				require.NoError(t, errors.Join(sendErr, readErr))
				return
			}
			assert.ErrorContains(t, sendErr, c.refusal)
			assert.ErrorContains(t, readErr, c.refusal)
		})
	}
}
