package work

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/view"
)

// typed is a message of the operator's in a terminal, where there are no reactions.
func typed(text, thread string) Event {
	e := request(text, thread)
	e.Ref, e.Author.Handle = "", machine.Operator
	e.Thread = store.Thread{Source: store.API, Ref: thread, Audience: store.PersonAudience(machine.Operator)}
	return e
}

// inTerminal runs a test on a task that was asked for in the thread a.
func inTerminal(t *testing.T, test func(*scene)) {
	inScene(t, func(s *scene) {
		s.dispatch(typed("mend it", "a"))
		Conclude(s.tx, s.task.Router, 1, false)
		s.brief(machine.Update{Folder: "/work"})
		s.step(s.task.ID)
		test(s)
	})
}

func (s *scene) posts(thread string) (texts []string) {
	for _, p := range s.tx.Posts.Last(thread, 10) {
		texts = append(texts, p.Text)
	}
	return texts
}

func bySeq(a, b store.Mail) int { return cmp.Compare(a.Seq, b.Seq) }

// routerReads returns the last line of the next step of the Router that was last given something.
func (s *scene) routerReads() (l view.Line) {
	lines := strings.Split(s.step(slices.MaxFunc(s.tx.Mail.Open(), bySeq).Agent), "\n")
	for _, line := range lines {
		if !strings.Contains(line, `"kind":"passed"`) {
			require.NoError(s, json.Unmarshal([]byte(line), &l))
		}
	}
	return l
}

func TestARequestAndACorrectionAreAcknowledgedAtOnce(t *testing.T) {
	inTerminal(t, func(s *scene) {
		Settings{}.Admit(s.tx, typed("use staging", "a"))
		assert.Equal(t, []string{"On it: “Mend it”.", "Got it, and passed on to “Mend it”."}, s.posts(s.task.Thread()))
		assert.True(t, IsReceipt(s.tx.Posts.Last(s.task.Thread(), 1)[0]))
	})
}

func TestAFollowUpThatReopensATaskIsAcknowledged(t *testing.T) {
	inTerminal(t, func(s *scene) {
		Cancel(s.tx, s.tx.Tasks.Get(s.task.ID), "Stop.")
		again := Settings{}.Admit(s.tx, typed("go on after all", "a"))
		step(s.tx)
		require.NoError(t, Steer(s.tx, s.task.Router, s.task.ID, []string{again.ID}, "", "Go on."))
		Conclude(s.tx, s.task.Router, 1, true)
		Conclude(s.tx, s.task.Router, 0, false)
		assert.Equal(t, []string{"Got it, and passed on to “Mend it”."}, s.posts(again.Thread)[2:])
	})
}

func TestTheRoutersOwnReplyTakesTheAcknowledgementsPlace(t *testing.T) {
	inScene(t, func(s *scene) {
		s.dispatch(typed("mend it", "a"))
		require.NoError(t, Reply(s.tx, s.task.Router, s.task.Thread(), "", "", "Looking.", nil))
		Conclude(s.tx, s.task.Router, 2, false)
		assert.Equal(t, []string{"Looking."}, s.posts(s.task.Thread()))
	})
}

func TestInSlackACorrectionGetsAReactionAndChatterNothing(t *testing.T) {
	atWork(t, func(s *scene) {
		chatter := request("lunch", "a")
		chatter.Addressed = false
		_, reacted := s.tx.Posts.ByKey("seen/" + Settings{}.Admit(s.tx, chatter).ID)
		assert.False(t, reacted)
		_, reacted = s.tx.Posts.ByKey("seen/" + s.says("use staging").ID)
		assert.True(t, reacted)
		assert.Empty(t, s.posts(s.task.Thread()))
	})
}

func TestTheRouterIsShownWhatATaskWaitsForNow(t *testing.T) {
	for want, holdUp := range map[string]func(s *scene){
		"an approval from operator, who owns the machine local and can answer with /yes": func(s *scene) {
			s.asks(s.decides(s.task.ID, machine.RunTool)[0].ID)
		},
		"They are asked: it leaves the sandbox": func(s *scene) {
			child, err := Delegate(s.tx, s.task, "A piece", "Do it.")
			require.NoError(s, err)
			s.asks(s.decides(child.ID, machine.RunTool)[0].ID)
		},
		"an answer from operator, in the task's thread, to: Which port?": func(s *scene) {
			Report(s.tx, s.tx.Tasks.Get(s.task.ID), store.Question, "Which port?")
		},
		"ana, who paused it, to resume it": func(s *scene) {
			require.NoError(s, PauseTask(s.tx, s.tx.Tasks.Get(s.task.ID), "ana"))
		},
		"the machine local, which is paused": func(s *scene) {
			s.decides(s.task.ID, machine.RunTool)
			Hello(s.tx, nil, machine.Local, machine.Profile{Paused: true})
		},
	} {
		inTerminal(t, func(s *scene) {
			Settings{}.Admit(s.tx, typed("use staging", "a"))
			holdUp(s)
			Settings{}.Admit(s.tx, typed("What's going on?", "b"))
			shown := s.routerReads().Elsewhere
			require.Len(t, shown, 1)
			assert.Contains(t, strings.Join(shown[0].WaitingFor, "\n"), want)
			assert.Contains(t, view.Join(shown[0].Instructions), "use staging")
		})
	}
}

func TestAPrivateTaskIsNotShownBesideAQuestionInPublic(t *testing.T) {
	inTerminal(t, func(s *scene) {
		question := request("What's going on?", "b")
		question.Author.Handle = machine.Operator
		Settings{}.Admit(s.tx, question)
		assert.Empty(t, s.routerReads().Elsewhere)
	})
}

func TestAQuestionInATasksThreadIsAnsweredWithItsApproval(t *testing.T) {
	inTerminal(t, func(s *scene) {
		s.asks(s.decides(s.task.ID, machine.RunTool)[0].ID)
		s.tx.Now = s.tx.Now.Add(time.Second)
		asked := Settings{}.Admit(s.tx, typed("What's going on?", "a"))
		assert.Contains(t, s.tx.Posts.Last(asked.Thread, 1)[0].Text, "waiting for an approval from operator")
		assert.Contains(t, s.step(s.task.ID), `"waiting_for":["an approval from operator`)

		Report(s.tx, s.tx.Tasks.Get(s.task.ID), store.Progress, "I need your approval.")
		assert.Contains(t, s.routerReads().WaitingFor[0], "an approval")
		for range 2 { // a Router that says nothing
			Conclude(s.tx, s.task.Router, 0, false)
			step(s.tx)
		}
		assert.Equal(t, "“Mend it” is under way: I need your approval.", s.tx.Posts.Last(asked.Thread, 1)[0].Text)
	})
}

func TestAPrivateTasksProgressStaysOutOfAThreadThatItOnlyFollows(t *testing.T) {
	inTerminal(t, func(s *scene) {
		open := Settings{}.Admit(s.tx, request("a question", "b")).Thread
		s.tx.Threads.Subscribe(s.task.ID, open)
		Settings{}.Admit(s.tx, request("any news?", "b"))
		enqueue(s.tx, store.Mail{Agent: s.task.ID, Kind: store.NudgeMail, Urgency: store.Normal})
		assert.Contains(t, s.step(s.task.ID), "any news?")
		Report(s.tx, s.tx.Tasks.Get(s.task.ID), store.Progress, "The salaries are read.")
		for _, m := range s.tx.Mail.About(s.tx.Reports.Of(s.task.ID, 1)[0].ID) {
			assert.Equal(t, s.task.Thread(), m.Thread)
		}
	})
}
