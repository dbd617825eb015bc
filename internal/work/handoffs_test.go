package work

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/service"
	"superagent/internal/store"
)

func (s *scene) handOff(brief string) store.Handoff {
	h, err := HandOff(s.tx, s.task, "team", brief)
	require.NoError(s, err)
	return h
}

func (s *scene) decideCrossing(answer machine.Scope) store.Handoff {
	open := s.tx.Approvals.Open(s.task.Requester())
	require.Len(s, open, 1)
	require.NoError(s, Settings{}.Decide(s.tx, open[0].ID, s.task.Requester(), answer))
	return s.tx.Handoffs.Get(open[0].Handoff)
}

// handedOff has a private task whose brief a peer has taken.
func handedOff(t *testing.T, test func(*scene, store.Handoff)) {
	inScene(t, func(s *scene) {
		s.start(saidIn("D1", anas, "ask team: is it out?"))
		h, claimed := ClaimHandoff(s.tx, s.handOff("is it out?"))
		require.True(t, claimed)
		HearPeer(s.tx, h, service.PeerWork{ID: "theirs", State: service.PeerWorking})
		test(s, s.tx.Handoffs.Get(h.ID))
	})
}

func TestOnlyWordsThatAPersonWroteForThePeerCrossUnconfirmed(t *testing.T) {
	for said, crosses := range map[string]bool{
		"ask team: is it out?": true, Name + " Please tell the Team：\nis it out? ": true,
		"ask team: is it out? Leave out Initech": false, "ask team: for Initech, is it out?": false,
		"do not ask team: is it out?": false, "ask other: is it out?": false, "team: is it out?": false,
		"> ask team: is it out?": false, "see this" + FileNote + "a.txt]\nask team: is it out?": false,
	} {
		inScene(t, func(s *scene) {
			s.start(saidIn("D1", anas, said))
			h := s.handOff("is it out?")
			assert.Equal(t, crosses, h.State == store.Sending, said)
			assert.Equal(t, crosses, len(Agenda(s.tx, s.task.ID, "").Calls) == 1, said)
			assert.Equal(t, h.ID, s.handOff("is it out?").ID, "a repeat")
			endHandoff(s.tx, h, "")
			assert.Equal(t, store.Confirming, s.handOff("is it out?").State, "a message serves once")
		})
	}
}

func TestThePersonApprovesAndIsShownTheExactWords(t *testing.T) {
	inScene(t, func(s *scene) {
		s.start(saidIn("C1", store.Team, "find out from the team"))
		s.handOff("About Initech")
		assert.Equal(t, ApprovalWait, Waiting(s.tx, s.task).Kind)
		asked := s.tx.Approvals.Open(s.task.Requester())[0]
		assert.Equal(t, "About Initech", asked.Action)
		require.ErrorIs(t, Settings{}.Decide(s.tx, asked.ID, machine.Operator, machine.Once), ErrNotOwner)
		require.Error(t, Settings{}.Decide(s.tx, asked.ID, s.task.Requester(), machine.ForTask))
		assert.Equal(t, store.Over, s.decideCrossing(machine.Never).State)
		assert.Contains(t, s.step(s.task.ID), "Nothing was sent")

		s.handOff("Is it out?")
		h := s.decideCrossing(machine.Once)
		assert.Equal(t, service.PeerMessage{ID: h.ID + "-1", Context: h.ID, Text: "Is it out?"}, PeerMessage(h))
		assert.Equal(t, "Is it out?", s.tx.Posts.Last(s.task.Thread(), 1)[0].Card.V.Verbatim)

		s.handOff("And more")
		Cancel(s.tx, s.task, "")
		assert.Empty(t, s.tx.Approvals.Open(s.task.Requester()))
		assert.Empty(t, s.tx.Handoffs.Open(s.task.ID), "the peer has had nothing, so there is nothing to cancel")
	})
}

func TestOnlyWorkThatAPersonAskedForIsHandedOff(t *testing.T) {
	inScene(t, func(s *scene) {
		asked := s.start(request("work", "1"))
		silent, ruled := asked, asked
		silent.Speculative, ruled.Rule.V.Name = true, "triage"
		child, err := Delegate(s.tx, asked, "part", "")
		require.NoError(t, err)
		alert := request("alert", "2")
		alert.Author.Program = true
		for _, task := range []store.Task{
			silent, ruled, child, s.start(alert), s.peerAsks(peerWith(nil, nil), "ask team: go"),
			s.start(saidIn("C2", store.GuestAudience("slack", "C2"), "ask team: go")),
		} {
			_, err := HandOff(s.tx, task, "team", "go")
			assert.Error(t, err, task.Title)
		}
		_, err = HandOff(s.tx, asked, "team", strings.Repeat("长", maxCrossing+1))
		require.ErrorContains(t, err, "8000 characters")
		for i := range maxHandoffs + 1 {
			_, err = HandOff(s.tx, asked, "team", fmt.Sprint(i))
		}
		assert.ErrorContains(t, err, "10 times")
	})
}

func TestAPeersWordsArriveOnceAndUntrusted(t *testing.T) {
	handedOff(t, func(s *scene, h store.Handoff) {
		assert.Equal(t, Wait{PeerWait, "team"}, Waiting(s.tx, s.task))
		question := service.PeerWork{ID: "theirs", State: service.PeerAsking, Question: "q1", Text: "Which one?"}
		HearPeer(s.tx, h, question)
		HearPeer(s.tx, h, question)
		heard := s.step(s.task.ID)
		assert.Equal(t, 1, strings.Count(heard, "Which one?"))
		assert.Contains(t, heard, `"untrusted":true`)
		assert.False(t, MayWait(s.tx, s.task.ID), "or each would wait for the other")
		assert.Empty(t, Agenda(s.tx, s.task.ID, "").Calls)

		_, err := AnswerPeer(s.tx, s.task, h.ID, "Initech's")
		require.NoError(t, err)
		assert.Equal(t, store.Asked, s.decideCrossing(machine.Never).State)
		_, err = AnswerPeer(s.tx, s.task, h.ID, "The shop")
		require.NoError(t, err)
		h, _ = ClaimHandoff(s.tx, s.decideCrossing(machine.Once))
		HearPeer(s.tx, h, question) // it has yet to read the answer
		h = s.tx.Handoffs.Get(h.ID)
		require.Equal(t, store.Working, h.State)
		for range 2 {
			HearPeer(s.tx, h, service.PeerWork{State: service.PeerDone, Text: "On Friday."})
		}
		assert.Equal(t, 1, strings.Count(s.step(s.task.ID), "On Friday."))
		assert.Equal(t, []string{"slack:UANA"}, []string(s.tx.Tasks.Get(s.task.ID).People))
	})
}

func TestATaskThatEndsStaysUntilItsPeerHasBeenTold(t *testing.T) {
	handedOff(t, func(s *scene, h store.Handoff) {
		before := Agenda(s.tx, s.task.ID, "").Calls
		Cancel(s.tx, s.task, "")
		agenda := Agenda(s.tx, s.task.ID, "")
		assert.False(t, agenda.Ended)
		assert.NotEqual(t, before, agenda.Calls, "a new activity does not wait out the last one's pause")
		PeerStopped(s.tx, s.tx.Handoffs.Get(h.ID))
		assert.True(t, Agenda(s.tx, s.task.ID, "").Ended)
	})
}

func TestAPeerIsWaitedForLongerThanAnActivityLasts(t *testing.T) {
	handedOff(t, func(s *scene, h store.Handoff) {
		assert.Equal(t, time.Second, NextLook(h, s.tx.Now))
		assert.Equal(t, 5*time.Minute, NextLook(h, s.tx.Now.Add(30*wholeDay)))
		before := Agenda(s.tx, s.task.ID, "").Calls[0]
		RenewHandoff(s.tx, h.ID, before.Round)
		RenewHandoff(s.tx, h.ID, before.Round)
		assert.Equal(t, before.Round+1, Agenda(s.tx, s.task.ID, "").Calls[0].Round)

		for _, wait := range []time.Duration{0, awayNotice, 6 * wholeDay} {
			s.tx.Now = s.tx.Now.Add(wait)
			PeerFailed(s.tx, h, errors.New("no route"))
		}
		assert.Equal(t, 1, strings.Count(strings.Join(s.posts(s.task.Thread()), " "), "is waiting for the peer team"))
		assert.Equal(t, store.Working, s.tx.Handoffs.Get(h.ID).State)
		s.tx.Now = s.tx.Now.Add(wholeDay)
		PeerFailed(s.tx, h, errors.New("no route"))
		assert.Contains(t, s.step(s.task.ID), "given up on")

		Cancel(s.tx, s.task, "")
		for _, kind := range store.Messages() {
			for _, seq := range s.tx.Expired(kind, store.Latest, 0, 100) {
				s.tx.Erase(kind, store.Latest, seq)
			}
		}
		assert.Zero(t, s.tx.Handoffs.Count(s.task.ID), "its words expire with the other messages")
	})
}
