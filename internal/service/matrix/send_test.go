package matrix

import (
	"crypto/rand"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/service"
	"superagent/internal/store"
)

func (s *scene) send(m service.Message) string {
	s.Helper()
	if m.ID == "" {
		m.ID = rand.Text()
	}
	m.Created = time.Now()
	ref, err := s.r.Send(s.Context(), m)
	require.NoError(s, err)
	return ref
}

func (s *scene) findsDirectChats() {
	s.sync()
	toBen := service.Address{Place: s.ben.ID}
	first := s.send(service.Message{To: toBen, Text: "one"})
	s.restart()
	s.send(service.Message{To: toBen, Text: "two"})
	s.send(service.Message{To: toBen, Text: "one, edited", Replaces: first})
	require.Len(s, s.ben.Invitations(), 1)
	dm := s.ben.Invitations()[0]
	s.ben.Join(dm)
	require.Len(s, s.ben.Messages(dm), 2)
	assert.Equal(s, "one, edited", s.ben.Messages(dm)[0].Text)
	answer := s.ben.Say(dm, "", "thanks")
	s.sync()
	_, thread := s.trigger(answer)
	assert.Equal(s, store.PersonAudience("matrix:"+s.ben.ID), thread.Audience)

	s.ben.Invite(dm, s.ana.ID)
	s.send(service.Message{To: service.Address{Place: dm, Thread: answer}, Text: "a secret reply"})
	s.send(service.Message{To: toBen, Text: "a secret"})
	assert.Len(s, s.ben.Messages(dm), 3, "that chat is no longer his alone")
	assert.Len(s, s.ben.Invitations(), 1)

	_, err := s.r.Send(s.Context(), service.Message{ID: "post", To: service.Address{Place: s.eve.ID}, Text: "hello"})
	assert.True(s, service.IsFinal(err), "%v", err)
	assert.Empty(s, s.eve.Invitations())
}

func (s *scene) postsOnce() {
	room := s.joined(s.ana.Room(s.agent.ID, s.ben.ID))
	s.ben.Join(room)
	to := service.Address{Place: room}
	m := service.Message{
		ID: "post_once", To: to, Text: "Working, " + s.ben.ID,
		Attachments: []service.Attachment{{Name: "log.txt", Text: strings.Repeat("x", 5000)}},
	}
	ref := s.send(m)
	assert.Equal(s, ref, s.send(m), "the transaction's id is enough")

	s.cfg.Matrix.Token = s.agent.NewToken()
	s.restart()
	m.Doubtful, m.Text = true, "Done, "+s.ben.ID
	assert.Equal(s, ref, s.send(m))
	messages := s.ana.Messages(room)
	require.Len(s, messages, 2)
	assert.Equal(s, m.Text, messages[0].Text)

	for range 2 {
		require.NoError(s, s.r.React(s.Context(), to, ref))
	}
	assert.Equal(s, []string{"👀"}, s.ana.Messages(room)[0].Reactions)
	anas := s.ana.Say(room, "", m.Text)
	assert.Equal(s, []string{anas}, highlights(s.ben), "the same words ping only from a person")
}

func (s *scene) sendsLongThings() {
	room := s.joined(s.ana.Room(s.agent.ID))
	to := service.Address{Place: room}
	long := strings.Repeat(`"<`, 20_000)
	s.send(service.Message{
		To: to, Text: long, Card: service.Card{Verbatim: long + "\u202e"},
		Attachments: []service.Attachment{{Name: "huge.txt", Text: strings.Repeat("x", 5<<20+1)}},
	})
	messages := s.ana.Messages(room)
	require.Len(s, messages, 4)
	assert.Equal(s, long+`\u{202e}`, s.ana.Download(messages[0].File))
	assert.Contains(s, messages[1].Text, "whole.txt")
	assert.Equal(s, long, s.ana.Download(messages[2].File))
	assert.Contains(s, messages[3].Text, "huge.txt is missing")

	longest := strings.Repeat("x", maxWords/2-10)
	s.send(service.Message{To: to, Text: longest, Replaces: messages[1].ID})
	assert.Equal(s, longest, s.ana.Messages(room)[1].Text)
}

func (s *scene) keepsCardsFromModels() {
	const link = "http://127.0.0.1/signin?link=SECRET"
	dm := s.joined(s.ana.DM(s.agent.ID))
	var post store.Post
	s.do(func(tx *store.Tx) {
		thread := tx.Threads.Add(store.Thread{Source: Source, Place: s.ana.ID})
		post, _ = tx.Posts.Add(store.Post{Key: "key", Thread: thread.ID, Text: "This signs you in."})
	})
	card := s.send(service.Message{
		ID: post.ID, To: service.Address{Place: s.ana.ID}, Text: post.Text, Card: service.Card{Verbatim: link},
	})
	assert.Equal(s, "<p>This signs you in.</p><pre><code>"+link+"</code></pre>", s.ana.Messages(dm)[0].HTML)
	reply(s.ana, dm, card, "> <"+s.agent.ID+"> This signs you in.\n> "+link+"\n\nthanks")
	s.sync()
	assert.Equal(s, []string{"This signs you in.", "thanks"}, s.texts())
}

func (s *scene) checksSettings() {
	room := s.joined(s.ana.Room(s.agent.ID))
	s.cfg.Matrix.TeamRooms = []string{room}
	s.restart()
	checks := s.r.in.Connectors[0].Checks
	require.Len(s, checks, 2)
	for _, check := range checks {
		_, err := check.Run(s.Context())
		assert.NoError(s, err)
	}
	s.ana.Invite(room, s.eve.ID)
	_, err := checks[1].Run(s.Context())
	assert.ErrorContains(s, err, s.eve.ID)

	for token, want := range map[string]string{s.ana.Token: "belongs to " + s.ana.ID, "wrong-token": "M_UNKNOWN_TOKEN"} {
		s.cfg.Matrix.Token = token
		s.restart()
		err := s.r.sync(s.Context())
		require.ErrorContains(s, err, want)
		assert.NotContains(s, err.Error(), token)
	}
}
