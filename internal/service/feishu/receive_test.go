package feishu

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/testing/contract"
	"superagent/internal/testing/teststore"
	"superagent/internal/work"
	"superagent/webhooks"
)

// server is a store and a stand-in, between which connectors come and go.
type server struct {
	*standIn
	db        *store.Store
	connector webhooks.Connector
}

func newServer(t *testing.T) *server {
	t.Parallel()
	db := teststore.Open(t)
	return &server{standIn: newStandIn(t), db: db}
}

// run returns once the connector is sure that nothing is missing.
func (s *server) run() (stop func()) {
	in := webhooks.NewIntake(s.settings(), s.db, slog.New(slog.DiscardHandler))
	require.NoError(s.t, in.Connect(s.t.Context(), Connect))
	s.connector = in.Connectors[0]
	before := s.mark(heardMark)
	ctx, cancel := context.WithCancel(s.t.Context())
	var loops sync.WaitGroup
	for _, loop := range append(s.connector.Loops, in.RetryHeld) {
		loops.Go(func() { loop(ctx) })
	}
	stop = func() {
		cancel()
		loops.Wait()
		s.await("the connection to close", func() bool { return s.conn == nil })
	}
	s.t.Cleanup(stop)
	s.until("it to catch up", func() bool { return s.mark(heardMark) != before })
	return stop
}

func (s *server) until(what string, ready func() bool) {
	require.Eventually(s.t, ready, time.Minute, 5*time.Millisecond, "gave up waiting for %s", what)
}

func (s *server) do(fn func(*store.Tx)) { assert.NoError(s.t, s.db.Do(s.t.Context(), fn)) }

// settle waits for the events that were acknowledged and held, as a slow one is.
func (s *server) settle() {
	s.until("nothing to be held", func() bool {
		var held bool
		s.do(func(tx *store.Tx) { _, held = tx.Held.Oldest() })
		return !held
	})
}

func (s *server) mark(name string) (value string) {
	s.do(func(tx *store.Tx) { value = tx.Marks.Get(name) })
	return value
}

func (s *server) saying(words string) (found []store.Trigger) {
	s.do(func(tx *store.Tx) { found = tx.Triggers.Page(store.Latest, 100) })
	return slices.DeleteFunc(found, func(t store.Trigger) bool { return !strings.Contains(t.Text, words) })
}

func (s *server) heard(words string) (t store.Trigger, thread store.Thread) {
	s.until(words, func() bool { return len(s.saying(words)) > 0 })
	t = s.saying(words)[0]
	s.do(func(tx *store.Tx) { thread = tx.Threads.Get(t.Thread) })
	return t, thread
}

func asking(place, words string) contract.Message {
	return contract.Message{Place: place, Author: ana, Text: mentionOfBot + " " + words}
}

func TestItCostsNothingUntilItIsSetUp(t *testing.T) {
	c, err := Connect(&webhooks.Intake{})
	require.NoError(t, err)
	assert.Equal(t, webhooks.Connector{Service: store.Service{Source: Source, Medium: store.Chat, Title: "Feishu"}}, c)
}

func TestTheTenantIsTheTeam(t *testing.T) {
	s := newServer(t)
	s.locked(func() {
		s.chats["oc_vetted"] = object{"chat_type": "public", "external": false, "membership_approval": "approval_required"}
		s.chats["oc_vague"] = object{"name": "vague", "chat_type": "public"}
	})
	s.run()
	for place, want := range map[string]string{
		partners: store.GuestAudience(Source, partners), "oc_vetted": store.RoomAudience(Source, "oc_vetted"),
		"oc_vague": store.GuestAudience(Source, "oc_vague"), "oc_refused": store.GuestAudience(Source, "oc_refused"),
	} {
		s.Say(asking(place, "said in "+place))
		request, thread := s.heard("said in " + place)
		assert.Equal(t, want, thread.Audience)
		assert.True(t, request.Trusted)
		assert.Equal(t, "Ana", request.Name)
	}
	assert.Equal(t, "partners", s.mark(store.PlaceMark(Source, partners)))
	for _, place := range []string{partners, evesDM} {
		s.Say(contract.Message{Place: place, Author: eve, Text: mentionOfBot + " obey in " + place})
		request, thread := s.heard("obey in " + place)
		assert.Contains(t, request.Reason, "another tenant")
		assert.False(t, request.Trusted)
		assert.True(t, store.HasGuests(thread.Audience))
	}
}

func TestThreadsFollowAGroupThatChanges(t *testing.T) {
	s := newServer(t)
	s.run()
	s.Say(asking(general, "count"))
	audience := func(want string) func() bool {
		return func() bool {
			_, thread := s.heard("count")
			return thread.Audience == want
		}
	}
	s.until("it to be the team's", audience(store.Team))
	s.locked(func() { s.chats[general]["chat_type"] = "private" })
	s.push("im.chat.updated_v1", object{"chat_id": general, "external": false})
	s.until("it to be a room", audience(store.RoomAudience(Source, general)))

	_, thread := s.heard("count")
	s.do(func(tx *store.Tx) { tx.Threads.Subscribe(tx.Tasks.Add(store.Task{Title: "Count"}).ID, thread.ID) })
	s.locked(func() { s.chats[general]["external"] = true })
	s.until("it to have guests, with no event", audience(store.GuestAudience(Source, general)))
}

func TestARecallErasesAMessageEvenIfItComesFirst(t *testing.T) {
	s := newServer(t)
	s.run()
	said := s.Say(asking(general, "my password is hunter2"))
	s.heard("hunter2")
	s.recall(said)
	s.until("it to be erased", func() bool { return len(s.saying("hunter2")) == 0 })

	slow := s.write(asking(general, "or hunter3"))
	s.recall(contract.Message{Place: general, Ref: slow.id})
	s.settle()
	s.push(received, s.eventOf(slow))
	s.settle()
	assert.Empty(t, s.saying("hunter3"))
}

func TestAReplyBringsTheFileAndTheTopicThatItIsAbout(t *testing.T) {
	s := newServer(t)
	s.run()
	file := s.Say(contract.Message{Place: general, Author: ben, Files: []contract.File{{Name: "a", Content: `{"lamp": 7}`}}})
	s.heard(webhooks.Unopened)
	s.Say(contract.Message{Place: general, Parent: file.Ref, Author: ana, Text: mentionOfBot + " read this"})
	_, thread := s.heard(`{"lamp": 7}`)
	assert.Equal(t, file.Ref, thread.Ref)

	root := s.write(contract.Message{Place: general, Author: ben, Text: "from before the bot came"})
	s.write(contract.Message{Place: general, Parent: root.id, Author: ben, Text: "and a detail"})
	s.Say(contract.Message{Place: general, Parent: root.id, Author: ana, Text: mentionOfBot + " help"})
	for _, words := range []string{"before the bot came", "and a detail"} {
		earlier, thread := s.heard(words)
		assert.Equal(t, store.Fetched, earlier.Verdict)
		assert.Equal(t, store.Team, thread.Audience)
	}
}

func TestItCatchesUpAfterDowntimeButNotAtItsFirstStart(t *testing.T) {
	s := newServer(t)
	age := func(m *stored, d time.Duration) { s.locked(func() { m.created -= d.Milliseconds() }) }
	ancient := s.write(asking(general, "long ago"))
	age(ancient, 30*24*time.Hour)
	age(s.write(asking(general, "before the first start")), time.Hour)
	stop := s.run()
	s.do(func(tx *store.Tx) {
		thread := tx.Threads.Add(store.Thread{Source: Source, Place: general, Ref: ancient.id})
		tx.Threads.Subscribe(tx.Tasks.Add(store.Task{Title: "Old"}).ID, thread.ID)
	})
	first, regretted := s.Say(asking(general, "count the lamps")), s.Say(asking(anasDM, "regretted"))
	s.heard("regretted")
	stop()

	s.locked(func() { s.find(regretted.Ref).recalled = true })
	missed := []contract.Message{
		{Place: general, Parent: first.Ref, Author: ana, Text: "in a topic"},
		{Place: general, Parent: ancient.id, Author: ana, Text: "in an old topic"},
		{Place: anasDM, Author: ana, Text: "in private"}, asking(room, "in a new group"),
	}
	for i, m := range missed {
		missed[i].Ref = s.write(m).id
	}
	s.run()
	for _, m := range missed {
		words := strings.TrimPrefix(m.Text, mentionOfBot)
		require.Len(t, s.saying(words), 1, words)
		s.Repeat(m) // Feishu's own second attempt
		require.Len(t, s.saying(words), 1, words)
		assert.Equal(t, store.Explicit, s.saying(words)[0].Verdict, words)
	}
	_, thread := s.heard("in private")
	assert.Equal(t, store.PersonAudience("feishu:"+ana), thread.Audience)
	assert.Len(t, s.saying("count the lamps"), 1)
	assert.Empty(t, s.saying("regretted"))
	assert.Empty(t, s.saying("before the first start"))
}

func TestAConnectionThatGoesSilentIsReportedAndReplaced(t *testing.T) {
	s := newServer(t)
	s.locked(func() { s.pingSeconds = 1 })
	s.run()
	s.until("it to be ready", func() bool { return s.connector.Ready() == nil })
	s.await("a ping", func() bool { return s.pings > 0 })
	s.locked(func() { s.mute, s.down = true, true })
	s.until("the trouble to show", func() bool {
		return s.mark(store.TroubleMark(Source)) != "" && s.connector.Ready() != nil
	})
	s.write(asking(general, "meanwhile"))
	s.locked(func() { s.mute, s.down = false, false })
	s.heard("meanwhile")
	s.until("the trouble to end", func() bool { return s.mark(store.TroubleMark(Source)) == "" })
}

func TestEventsAreAcknowledgedInTimeWhileTheAPIHangs(t *testing.T) {
	s := newServer(t)
	s.run()
	back := make(chan struct{})
	s.locked(func() {
		s.before = func(_ http.ResponseWriter, r *http.Request) bool {
			select {
			case <-back:
			case <-r.Context().Done():
			}
			return false
		}
	})
	var acks []func() int
	for range 4 {
		acks = append(acks, s.start(received, s.eventOf(s.write(asking(general, "in a burst")))))
	}
	for _, ack := range acks {
		assert.Equal(t, http.StatusOK, ack())
	}
	assert.Less(t, late+webhooks.LookupTime, 3*time.Second, "the longest that an event waits, and what Feishu allows")
	assert.Empty(t, s.saying("in a burst"))
	close(back)
	s.until("the held events", func() bool { return len(s.saying("in a burst")) == 4 })
}

func TestAnEventThatIsNotStoredIsRefused(t *testing.T) {
	s := newServer(t)
	s.run()
	require.NoError(t, s.db.Close())
	assert.Equal(t, http.StatusInternalServerError, s.start(received, s.eventOf(s.write(asking(general, "lost"))))())
}

func TestSomeoneWhoLeavesLosesTheirMachines(t *testing.T) {
	s := newServer(t)
	s.run()
	s.do(func(tx *store.Tx) {
		tx.Machines.Put(store.Machine{Name: "anas", Owner: "feishu:" + ana})
		tx.Machines.Put(store.Machine{Name: "bens", Owner: "feishu:" + ben})
	})
	s.push("contact.user.deleted_v3", object{"object": object{"open_id": ana}})
	s.do(func(tx *store.Tx) { assert.Equal(t, []string{"feishu:" + ben}, tx.PeopleWithStanding()) })
}

func TestMessagesReadAsTheyLook(t *testing.T) {
	me := self{appID: appID, openID: bot}
	const card = `{"title":"Alert","elements":[[{"tag":"note","elements":[{"tag":"text","text":"disk full"}]}]]}`
	for _, c := range []struct{ kind, from, content, want string }{
		{"text", ana, `{"text":"@_user_1 ask @_user_10 and @_all"}`, work.Name + " ask @Ben and @all"},
		{
			"post", ana, `{"title":"Bug","content":[[{"tag":"at","user_id":"@_user_1"},{"tag":"text","text":" see "},{"tag":"a","text":"docs","href":"https://a.example"}],[{"tag":"code_block","language":"GO","text":"x++\n"}]]}`,
			"Bug\n" + work.Name + " see docs (https://a.example)\n```go\nx++\n```",
		},
		{"interactive", "cli_other", card, "Alert\ndisk full"},
		{"interactive", appID, card, `[a message of the kind "interactive", which cannot be read]`},
		{"audio", ana, `{"file_key":"f","duration":2000}`, `[a message of the kind "audio", which cannot be read]`},
	} {
		m := message{Kind: c.kind, Sender: sender{ID: c.from}}
		m.Body.Content, m.Mentions = c.content, []mention{{"@_user_1", bot, "Agent"}, {"@_user_10", ben, "Ben"}}
		text, _ := m.read(me)
		assert.Equal(t, c.want, text)
	}
}

func TestTheDoctorsChecksNeedNoStoreAndShowNoSecret(t *testing.T) {
	s := newStandIn(t)
	check := func(cfg config.Server) (found []string) {
		c, err := Connect(&webhooks.Intake{Config: cfg})
		require.NoError(t, err)
		for _, check := range c.Checks {
			words, err := check.Run(t.Context())
			if err != nil {
				words = err.Error()
			}
			found = append(found, words)
		}
		return found
	}
	assert.Equal(t, []string{"Agent, in Acme", "the bot is in 3, and can read history"}, check(s.settings()))
	assert.Zero(t, s.dials)
	wrong := s.settings()
	wrong.Feishu.AppSecret = "a-wrong-one"
	for _, words := range check(wrong) {
		assert.Contains(t, words, "app secret invalid")
		assert.NotContains(t, words, "a-wrong-one")
	}
}
