package stories

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/service/calendar"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/testing/testkit"
	"superagent/workers"
)

func TestAnInvitationThatClashesIsAnsweredWithOneClick(t *testing.T) {
	o := newOffice(t)
	o.script(answersInvitations)
	o.publish(new(vevent("Dentist", nextWeek(10).AddDate(0, 0, -14), "RRULE:FREQ=WEEKLY")))
	o.mail.Deliver(invitation("kickoff", "REQUEST", "Kickoff", nextWeek(10).Add(30*time.Minute)))

	card := o.awaitCard("that time is taken")
	assert.Contains(t, card.Text, "clashes with `Dentist`")
	assert.Contains(t, string(card.Blocks), "To: "+outsidersMail)
	assert.NotContains(t, fmt.Sprint(o.model.Requests()), "Dentist",
		"what Ana does then is not for a stranger's answer")
	require.NoError(t, o.slack.Click(card, ben, "Send"))
	o.restart(nil)
	o.requireSent()

	require.NoError(t, o.slack.Click(card, ana, "Send"))
	require.NoError(t, o.slack.Click(card, ana, "Send"))
	sent := o.awaitMail("that time is taken")
	o.requireSent(outsidersMail)
	assert.Equal(t, []string{"kickoff@test"}, sent.References)
	assert.Equal(t, "Re: kickoff", sent.Subject)
	require.Len(t, sent.Calendars, 1)
	reply, err := calendar.Parse(sent.Calendars[0], nil)
	require.NoError(t, err)
	assert.Equal(t, "REPLY Kickoff", reply.Method+" "+reply.Events[0].UID)
	assert.Equal(t, []calendar.Person{{Addr: anasMail, Answer: calendar.Declined}}, reply.Events[0].Attendees)
	assert.Equal(t, 1, o.routerCalls())
	assert.Less(t, o.model.Requests()[0].Bytes, 10<<10)

	o.mail.Deliver(vouched(outsidersMail, "pity", "A pity. Thursday?", "In-Reply-To: <"+sent.ID+">"))
	o.awaitSaidIn(fakeslack.DM(ana), "An answer has come")
	assert.Equal(t, o.awaitTrigger("Kickoff").Thread, o.awaitTrigger("A pity").Thread)
}

func TestAChangedInvitationWithdrawsItsDraftAndAnAcceptedOneTakesTime(t *testing.T) {
	o := newOffice(t, settings{
		"database.url": testkit.Postgres(t), "calendars": []settings{},
		"people": []settings{{"name": "operator", "mail": anasMail}},
	})
	o.script(answersInvitations)
	o.mail.Deliver(invitation("first", "REQUEST", "Review", nextWeek(9)))
	stale := o.awaitApproval()
	o.mail.Deliver(invitation("moved", "REQUEST", "Review", nextWeek(14), "SEQUENCE:1"))
	o.awaitTrigger("moved")
	require.ErrorContains(t, o.api.Decide(t.Context(), stale.ID, true), "withdrawn")
	require.NoError(t, o.api.Decide(t.Context(), o.awaitApproval().ID, true))
	assert.Equal(t, []string{"moved@test"}, o.awaitMail("gladly").References)
	o.requireSent(outsidersMail)

	meetings := func() []store.Meeting {
		return read(o.team, func(tx *store.Tx) []store.Meeting { return tx.Meetings.Of("operator", 0, store.Latest) })
	}
	_, unvouched, _ := strings.Cut(invitation("forged", "CANCEL", "Review", nextWeek(14), "SEQUENCE:2"), "From:")
	o.mail.Deliver("From:" + unvouched)
	o.mail.Deliver(invitation("other", "REQUEST", "Lunch", nextWeek(14)))
	clashing := o.awaitApproval()
	assert.Contains(t, clashing.Reason, "clashes with `Review`")
	require.NoError(t, o.api.Decide(t.Context(), clashing.ID, false))
	require.Len(t, meetings(), 2)
	o.mail.Deliver(invitation("off", "CANCEL", "Review", nextWeek(14), "SEQUENCE:2"))
	o.await("the cancellation", func() bool { return len(meetings()) == 1 })
	o.requireSent(outsidersMail)
}

func TestFreeBusyNamesAMeetingOnlyToItsPerson(t *testing.T) {
	o := newOffice(t)
	o.publish(new(vevent("Dentist", nextWeek(10)) + vevent("Birthday", nextWeek(12), "TRANSP:TRANSPARENT")))
	o.script(func(_ context.Context, t turn) *answer {
		if t.Has("trigger", "free?") {
			return do(scripted.Use("free_busy", args{"person": "ana", "from": nextWeek(0).Format(time.DateOnly)}))
		}
		if line, heard := t.Heard("calendar", ""); heard {
			for i := len(t.All) - 1; ; i-- {
				if t.All[i].Kind == "trigger" {
					return do(scripted.Reply(t.All[i], fmt.Sprintf("%d: %s (%s) %s",
						len(line.Found), line.Found[0].At, line.Found[0].Text, line.Text)))
				}
			}
		}
		return nil
	})
	o.requireOnly(o.mention(ben, "is Ana free?"), "1: "+nextWeek(10).Format("Mon 2006-01-02")+" 10:00 to 11:00 UTC ()")
	o.publish(nil)
	o.requireOnly(o.say(message{Channel: fakeslack.DM(ana), User: ana, Text: "am I free?"}),
		"(Dentist) All other times are free. Their calendar could not be read")
}

func TestEachReminderComesOnceAcrossRestartsAndReplicas(t *testing.T) {
	o := newOffice(t, settings{"database.url": testkit.Postgres(t)})
	replica, err := workers.Start(t.Context(), o.config(), []string{"intake"}, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(replica.Stop)
	alarm := func(before string) string {
		return "BEGIN:VALARM\nACTION:DISPLAY\nTRIGGER:-PT" + before + "\nEND:VALARM"
	}
	soon := time.Now().Add(10 * time.Minute)
	events := vevent("Standup", soon, alarm("30M"), alarm("15M"),
		alarm("1M")) + vevent("Over", soon.Add(-3*time.Hour), alarm("5M"))
	o.publish(&events)
	o.awaitSaidIn(fakeslack.DM(ana), "Reminder: `Standup`")

	o.restart(nil)
	o.publish(new(events + vevent("Retro", time.Now().Add(time.Minute+2*time.Second), alarm("1M"))))
	o.awaitSaidIn(fakeslack.DM(ana), "Reminder: `Retro`")
	o.mail.Deliver(vouched(anasMail, "both", "read by two servers"))
	o.awaitMail("read by two servers")
	o.requireSent(anasMail)
	assert.Len(t, o.saidIn(fakeslack.DM(ana), "Reminder"), 2)
	assert.Len(t, o.stored(), 3)
	assert.Equal(t, 1, o.routerCalls(), "a reminder costs no model call")
}

func TestARuleCanPrepareForAMeeting(t *testing.T) {
	o := newOffice(t, settings{
		"policy.filters": []settings{{"source": "calendar", "mode": "candidate"}},
		"policy.rules":   []settings{{"name": "prepare", "text": "Before a meeting, say what to bring."}},
	})
	o.script(func(_ context.Context, t turn) *answer {
		if line, heard := t.Heard("trigger", "Audit"); heard && line.Untrusted && line.Event == store.Reminder {
			return do(scripted.Reply(line, "Bring the ledger."))
		}
		return nil
	})
	o.publish(new(vevent("Audit", time.Now().Add(time.Minute), "BEGIN:VALARM\nTRIGGER:-PT5M\nEND:VALARM")))
	o.awaitSaidIn(fakeslack.DM(ana), "Bring the ledger.")
}

func TestAnInvitationThatOutlookRedirectsIsAnsweredAndItsAlarmRings(t *testing.T) {
	o := newOffice(t)
	o.script(answersInvitations)
	soon := time.Now().Add(10 * time.Minute)
	o.publish(new(vevent("Kickoff", soon))) // a published calendar has no alarms
	invited := invitation("kickoff", "REQUEST", "Kickoff", soon,
		"BEGIN:VALARM\nTRIGGER;RELATED=START:-PT15M\nEND:VALARM")
	o.mail.Deliver("X-MS-Exchange-Inbox-Rules-Loop: " + anasMail + "\n" + invited)
	require.NoError(t, o.slack.Click(o.awaitCard("gladly"), ana, "Send"))
	o.awaitSaidIn(fakeslack.DM(ana), "Reminder: `Kickoff`")
	o.requireSent(outsidersMail)
}

func TestInvitationsStopAtTheBudgetForUnaskedWork(t *testing.T) {
	o := newOffice(t, settings{"budgets.unasked.steps": 1})
	o.script(answersInvitations)
	o.mail.Deliver(invitation("first", "REQUEST", "Kickoff", nextWeek(9)))
	o.awaitCard("gladly")
	o.mail.Deliver(invitation("second", "REQUEST", "Review", nextWeek(11)))
	assert.Contains(t, o.awaitSaidIn(fakeslack.DM(ana), "drafted no answer").Text, "budget for unasked work")
	o.requireSent()
	assert.Equal(t, 1, o.routerCalls())
}

func TestAFloodOfInvitationsDoesNotFloodTheirPerson(t *testing.T) {
	o := newOffice(t)
	o.script(answersInvitations)
	for i := range 23 {
		o.mail.Deliver(invitation(fmt.Sprint("offer", i), "REQUEST", fmt.Sprint("Offer", i), nextWeek(i)))
	}
	o.awaitSaidIn(fakeslack.DM(ana), "wait in the console")
	o.await("the last draft", func() bool {
		last := o.awaitTrigger("Offer22").ID
		return read(o.team, func(tx *store.Tx) bool {
			in, _ := tx.Invitations.Find(last)
			return in.Draft != ""
		})
	})
	o.requireSent()
	assert.Len(t, o.saidIn(fakeslack.DM(ana), "I have drafted"), 20)
}
