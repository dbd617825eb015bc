package stories

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/console/api"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
)

func (tm *team) direct(user, text string) message {
	return tm.say(message{Channel: fakeslack.DM(user), User: user, Text: text})
}

// requestsWith returns the model's requests that hold some words anywhere.
func (tm *team) requestsWith(words string) []turn {
	return tm.turns(func(t turn) bool { return strings.Contains(fmt.Sprint(t.Messages), words) })
}

func (tm *team) assertApart(private, open string) {
	tm.Helper()
	require.NotEmpty(tm, tm.requestsWith(open))
	for _, t := range tm.requestsWith(open) {
		assert.NotContains(tm, fmt.Sprint(t.Messages), private)
	}
}

func TestADirectMessageIsInNoOtherAudiencesRequest(t *testing.T) {
	tm := newTeam(t)
	tm.requireOnly(tm.direct(ana, "run: echo my salary"), "my salary")
	tm.requireOnly(tm.mention(ana, "lunch?"), "lunch?")
	tm.requireOnly(tm.direct(ben, "holidays?"), "holidays?")
	tm.assertApart("my salary", "lunch?")
	tm.assertApart("my salary", "holidays?")
	started := tm.history(tm.tasks()[0].ID)[0].GetWorkflowExecutionStartedEventAttributes()
	assert.Equal(t, "router/person:slack:"+ana, started.GetParentWorkflowExecution().GetWorkflowId())
}

func TestOneRouterOnASlowModelDelaysNoOther(t *testing.T) {
	tm, slow := newTeam(t), make(gate)
	tm.script(func(ctx context.Context, t turn) *answer {
		if t.Has("trigger", "ponder") {
			slow.pass(ctx)
		}
		return nil
	})
	stuck := tm.direct(ana, "ponder")
	tm.awaitTurn(turn.IsRouter, "trigger", "ponder")
	tm.awaitReply(tm.direct(ben, "hello"), "hello")
	tm.awaitReply(tm.mention(ana, "lunch?"), "lunch?")
	close(slow)
	tm.awaitReply(stuck, "ponder")
}

func TestAChannelsLaterMessagesFollowWhoCanReadIt(t *testing.T) {
	tm := newTeam(t)
	elsewhere := func(text string) message {
		return tm.say(message{Channel: "C0OTHER", User: ben, Text: fakeslack.Mention + " " + text})
	}
	tm.requireOnly(elsewhere("our margins"), "our margins")
	tm.requireOnly(tm.mention(ana, "lunch?"), "lunch?")

	// A mention's own event does not say what kind of channel it is in, and may come first.
	tm.slack.ConvertChannel(general)
	private := tm.slack.Add(message{Channel: general, User: ana, Text: fakeslack.Mention + " the layoffs"})
	private.Type = "app_mention"
	require.NoError(t, tm.slack.Announce(private))
	tm.requireOnly(private, "the layoffs")
	tm.requireOnly(elsewhere("any news?"), "any news?")
	tm.assertApart("the layoffs", "any news?")

	tm.slack.ShareChannel(general)
	tm.requireOnly(tm.mention(ana, "welcome, Initech"), "welcome, Initech")
	tm.assertApart("our margins", "welcome, Initech")
}

func TestSomeoneWhoIsNamedLaterStaysOnePerson(t *testing.T) {
	tm := newTeam(t)
	tm.script(func(_ context.Context, t turn) *answer {
		if t.IsTask() && t.Has("job", "before") {
			return do(scripted.Report("question", "What next?"))
		}
		return nil
	})
	thread, browser := tm.direct(ana, "run: echo before"), tm.signedIn(ana)
	tm.awaitReply(thread, "What next?")
	for _, name := range []string{"Ana", "Ana Lima"} {
		tm.restart(settings{"people": []settings{{"name": name, "slack": ana}}})
		assert.Equal(t, name, tm.tasks()[0].Requester)
	}
	tm.followUp(thread, ana, "run: echo after")
	tm.awaitReply(thread, "after")
	require.Len(t, tm.tasks(), 1)

	status, _ := browser.fetch("GET", "/tasks/"+tm.tasks()[0].ID)
	assert.Equal(t, http.StatusOK, status)
	require.Error(t, tm.api.SignOut(t.Context(), "U0MISTYPED"))
	require.NoError(t, tm.api.SignOut(t.Context(), ana))
	status, _ = browser.fetch("GET", "/tasks")
	assert.Equal(t, http.StatusUnauthorized, status)
}

func TestSomeoneWhoIsDeactivatedLosesWhatActedForThem(t *testing.T) {
	tm := newTeam(t, settings{"watchdog.interval": "1s"})
	tm.slack.SetUser(fakeslack.User{ID: ana, Name: "Ana Lima", Team: fakeslack.Team})
	tm.script(func(_ context.Context, t turn) *answer {
		if line, heard := t.Heard("trigger", "every year"); heard {
			return do(scripted.Use("schedule", args{"trigger": line.ID, "text": "Cheers.", "cron": "0 9 1 1 *"}),
				scripted.Reply(line, "Kept."))
		}
		return nil
	})
	tm.awaitReply(tm.mention(ana, "every year"), "Kept.")
	browser, colleague := tm.signedIn(ana), tm.signedIn(ben)
	browser.fetch("POST", "/machines", "name", "laptop")
	for _, path := range []string{"/schedules", "/machines"} {
		_, page := colleague.fetch("GET", path)
		assert.Contains(t, page, "Ana Lima")
		assert.NotContains(t, page, "slack:"+ana)
	}

	tm.slack.SetUser(fakeslack.User{ID: ana, Team: fakeslack.Team, Deactivated: true})
	tm.awaitMachine("u0ana-laptop", store.Revoked)
	assert.Empty(t, tm.schedules())
	status, _ := browser.fetch("GET", "/tasks")
	assert.Equal(t, http.StatusUnauthorized, status)
	status, _ = colleague.fetch("GET", "/tasks")
	assert.Equal(t, http.StatusOK, status)
}

// The folder was left by the first release, with a task from a DM and one from a channel, each waiting for an answer.
func TestTheFirstReleasesOneRouterIsSplit(t *testing.T) {
	tm := prepare(t, ownTemporal, alone)
	tm.tar("-xzf", "testdata/one-router.tar.gz")
	tm.moveRoot(savedRoot, tm.root)
	_, url := tm.serveFrom(tm.file(), nil)
	tm.reach(url)
	require.Len(t, tm.tasks(), 2)
	for _, task := range tm.tasks() {
		at := read(tm, func(tx *store.Tx) store.Thread { return tx.Threads.Get(task.Thread) })
		thread := message{Channel: at.Place, TS: at.Ref}
		tm.followUp(thread, ana, "run: echo ends in "+at.Place)
		tm.requireOnly(thread, "ends in "+at.Place)
	}
	tm.assertApart("my salary", "ends in "+general)
	assert.Empty(t, tm.turns(func(t turn) bool {
		return t.IsRouter() && strings.Contains(fmt.Sprint(t.Messages), "an aside")
	}))
	kept := read(tm, func(tx *store.Tx) []store.Step { return tx.Steps.After("archive", 0) })
	assert.Contains(t, fmt.Sprint(kept), "an aside")
}

func TestSomeoneLinksTheirOwnAccountsByProvingBoth(t *testing.T) {
	h := newHub(t)
	author := func(by, words string) string {
		h.repo.Comment(1, by, words)
		var heard api.Trigger
		h.await(words, func() bool {
			return slices.ContainsFunc(h.triggers(), func(t api.Trigger) bool {
				heard = t
				return t.Text == words && t.Event == store.Message
			})
		})
		return heard.Author
	}
	h.repo.OpenIssue("ben", "Lamps", "Too few.")
	h.requireOnly(h.direct(ben, "link github:ana"), "someone else's")
	wish := h.direct(ben, "link github:ben")
	h.awaitReply(wish, "post this line")
	proof := regexp.MustCompile(`This account[^"]*`).FindString(string(h.slack.Replies(wish)[0].Blocks))
	require.NotEmpty(t, proof)

	h.repo.Allow("eve")
	assert.Equal(t, "github:eve", author("eve", proof))
	assert.Equal(t, "github:ben", author("ben", "> "+proof+"\n\nWhat is this?"))
	h.repo.Edit(h.repo.Comment(1, "ben", "Hello."), proof) // as anyone who can write there may
	assert.Equal(t, "github:ben", author("ben", "Not yet."))
	h.repo.Comment(1, "ben", proof)
	h.awaitReply(wish, "is now linked")
	assert.Equal(t, "slack:"+ben, author("ben", "It is me."))
	assert.Equal(t, "github:eve", author("eve", "And me?"))

	h.requireOnly(h.direct(ben, "unlink github:ben"), "no longer linked")
	assert.Equal(t, "github:ben", author("ben", "Me again."))
}
