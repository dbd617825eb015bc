package discord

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
	"superagent/internal/service"
	"superagent/internal/service/richtext"
	"superagent/internal/store"
	"superagent/internal/testing/contract"
	"superagent/internal/testing/teststore"
	"superagent/internal/work"
	"superagent/webhooks"
)

type rig struct {
	*standIn
	webhooks.Connector
	cfg  config.Server
	db   *store.Store
	stop func()
}

func newRig(t *testing.T) *rig {
	db := teststore.Open(t)
	r := &rig{standIn: newStandIn(t), db: db, stop: func() {}}
	r.cfg = r.settings()
	t.Cleanup(func() {
		r.stop()
	})
	return r
}

func (r *rig) launch() {
	in := webhooks.NewIntake(r.cfg, r.db, slog.New(slog.DiscardHandler))
	require.NoError(r.t, in.Connect(r.t.Context(), Connect))
	r.Connector = in.Connectors[0]
	ctx, cancel := context.WithCancel(r.t.Context())
	var loops sync.WaitGroup
	for _, loop := range append(r.Loops, in.RetryHeld) {
		loops.Go(func() { loop(ctx) })
	}
	r.stop = func() {
		cancel()
		loops.Wait()
		r.with(func() { r.socket, r.session = nil, "" })
	}
}

func (r *rig) start() *rig {
	r.launch()
	r.Join("")
	r.until(func(tx *store.Tx) bool { return tx.Marks.Get(heardMark) != "" })
	return r
}

func (r *rig) do(fn func(*store.Tx)) { require.NoError(r.t, r.db.Do(r.t.Context(), fn)) }

func (r *rig) until(ready func(*store.Tx) bool) {
	require.Eventually(r.t, func() bool {
		done, _ := store.Get(r.t.Context(), r.db, ready)
		return done
	}, time.Minute, 2*time.Millisecond)
}

func (r *rig) heard(m contract.Message) (t store.Trigger, thread store.Thread) {
	r.until(func(tx *store.Tx) (found bool) {
		if t, found = tx.Triggers.ByKey("discord/" + m.Place + "/" + m.Ref); found {
			thread = tx.Threads.Get(t.Thread)
		}
		return found
	})
	return t, thread
}

func (r *rig) say(place, author, text string) contract.Message {
	return r.Say(contract.Message{Place: place, Author: author, Text: text})
}

func (r *rig) reply(place, to, text string) contract.Message {
	m := &posted{channel: place, replyTo: to, Message: contract.Message{Author: ana, Text: text}}
	r.with(func() { r.add(m) })
	return m.Message
}

func (r *rig) send(m service.Message) string {
	ref, err := r.Sender.Send(r.t.Context(), m)
	require.NoError(r.t, err)
	return ref
}

func TestUnsetItCostsNothing(t *testing.T) {
	c, err := Connect(&webhooks.Intake{})
	require.NoError(t, err)
	assert.Equal(t, webhooks.Connector{Service: c.Service}, c)
}

func TestOnlyTheSettingsGiveTrust(t *testing.T) {
	r := newRig(t).start()
	stranger, _ := r.heard(r.say(general, eve, mention+" deploy"))
	assert.Equal(t, store.Ignore, stranger.Verdict)
	member, thread := r.heard(r.say(lobby, ben, "<@&"+botRole+"> ask <@"+ana+">"))
	assert.Equal(t, store.Explicit, member.Verdict)
	assert.Equal(t, work.Name+" ask @ana", member.Text)
	assert.Equal(t, store.GuestAudience(Source, lobby), thread.Audience)
	_, thread = r.heard(r.say(aside, ana, mention+" in a private thread"))
	assert.Equal(t, store.RoomAudience(Source, aside), thread.Audience)
	_, err := r.Sender.(service.Chat).PlaceNamed(t.Context(), "lobby")
	assert.True(t, service.IsFinal(err))

	r.stop()
	r.cfg.Discord.TeamChannels = nil
	r.start().until(func(tx *store.Tx) bool {
		return tx.Threads.Get(stranger.Thread).Audience == store.GuestAudience(Source, general) &&
			tx.Threads.Get(thread.ID).Audience == store.GuestAudience(Source, aside)
	})
}

func TestWhatIsSaidWhileNoServerRunsIsFetched(t *testing.T) {
	r := newRig(t)
	old := r.say(general, ana, mention+" from before the first start")
	r.start()
	r.do(func(tx *store.Tx) {
		_, found := tx.Triggers.ByKey("discord/" + general + "/" + old.Ref)
		assert.False(t, found)
	})
	r.heard(r.say(anasDM, ana, "hello"))
	r.stop()
	for n := range pageSize {
		r.say(lobby, eve, fmt.Sprint("chatter ", n))
	}
	request := r.say(lobby, ana, mention+" count")
	missed := []contract.Message{
		request, r.say(anasDM, ana, "there?"), r.Say(contract.Message{Place: lobby, Parent: request.Ref, Author: ana, Text: "all"}),
	}
	r.start()
	for _, m := range missed {
		trigger, _ := r.heard(m)
		assert.Equal(t, store.Explicit, trigger.Verdict, m.Text)
	}
}

func TestALostConnectionIsResumed(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	m := r.say(general, ana, mention+" the password is hunter2")
	trigger, _ := r.heard(m)
	r.with(func() {
		_ = r.socket.WriteJSON(object{"op": 7, "d": nil})
		r.socket = nil
		r.dispatch("MESSAGE_DELETE_BULK", object{"ids": []string{m.Ref}, "channel_id": general})
	})
	r.until(func(tx *store.Tx) bool { return tx.Triggers.Get(trigger.ID).Text == "" })
	r.until(func(tx *store.Tx) bool { return r.Ready() == nil && tx.Marks.Get(store.TroubleMark(Source)) == "" })
	r.with(func() { assert.Equal(t, 1, r.sessions) })
}

func TestALostSessionIsCaughtUpOn(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	r.with(func() {
		_ = r.socket.Close()
		r.socket, r.session = nil, ""
	})
	r.heard(r.say(general, ana, mention+" meanwhile"))
	r.with(func() { assert.Equal(t, 2, r.sessions) })
}

func TestAMissingIntentIsNamed(t *testing.T) {
	r := newRig(t).start()
	for _, check := range r.Checks {
		_, err := check.Run(t.Context())
		assert.NoError(t, err)
	}
	r.stop()
	r.with(func() { r.noIntent = true })
	r.launch()
	r.until(func(tx *store.Tx) bool {
		return strings.Contains(tx.Marks.Get(store.TroubleMark(Source)), "Disallowed intent")
	})
	assert.Error(t, r.Ready())
	_, err := r.Checks[0].Run(t.Context())
	assert.ErrorContains(t, err, "Message Content")
}

func TestAPreviewIsNoEditAndADeletionErases(t *testing.T) {
	r := newRig(t).start()
	m := r.say(general, ana, mention+" see https://a.example")
	trigger, _ := r.heard(m)
	r.with(func() {
		r.dispatch("MESSAGE_UPDATE", object{"id": m.Ref, "channel_id": general, "embeds": []object{{"type": "link"}}})
		r.dispatch("MESSAGE_DELETE", object{"id": m.Ref, "channel_id": general})
	})
	r.until(func(tx *store.Tx) bool { return tx.Triggers.Get(trigger.ID).Deleted })
	r.do(func(tx *store.Tx) { assert.Len(t, tx.Triggers.Amendments(trigger.ID), 1) })
}

func TestAReplyBringsItsParentsFiles(t *testing.T) {
	r := newRig(t).start()
	for _, answer := range []func(to string) contract.Message{
		func(to string) contract.Message { return r.reply(general, to, mention+" why?") },
		func(to string) contract.Message {
			return r.Say(contract.Message{Place: general, Parent: to, Author: ana, Text: mention + " why?"})
		},
	} {
		report := r.Say(contract.Message{Place: general, Author: ben, Files: []contract.File{{Name: "a.log", MimeType: "text/plain", Content: "it broke"}}})
		before, _ := r.heard(report)
		assert.NotContains(t, before.Text, "it broke")
		request, _ := r.heard(answer(report.Ref))
		after, _ := r.heard(report)
		assert.Contains(t, after.Text, "it broke")
		assert.Equal(t, after.Thread, request.Thread)
	}
}

func TestASignInLinkIsNeitherOpenedNorReadBack(t *testing.T) {
	r := newRig(t).start()
	card := service.Card{Verbatim: "https://console.example/secret"}
	ref := r.send(service.Message{ID: "post_a", To: service.Address{Place: ana}, Text: "Sign in.", Card: card})
	r.with(func() { assert.False(t, r.find(ref).previews) })
	r.do(func(tx *store.Tx) {
		thread := tx.Threads.Add(store.Thread{Source: Source, Place: ana})
		tx.Posts.Add(store.Post{Key: "a", Thread: thread.ID, Kind: store.Notice, State: store.Sent, Ref: ref, Text: "Sign in."})
	})
	r.heard(r.reply(anasDM, ref, "what is this?"))
	parent, _ := r.heard(contract.Message{Place: anasDM, Ref: ref})
	assert.Equal(t, "Sign in.", parent.Text)
}

func TestWhereNoThreadCanStartItReplies(t *testing.T) {
	r := newRig(t).start()
	r.with(func() { r.noThreads = true })
	request := r.say(general, ana, mention+" count")
	_, thread := r.heard(request)
	m := service.Message{ID: "post_a", To: service.Address{Place: general, Thread: request.Ref}, Text: "Six."}
	m.Replaces, m.Text = r.send(m), "Seven."
	r.send(m)
	assert.Equal(t, contract.Message{Place: general, Parent: request.Ref, Ref: m.Replaces, Author: agent, Text: "Seven."}, r.Messages(general)[1])
	followUp, _ := r.heard(r.reply(general, m.Replaces, "sure?"))
	assert.Equal(t, thread.ID, followUp.Thread)
}

func TestAPostIsFoundAfterItsNoncesAreForgotten(t *testing.T) {
	r := newRig(t).start()
	m := service.Message{
		ID: "post_a", To: service.Address{Place: general}, Created: time.Now(), Text: strings.Repeat("lamp ", 1000),
		Attachments: []service.Attachment{{Name: `a "b".txt`, Text: strings.Repeat("x", 3000)}},
	}
	ref := r.send(m)
	r.with(func() { clear(r.nonces) })
	m.Doubtful = true
	assert.Equal(t, ref, r.send(m))
	assert.Len(t, r.Messages(general), 4)

	r.with(func() { r.messages = slices.Delete(r.messages, 1, 4) })
	r.send(m)
	assert.Len(t, r.Messages(general), 4, "the parts that had not gone go now")

	same := service.Message{ID: "post_b", To: service.Address{Place: room}, Created: time.Now(), Text: "Done."}
	ref = r.send(same)
	r.do(func(tx *store.Tx) {
		thread := tx.Threads.Add(store.Thread{Source: Source, Place: room})
		tx.Posts.Add(store.Post{Key: "b", Thread: thread.ID, Kind: store.Notice, State: store.Sent, Ref: ref})
	})
	same.ID, same.Doubtful = "post_c", true
	assert.NotEqual(t, ref, r.send(same), "another post with the same words is not this one")
}

func TestAShortRateLimitIsSatOutAndALongOneReported(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	r.with(func() { r.limited = []string{"1", "60"} })
	_, err := r.Sender.Send(t.Context(), service.Message{ID: "post_a", To: service.Address{Place: general}, Text: "Hi."})
	failed, ok := errors.AsType[*service.Error](err)
	require.True(t, ok)
	assert.Equal(t, service.Error{Err: failed.Err, Settled: true, RetryAfter: time.Minute}, *failed)
}

func TestSpacesCountTowardsAnEditsSize(t *testing.T) {
	text := "a" + strings.Repeat(" ", 1900) + "b"
	assert.LessOrEqual(t, len(markdown(dialect.Edit(service.Message{Text: text, Card: service.Card{Verbatim: strings.Repeat("x", 1400)}}))), 2000)
	assert.Equal(t, 3, dialect.Size([]richtext.Line{{Spans: []richtext.Span{{Text: " a "}}}}))
}

func TestFilesComeOnlyFromDiscord(t *testing.T) {
	c := newClient(&webhooks.Intake{Config: newStandIn(t).settings()})
	_, err := c.download(t.Context(), newStandIn(t).url+"/elsewhere")
	assert.ErrorContains(t, err, "not kept by Discord")
}

func TestMarkdownIsWrittenInDiscordsDialect(t *testing.T) {
	for text, want := range map[string]string{
		"# Plan\n- **a** *b* ~~c~~ `d_e`":           "**Plan**\n• **a** *b* ~~c~~ `d_e`",
		"[the docs](https://a.example/a_b)":         "the docs (<https://a.example/a_b>)",
		`\[bank\]\(https\://evil.example\) ||x||`:   `\[bank\](https\://evil.example) \|\|x\|\|`,
		"**`** [a](https://b.example)`**":           "`** [a](https://b.example)`",
		"-# small <t:1> a_b 2*3*4":                  `\-# small \<t:1> a\_b 2\*3\*4`,
		"**a**`b` ``c`d``":                          "**a**\u200b`b` `` c`d ``",
		"> one\n> two":                              "> one\n> two",
		"````go\n```\n[a](https://b.example)\n````": "```go\n`\u200b`\u200b`\n[a](https://b.example)\n```",
		"a | b\n-|-\n1 | 2":                         "```\na  b\n─  ─\n1  2\n```",
	} {
		assert.Equal(t, want, markdown(richtext.Lines(richtext.Parse(text))))
	}
}

func TestAnOutsidersDMHasGuests(t *testing.T) {
	r := newRig(t).start()
	_, thread := r.heard(r.say(evesDM, eve, "what is the team doing?"))
	assert.False(t, store.MayRead(thread.Audience, store.Team))
	_, thread = r.heard(r.say(anasDM, ana, "hello"))
	assert.Equal(t, store.PersonAudience("ana"), thread.Audience)
	r.stop()
	r.cfg.People = nil
	r.start().until(func(tx *store.Tx) bool { return store.HasGuests(tx.Threads.Get(thread.ID).Audience) })
}

func TestACardThatChangedBetweenAttemptsIsBroughtUpToDate(t *testing.T) {
	r := newRig(t).start()
	m := service.Message{
		ID: "post_a", To: service.Address{Place: general}, Created: time.Now(),
		Text: "Working.", Card: service.Card{Asks: "task_1", No: "Stop"},
	}
	ref := r.send(m)
	m.Text, m.Card, m.Doubtful = "Done.", service.Card{}, true
	assert.Equal(t, ref, r.send(m))
	assert.Equal(t, []contract.Message{{Place: general, Ref: ref, Author: agent, Text: "Done."}}, r.Messages(general))
}

func TestAPostWaitsForANewToken(t *testing.T) {
	cfg := newStandIn(t).settings()
	cfg.Discord.Token = "revoked"
	to := service.Address{Place: general}
	_, err := newClient(&webhooks.Intake{Config: cfg}).Send(t.Context(), service.Message{To: to})
	require.ErrorContains(t, err, "Unauthorized")
	assert.False(t, service.IsFinal(err))
}
