package telegram

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-telegram/bot/models"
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
	cfg config.Server
	db  *store.Store
}

func newRig(t *testing.T) *rig {
	db := teststore.Open(t)
	s := newStandIn(t)
	return &rig{s, s.settings(), db}
}

func (r *rig) connect() webhooks.Connector {
	in := webhooks.NewIntake(r.cfg, r.db, slog.New(slog.DiscardHandler))
	require.NoError(r.t, in.Connect(r.t.Context(), Connect))
	c := in.Connectors[0]
	c.Loops = append(c.Loops, in.RetryHeld)
	return c
}

// start runs a replica.
func (r *rig) start() (c webhooks.Connector, stop func()) {
	c = r.connect()
	ctx, cancel := context.WithCancel(r.t.Context())
	var loops sync.WaitGroup
	for _, loop := range c.Loops {
		loops.Go(func() { loop(ctx) })
	}
	r.t.Cleanup(loops.Wait)
	return c, func() {
		cancel()
		loops.Wait()
	}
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
		if t, found = tx.Triggers.ByKey("telegram/" + m.Place + "/" + m.Ref); found {
			thread = tx.Threads.Get(t.Thread)
		}
		return found
	})
	return t, thread
}

func said(place, author, text string) contract.Message {
	return contract.Message{Place: place, Author: author, Text: text}
}

func (r *rig) reply(to contract.Message, text string) contract.Message {
	return r.Say(contract.Message{Place: to.Place, Parent: to.Ref, Author: ana, Text: text})
}

func (r *rig) poller() *poller {
	c, err := newClient(webhooks.NewIntake(r.cfg, r.db, slog.New(slog.DiscardHandler)))
	require.NoError(r.t, err)
	return &poller{client: c, name: "one"}
}

func TestUnsetItCostsNothing(t *testing.T) {
	c, err := Connect(&webhooks.Intake{})
	require.NoError(t, err)
	assert.Equal(t, webhooks.Connector{Service: c.Service}, c)
}

func TestOnlyTheSettingsGiveTrust(t *testing.T) {
	r := newRig(t)
	r.chats[room]["username"] = "leads"
	_, stop := r.start()
	stranger, team := r.heard(r.Say(said(general, eve, mention+" deploy")))
	assert.Equal(t, store.Ignore, stranger.Verdict)
	masked, _ := r.heard(r.sayWith(said(general, ana, mention+" deploy"), object{"sender_chat": r.chats[general]}))
	assert.Equal(t, store.Ignore, masked.Verdict)
	for _, place := range []string{lobby, room} {
		member, thread := r.heard(r.Say(said(place, ben, mention+" hello")))
		assert.Equal(t, store.Explicit, member.Verdict)
		assert.Equal(t, store.GuestAudience(Source, place), thread.Audience)
	}
	stop()
	r.cfg.Telegram.TeamGroups = nil
	r.start()
	r.until(func(tx *store.Tx) bool {
		return tx.Threads.Get(team.ID).Audience == store.GuestAudience(Source, general)
	})
}

func TestOnlyAFirstStartSkipsWhatWaits(t *testing.T) {
	r := newRig(t)
	r.sayWith(said(ana, ana, "old"), object{"date": time.Now().Add(-time.Hour).Unix()})
	r.with(func() { r.push("message", object{"message_id": "of a new shape"}) })
	_, stop := r.start()
	r.heard(r.Say(said(ana, ana, "new")))
	stop()
	missed := r.Say(said(ana, ana, "missed"))
	r.start()
	r.heard(missed)
	r.do(func(tx *store.Tx) { assert.Len(t, tx.Triggers.Page(store.Latest, 10), 2) })
}

func TestTheOffsetMovesOnlyPastWhatIsStored(t *testing.T) {
	r := newRig(t)
	p := r.poller()
	r.Say(said(ana, ana, "one"))
	require.NoError(t, p.poll(t.Context(), 0))
	require.NoError(t, p.poll(t.Context(), 0))
	assert.Empty(t, r.updates)

	r.with(func() { r.lastUpdate = 7 }) // as after a quiet week
	r.Say(said(ana, ana, "two"))
	require.NoError(t, r.db.Close())
	for range 2 {
		require.Error(t, p.poll(t.Context(), 0))
		assert.Len(t, r.updates, 1)
	}
}

func TestOneReplicaPollsAtATime(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	_, stop := r.start()
	r.heard(r.Say(said(ana, ana, "one")))
	second, _ := r.start()
	r.await("the second to be ready", func() bool { return second.Ready() == nil })
	r.heard(r.Say(said(ana, ana, "two")))
	r.with(func() { assert.Zero(t, r.conflicts) })
	stop()
	r.heard(r.Say(said(ana, ana, "three")))
}

func TestTheLeaseOfADeadReplicaEnds(t *testing.T) {
	r := newRig(t)
	dead, other := r.poller(), r.poller()
	other.name = "other"
	leads := func(p *poller) bool {
		_, leads, err := p.lead(t.Context())
		require.NoError(t, err)
		return leads
	}
	assert.True(t, leads(dead))
	assert.False(t, leads(other))
	r.db.Clock = func() store.Time { return store.Now().Add(lease) }
	assert.True(t, leads(other))
}

func TestAWebhookIsNamedAsTheTrouble(t *testing.T) {
	r := newRig(t)
	for _, check := range r.connect().Checks {
		_, err := check.Run(t.Context())
		assert.NoError(t, err)
	}
	r.with(func() { r.webhook = "https://elsewhere.example" })
	c, _ := r.start()
	r.until(func(tx *store.Tx) bool {
		return strings.Contains(tx.Marks.Get(store.TroubleMark(Source)), "webhook is active")
	})
	assert.Error(t, c.Ready())
	_, err := c.Checks[0].Run(t.Context())
	assert.ErrorContains(t, err, "webhook")
}

func TestAPostGoesOnFromThePartThatFailed(t *testing.T) {
	r := newRig(t)
	c, _ := r.start()
	request := r.Say(said(general, ana, mention+" count"))
	_, thread := r.heard(request)
	sends := 0
	r.with(func() {
		r.before = func(method string) any {
			if method == "sendMessage" {
				sends++
				if sends == 2 {
					return refusal{code: 429, description: "Too Many Requests: retry after 7", retryAfter: 7}
				}
			}
			return nil
		}
	})
	m := service.Message{ID: "post_a", To: service.Address{Place: general, Thread: request.Ref}, Text: strings.Repeat("lamp ", 2000)}
	_, err := c.Sender.Send(t.Context(), m)
	assert.Equal(t, 7*time.Second, retryAfter(err))
	m.Replaces, err = r.connect().Sender.Send(t.Context(), m)
	require.NoError(t, err)
	require.Len(t, r.Messages(general), 4)

	followUp, _ := r.heard(r.reply(r.Messages(general)[1], "sure?"))
	assert.Equal(t, thread.ID, followUp.Thread, "a reply to any part is in the thread")
	_, err = c.Sender.Send(t.Context(), service.Message{ID: "post_c", To: m.To, Text: m.Text, Attachments: []service.Attachment{{Name: "empty.log"}}})
	assert.NoError(t, err)
	m.Text = "Seven."
	for range 2 {
		_, err = c.Sender.Send(t.Context(), m)
		assert.NoError(t, err, "an edit may be repeated")
	}
	_, err = c.Sender.Send(t.Context(), service.Message{ID: "post_b", To: service.Address{Place: ben}, Text: "Hi."})
	assert.True(t, service.IsFinal(err), "a bot cannot write first")
}

func TestNoErrorHoldsTheToken(t *testing.T) {
	r := newRig(t)
	for _, answer := range []http.HandlerFunc{
		func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "no route to "+r.URL.Path, http.StatusBadGateway)
		},
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		func(w http.ResponseWriter, req *http.Request) {
			http.Redirect(w, req, r.url+req.URL.Path, http.StatusTemporaryRedirect)
		},
	} {
		proxy := httptest.NewServer(answer)
		t.Cleanup(proxy.Close)
		r.cfg.Telegram.APIURL = proxy.URL
		p := r.poller()
		_, sending := p.Send(t.Context(), service.Message{ID: "post_a", To: service.Address{Place: ana}, Text: "Hi."})
		_, downloading := p.download(t.Context(), "0")
		for _, err := range []error{sending, downloading, p.poll(t.Context(), 0), p.React(t.Context(), service.Address{}, "1")} {
			require.Error(t, err)
			assert.NotContains(t, err.Error(), secret)
			assert.False(t, service.IsFinal(err))
		}
	}
}

func TestAReplyBringsItsParent(t *testing.T) {
	r := newRig(t)
	r.start()
	report := r.Say(contract.Message{Place: general, Author: ben, Files: []contract.File{{Name: "a.log", MimeType: "text/plain", Content: "it broke"}}})
	before, _ := r.heard(report)
	assert.NotContains(t, before.Text, "it broke")
	request, _ := r.heard(r.reply(report, mention+" why?"))
	after, _ := r.heard(report)
	assert.Contains(t, after.Text, "it broke")
	assert.Equal(t, after.Thread, request.Thread)

	topic := object{"reply_to_message": object{"message_id": 90, "chat": r.chats[general], "forum_topic_created": object{"name": "Bugs"}}}
	inTopic, thread := r.heard(r.sayWith(said(general, ana, "hello"), topic))
	assert.Equal(t, inTopic.Ref, thread.Ref, "a topic is not one long thread")
}

func TestASignInLinkIsNeitherOpenedNorReadBack(t *testing.T) {
	r := newRig(t)
	c, _ := r.start()
	card := service.Card{Verbatim: "https://console.example/secret"}
	ref, err := c.Sender.Send(t.Context(), service.Message{ID: "post_a", To: service.Address{Place: ana}, Text: "Sign in.", Card: card})
	require.NoError(t, err)
	r.with(func() { assert.False(t, r.find(ana, ref).previews) })
	r.do(func(tx *store.Tx) {
		thread := tx.Threads.Add(store.Thread{Source: Source, Place: ana})
		tx.Posts.Add(store.Post{Key: "a", Thread: thread.ID, Kind: store.Notice, State: store.Sent, Ref: ref, Text: "Sign in."})
	})
	r.heard(r.reply(r.Messages(ana)[0], "what is this?"))
	parent, _ := r.heard(r.Messages(ana)[0])
	assert.Equal(t, "Sign in.", parent.Text)
}

func TestWordsAreReadWithTheirEntities(t *testing.T) {
	self := &models.User{ID: 1, Username: "Acme_bot"}
	m := &models.Message{Text: "😀 /ask@acme_bot see this, @acme_bot2", Entities: []models.MessageEntity{
		{Type: "bot_command", Offset: 3, Length: 13}, {Type: "bold", Offset: 17, Length: 8},
		{Type: "text_link", Offset: 21, Length: 4, URL: "https://a.example"}, {Type: "mention", Offset: 27, Length: 10},
	}}
	text, mentions := textOf(m, self)
	assert.Equal(t, "😀 "+work.Name+" /ask see this (https://a.example), @acme_bot2", text)
	assert.True(t, mentions)

	text, _ = textOf(&models.Message{Text: "yes apr_1", ForwardOrigin: &models.MessageOrigin{}}, self)
	_, isAnswer := service.ParseAnswer(text)
	assert.False(t, isAnswer, "forwarded words are not the sender's")
}

func TestMarkdownBecomesEntities(t *testing.T) {
	f := format(richtext.Lines(richtext.Parse("😀 **a @ben b** [c](https://a.example)\n> d\n> `e`\n```go\n@f\ng\n```")))
	assert.Equal(t, "😀 a @ben b c (https://a.example)\nd\ne\n@f\ng", f.text.String())
	assert.Equal(t, []models.MessageEntity{
		{Type: "bold", Offset: 3, Length: 2}, {Type: "code", Offset: 5, Length: 4}, {Type: "bold", Offset: 9, Length: 2},
		{Type: "code", Offset: 36, Length: 1}, {Type: "blockquote", Offset: 34, Length: 3},
		{Type: "pre", Offset: 38, Length: 4, Language: "go"},
	}, f.entities)
}

func TestNoWayOfWritingAUsernamePings(t *testing.T) {
	r := newRig(t)
	for n, text := range []string{
		strings.Repeat("@ben_dev ", 300), "@**ben_dev**", "http://localhost/@ben_dev", "&#64;ben_dev", "a | b\n-|-\n@ben_dev | c",
		"@\u202eben_dev", "@&#13;ben_dev",
	} {
		m := service.Message{ID: fmt.Sprint(n), To: service.Address{Place: general}, Text: text}
		_, err := r.poller().Send(t.Context(), m)
		require.NoError(t, err)
	}
	for _, m := range r.Messages(general) {
		assert.Contains(t, m.Text, "@ben_dev")
		assert.False(t, m.Pings, m.Text)
	}
}

func TestAnOutsidersChatHasGuests(t *testing.T) {
	r := newRig(t)
	_, stop := r.start()
	_, thread := r.heard(r.Say(said(eve, eve, "what is the team doing?")))
	assert.False(t, store.MayRead(thread.Audience, store.Team))
	_, thread = r.heard(r.Say(said(ana, ana, "hello")))
	assert.Equal(t, store.PersonAudience("ana"), thread.Audience)
	stop()
	r.cfg.People = nil
	r.start()
	r.until(func(tx *store.Tx) bool { return store.HasGuests(tx.Threads.Get(thread.ID).Audience) })
}

func TestAReactionIsNoEdit(t *testing.T) {
	r := newRig(t)
	r.with(func() {
		unheard := &posted{Message: said(general, ana, mention+" deploy")}
		r.add(unheard)
		r.push("edited_message", r.shown(unheard))
	})
	r.start()
	r.heard(r.Say(said(ana, ana, "hello")))
	r.do(func(tx *store.Tx) { assert.Len(t, tx.Triggers.Page(store.Latest, 10), 1) })
}

func TestACardThatChangedBetweenAttemptsIsBroughtUpToDate(t *testing.T) {
	r := newRig(t)
	m := service.Message{ID: "post_a", To: service.Address{Place: general}, Text: "Working.", Card: service.Card{Asks: "task_1", No: "Stop"}}
	first, err := r.poller().Send(t.Context(), m)
	require.NoError(t, err)
	m.Text, m.Card, m.Doubtful = "Done.", service.Card{}, true
	second, err := r.poller().Send(t.Context(), m)
	require.NoError(t, err)
	assert.Equal(t, first, second)
	assert.Equal(t, []contract.Message{{Place: general, Ref: first, Author: agent, Text: "Done."}}, r.Messages(general))
}

func TestOnlyTheLatestMessagesAreRemembered(t *testing.T) {
	r := newRig(t)
	r.start()
	request := r.Say(said(general, ana, mention+" count"))
	_, thread := r.heard(request)
	p := r.poller()
	ref, err := p.Send(t.Context(), service.Message{ID: "post_a", To: service.Address{Place: general, Thread: request.Ref}, Text: "Six."})
	require.NoError(t, err)
	r.do(func(tx *store.Tx) {
		tx.Posts.Add(store.Post{Key: "a", Thread: thread.ID, Kind: store.Reply, State: store.Sent, Ref: ref})
	})
	for n := range maxRemembered {
		require.NoError(t, p.record(t.Context(), general, sentPart{Post: "post_b", N: n}))
	}
	r.do(func(tx *store.Tx) { assert.Len(t, sentIn(tx, general), maxRemembered) })
	followUp, _ := r.heard(r.reply(r.Messages(general)[1], "sure?"))
	assert.Equal(t, thread.ID, followUp.Thread)
}

func TestAPostWaitsForANewToken(t *testing.T) {
	r := newRig(t)
	r.cfg.Telegram.Token = agent + ":revoked"
	_, err := r.poller().Send(t.Context(), service.Message{ID: "post_a", To: service.Address{Place: ana}, Text: "Hi."})
	require.ErrorContains(t, err, "Unauthorized")
	assert.False(t, service.IsFinal(err))
}

func TestTheDoctorNamesAGroupThatAChannelReads(t *testing.T) {
	r := newRig(t)
	r.with(func() { r.chats[general]["linked_chat_id"] = -1001000000009 })
	_, err := r.connect().Checks[1].Run(t.Context())
	assert.ErrorContains(t, err, "channel's readers")
}
