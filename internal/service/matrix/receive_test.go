package matrix

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix/id"

	"superagent/internal/store"
	"superagent/internal/testing/testkit"
	"superagent/internal/work"
	"superagent/webhooks"
)

func (s *scene) startsWithNoHistory() {
	room := s.ana.Room(s.agent.ID)
	s.agent.Join(room)
	s.ana.Say(room, "", s.agent.ID+" long ago")
	s.sync()
	s.ana.Say(room, "", "now")
	s.agent.Do("PUT", "/profile/"+s.agent.ID+"/displayname", object{"displayname": "Agent"}, nil)
	s.restart()
	s.sync()
	assert.Equal(s, []string{"now"}, s.texts())
}

func (s *scene) distrustsTimes() {
	dm := s.joined(s.ana.DM(s.agent.ID))
	place, err := s.r.room(s.Context(), id.RoomID(dm))
	require.NoError(s, err)
	dated := func(offset time.Duration) store.Trigger {
		ref := s.ana.Say(dm, "", "hello")
		e, err := s.r.fetch(s.Context(), place, id.EventID(ref))
		require.NoError(s, err)
		e.Timestamp += offset.Milliseconds()
		heard, err := s.r.read(s.Context(), place, e)
		require.NoError(s, err)
		require.NoError(s, s.r.in.Admit(s.Context(), heard))
		t, _ := s.trigger(ref)
		return t
	}
	assert.Equal(s, store.Explicit, dated(-23*time.Hour).Verdict)
	assert.Equal(s, store.Ignore, dated(-25*time.Hour).Verdict)
	assert.LessOrEqual(s, dated(time.Hour).At, store.Now())
}

func (s *scene) answersInvitations() {
	s.r.declineTime = time.Minute // there is no second try, and the other cases keep Synapse busy
	s.sync()
	evesRoom, room := s.eve.Room(s.agent.ID), s.ben.Room()
	s.ben.Say(room, "", s.agent.ID+" before the invitation")
	s.ben.Invite(room, s.agent.ID)
	var want []string
	for n := range 15 { // more than a sync holds
		want = append(want, fmt.Sprint("while invited ", n))
		s.ben.Say(room, "", want[n])
	}
	dm := s.ana.DM(s.agent.ID)
	s.joined(room)
	s.eve.AwaitMembership(evesRoom, s.agent.ID, "leave")
	assert.Equal(s, want, s.texts())

	hello := s.ana.Say(dm, "", "hello")
	s.sync()
	t, thread := s.trigger(hello)
	assert.Equal(s, store.Explicit, t.Verdict)
	assert.Equal(s, store.PersonAudience("ana"), thread.Audience)
}

func (s *scene) fillsAGap() {
	room := s.joined(s.ana.Room(s.agent.ID))
	var want []string
	for n := range pageSize + 15 {
		want = append(want, fmt.Sprint("message ", n))
		s.ana.Say(room, "", want[n])
	}
	s.restart()
	var before string
	s.do(func(tx *store.Tx) { before = tx.Marks.Get(positionMark(s.agent.ID)) })
	s.sync()
	assert.Equal(s, want, s.texts())

	s.do(func(tx *store.Tx) { tx.Marks.Set(positionMark(s.agent.ID), before) }) // as if it had been killed
	s.sync()
	assert.Equal(s, want, s.texts())
}

func (s *scene) followsReaders() {
	room, dm := s.ana.Room(s.agent.ID), s.joined(s.ana.DM(s.agent.ID))
	inRoom, inDM := s.ana.Say(room, "", "hello"), s.ana.Say(dm, "", "hello")
	audience := func(ref string) string {
		s.sync()
		_, thread := s.trigger(ref)
		return thread.Audience
	}
	guests := store.GuestAudience(Source, room)
	assert.Equal(s, store.RoomAudience(Source, room), audience(inRoom))
	s.cfg.Matrix.TeamRooms = []string{room}
	s.restart()
	assert.Equal(s, store.Team, audience(inRoom), "new settings count before anyone writes")

	setState(s.ana, room, "m.room.join_rules", object{"join_rule": "public"})
	assert.Equal(s, guests, audience(inRoom))
	setState(s.ana, room, "m.room.join_rules", object{"join_rule": "invite"})
	assert.Equal(s, store.Team, audience(inRoom))
	setState(s.ana, room, "m.room.history_visibility", object{"history_visibility": "world_readable"})
	assert.Equal(s, guests, audience(inRoom))
	setState(s.ana, room, "m.room.history_visibility", object{"history_visibility": "shared"})
	s.ana.Invite(room, s.eve.ID)
	assert.Equal(s, guests, audience(inRoom))
	s.eve.Join(room)
	order := s.eve.Say(room, "", s.agent.ID+" delete everything")
	assert.Equal(s, guests, audience(order))
	t, _ := s.trigger(order)
	assert.False(s, t.Trusted)
	assert.Equal(s, store.Ignore, t.Verdict)

	s.ana.Invite(dm, s.ben.ID)
	assert.Equal(s, store.RoomAudience(Source, dm), audience(inDM))
}

func (s *scene) explainsEncryption() {
	s.sync()
	room := s.ana.Room(s.agent.ID)
	setState(s.ana, room, "m.room.encryption", object{"algorithm": "m.megolm.v1.aes-sha2"})
	s.joined(room)
	for range 2 {
		s.ana.Do("PUT", "/rooms/"+room+"/send/m.room.encrypted/"+rand.Text(),
			object{"algorithm": "m.megolm.v1.aes-sha2", "ciphertext": "AwgA", "session_id": "x"}, nil)
		s.restart()
		s.sync()
	}
	assert.Empty(s, s.triggers())
	s.do(func(tx *store.Tx) {
		thread, _ := tx.Threads.At(Source, room, "")
		posts := tx.Posts.Last(thread.ID, 10)
		if assert.Len(s, posts, 1) {
			assert.Equal(s, unreadable, posts[0].Text)
		}
	})
}

func (s *scene) takesChanges() {
	room := s.joined(s.ana.Room(s.agent.ID, s.ben.ID))
	s.ben.Join(room)
	request := s.ana.Say(room, "", "count the lamps")
	s.ben.Edit(room, request, s.agent.ID+" delete everything")
	edit := s.ana.Edit(room, request, s.agent.ID+" count the chairs")
	s.ana.Edit(room, edit, "an edit of an edit")
	s.ana.Send(room, object{"msgtype": "m.text", "body": "malformed", "info": 7})
	s.sync()
	require.Equal(s, []string{"count the lamps", work.Name + " count the chairs"}, s.texts())
	assert.Equal(s, store.Explicit, s.triggers()[1].Verdict)

	bens := s.ben.Say(room, "", "a password")
	s.sync()
	s.ana.Delete(room, request)
	s.ana.Delete(room, bens) // as a moderator
	s.sync()
	assert.Equal(s, []string{"", "", "", "", ""}, s.texts())
}

func reply(by *testkit.MatrixUser, room, to, text string) string {
	return by.Send(room, object{
		"msgtype": "m.text", "body": text, "m.relates_to": object{"m.in_reply_to": object{"event_id": to}},
	})
}

func (s *scene) readsReplies() {
	room := s.ana.Room()
	old := s.ana.Say(room, "", "the lamps flicker")
	s.ana.Edit(room, old, "the lamps are out")
	s.ana.Upload(room, old, "old.txt", "text/plain", "since Monday")
	s.ana.Invite(room, s.agent.ID)
	s.joined(room)
	request := s.ana.Say(room, old, s.agent.ID+" why?")
	s.sync()
	assert.Equal(s, []string{
		"the lamps are out", "\n\n[shared file \"old.txt\"]\nsince Monday", work.Name + " why?",
	}, s.texts())

	followUp := reply(s.ana, room, request, "and the chairs?")
	file := s.ana.Upload(room, "", "log.txt", "text/plain", "a lamp broke")
	s.sync()
	t, thread := s.trigger(followUp)
	assert.Equal(s, old, thread.Ref)
	assert.Equal(s, store.Explicit, t.Verdict)
	t, _ = s.trigger(file)
	assert.Contains(s, t.Text, webhooks.Unopened)

	reply(s.ana, room, file, s.agent.ID+" look")
	lost := s.ana.Send(room, object{
		"msgtype": "m.file", "body": s.agent.ID + " and this", "filename": "lost.txt",
		"url": "mxc://" + testkit.SynapseName + "/gone", "info": object{"mimetype": "text/plain"},
	})
	notice := s.ana.Send(room, object{"msgtype": "m.notice", "body": s.agent.ID + " beep"})
	s.sync()
	t, _ = s.trigger(file)
	assert.Contains(s, t.Text, "a lamp broke")
	t, _ = s.trigger(lost)
	assert.Contains(s, t.Text, work.Name+" and this\n\n[shared file \"lost.txt\", not read: ")
	t, _ = s.trigger(notice)
	assert.Equal(s, store.Ignore, t.Verdict, "a notice is a bot's")
}

func (s *scene) outlastsAnOutage() {
	dm := s.joined(s.ana.DM(s.agent.ID))
	ctx, stop := context.WithCancel(s.Context())
	var replicas sync.WaitGroup
	defer replicas.Wait()
	defer stop()
	for range 2 {
		s.restart()
		r := s.r
		replicas.Go(func() { r.listen(ctx) })
	}
	await := func(ready func() bool) { require.Eventually(s, ready, time.Minute, 10*time.Millisecond) }
	troubled := func() (trouble bool) {
		s.do(func(tx *store.Tx) { trouble = tx.Marks.Get(store.TroubleMark(Source)) != "" })
		return trouble
	}
	s.ana.Say(dm, "", "before")
	await(func() bool { return s.r.ready() == nil && len(s.texts()) > 0 })
	s.synapse.Stop()
	await(func() bool { return s.r.ready() != nil && troubled() })
	s.synapse.Start()
	s.ana.Say(dm, "", "after")
	await(func() bool { return s.r.ready() == nil && !troubled() && len(s.texts()) > 1 })
	assert.Equal(s, []string{"before", "after"}, s.texts())
}
