package stories

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"superagent/internal/service/email"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemail"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/webhooks"
)

const anasMail, bensMail, outsidersMail = "ana@example.org", "ben@example.org", "olga@partner.example"

// office is a team with a mailbox, and a calendar for Ana.
type office struct {
	*team
	mail *fakemail.Server
	// feed holds the events of Ana's calendar, or nil while it is down.
	feed    atomic.Pointer[string]
	fetches atomic.Int64
}

func prepareOffice(t *testing.T, changes ...settings) *office {
	o := &office{mail: fakemail.New(t)}
	o.feed.Store(new(""))
	calendar := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		o.fetches.Add(1)
		if events := o.feed.Load(); events != nil {
			_, _ = fmt.Fprint(w, ics("PUBLISH", *events))
		} else {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	t.Cleanup(calendar.Close)
	account := o.mail.Settings()
	o.team = prepare(t, append([]settings{{
		"mail.address": account.Address, "mail.authserv_id": account.AuthservID, "mail.max_mb": 1,
		"mail.imap.url": account.IMAP.URL, "mail.imap.password": account.IMAP.Password,
		"mail.smtp.url": account.SMTP.URL,
		"people": []settings{
			{"name": "ana", "slack": ana, "mail": anasMail}, {"name": "ben", "slack": ben, "mail": bensMail},
		},
		"calendars": []settings{
			{"person": "ana", "url": calendar.URL + "/secret.ics", "poll": "200ms"},
		}, "timezone": "UTC",
	}}, changes...)...)
	return o
}

func newOffice(t *testing.T, changes ...settings) *office {
	o := prepareOffice(t, changes...)
	o.open()
	return o
}

// open starts the server, and waits until it has found its place in the mailbox.
func (o *office) open() {
	o.start()
	mark := webhooks.PositionMark(o.config().Email)
	o.await("the mailbox to be opened", func() bool {
		return read(o.team, func(tx *store.Tx) string { return tx.Marks.Get(mark) }) != ""
	})
}

// unvouched is a mail to the agent for which nothing vouches. Its id is also its subject.
func unvouched(from, id, text string, headers ...string) string {
	for _, usual := range []string{"To: " + fakemail.Address, "Subject: " + id} {
		name, _, _ := strings.Cut(usual, " ")
		if !slices.ContainsFunc(headers, func(h string) bool { return strings.HasPrefix(h, name) }) {
			headers = append(headers, usual)
		}
	}
	return fmt.Sprintf("From: %s\nMessage-ID: <%s@test>\n%s\n\n%s\n", from, id, strings.Join(headers, "\n"), text)
}

func vouched(from, id, text string, headers ...string) string {
	return fakemail.Vouched(from[strings.Index(from, "@")+1:], unvouched(from, id, text, headers...))
}

// awaitMail returns the first sent mail with some words.
func (o *office) awaitMail(words string) (found *email.Message) {
	o.Helper()
	o.await("a mail with "+words, func() bool {
		return slices.ContainsFunc(o.mail.Sent(), func(sent fakemail.Sent) bool {
			found = email.Parse(sent.Raw, "")
			return strings.Contains(found.Text, words)
		})
	})
	return found
}

// requireSent checks who has been mailed, once nothing more is on its way.
func (o *office) requireSent(want ...string) {
	o.Helper()
	o.settle()
	var got []string
	for _, sent := range o.mail.Sent() {
		got = append(got, sent.To...)
	}
	require.ElementsMatch(o, want, got)
}

// awaitTrigger returns the newest stored trigger with some words.
func (tm *team) awaitTrigger(words string) (found store.Trigger) {
	tm.Helper()
	tm.await("a trigger with "+words, func() bool {
		return slices.ContainsFunc(tm.stored(), func(t store.Trigger) bool {
			found = t
			return strings.Contains(t.Text, words)
		})
	})
	return found
}

func (tm *team) stored() []store.Trigger {
	return read(tm, func(tx *store.Tx) []store.Trigger { return tx.Triggers.Page(store.Latest, 1000) })
}

func (tm *team) saidIn(channel, words string) []message {
	return tm.slack.Messages(func(m message) bool {
		return m.Channel == channel && m.BotID != "" && strings.Contains(m.Text, words)
	})
}

func (tm *team) awaitSaidIn(channel, words string) message {
	tm.Helper()
	tm.await(words+" in "+channel, func() bool { return len(tm.saidIn(channel, words)) > 0 })
	return tm.saidIn(channel, words)[0]
}

func ics(method, events string) string {
	return "BEGIN:VCALENDAR\nVERSION:2.0\nMETHOD:" + method + "\n" + events + "END:VCALENDAR\n"
}

// vevent lasts an hour. Its title is also its UID.
func vevent(title string, start time.Time, more ...string) string {
	return fmt.Sprintf("BEGIN:VEVENT\nUID:%[1]s\nSUMMARY:%[1]s\nDTSTART:%s\nDURATION:PT1H\n%s",
		title, start.UTC().Format("20060102T150405Z"),
		strings.Join(append(more, "END:VEVENT\n"), "\n"))
}

// invitation is Olga's to Ana, as her own mailbox passes it on to the agent.
func invitation(id, method, title string, start time.Time, more ...string) string {
	event := vevent(title, start,
		append(more, "ORGANIZER:mailto:"+outsidersMail, "ATTENDEE;RSVP=TRUE:mailto:"+anasMail)...)
	return vouched(outsidersMail, id, ics(method, event), "To: "+anasMail, "Auto-Submitted: auto-generated",
		"Content-Type: text/calendar; method="+method)
}

// answersInvitations declines what it is told clashes, and accepts the rest.
func answersInvitations(_ context.Context, t turn) *answer {
	var calls []fakemodel.Call
	for _, line := range t.New {
		if strings.Contains(line.Note, "clashes with") {
			calls = append(calls, scripted.Use("rsvp", args{
				"trigger": line.ID, "answer": "declined", "text": "Dear Olga, that time is taken.",
			}))
		} else if strings.Contains(line.Note, "rsvp") {
			calls = append(calls, scripted.Use("rsvp", args{
				"trigger": line.ID, "answer": "accepted", "text": "Dear Olga, gladly.",
			}))
		}
	}
	if len(calls) == 0 {
		return nil
	}
	return do(calls...)
}

// aWeekAhead is fixed, so that midnight cannot part the times of one story.
var aWeekAhead = time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, 7)

func nextWeek(hour int) time.Time { return aWeekAhead.Add(time.Duration(hour) * time.Hour) }

// publish changes Ana's calendar, and waits until the server has read it.
func (o *office) publish(events *string) {
	o.feed.Store(events)
	before := o.fetches.Load()
	o.await("the calendar to be read", func() bool { return o.fetches.Load() > before+2 })
}
