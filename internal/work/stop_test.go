package work

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/teststore"
)

// talk is one Slack thread under the default filters, on a clock of its own.
type talk struct {
	*testing.T
	tx *store.Tx
}

func withTalk(t *testing.T, test func(talk)) {
	s := teststore.Open(t)
	require.NoError(t, s.Do(t.Context(), func(tx *store.Tx) { test(talk{t, tx}) }))
}

// write is a message of Ana's, a second after the last thing that happened. It has yet to arrive.
func (c talk) write(text string) Event {
	c.tx.Now = c.tx.Now.Add(time.Second)
	e := request(fmt.Sprint(c.tx.Now), "a")
	e.Text, e.At, e.Author.Handle, e.Addressed = text, c.tx.Now, "slack:UANA", !bareStop.MatchString(text)
	return e
}

func (c talk) arrive(e Event) store.Trigger { return Settings{}.Admit(c.tx, e) }

// route has the Router read its mail and dispatch each request, and any task read its own.
func (c talk) route() {
	step(c.tx)
	for _, m := range inHand(c.tx, store.Router) {
		if t, found := c.tx.Triggers.Find(m.Object); found && isRequest(t) {
			_, err := Dispatch(c.tx, store.Router, Order{Triggers: []string{t.ID}, Title: t.Text})
			require.NoError(c, err)
		} else {
			require.NoError(c, Reply(c.tx, store.Router, m.Thread, "", "", "About "+m.ID, nil))
		}
	}
	Conclude(c.tx, store.Router, 1, false)
	for _, task := range c.tx.Tasks.Active(maxBatch) {
		if Freeze(c.tx, task.ID, 1<<20) {
			agent := c.tx.Agents.Get(task.ID)
			Advance(c.tx, agent, c.tx.Steps.Get(task.ID, agent.Step+1))
		}
	}
}

func (c talk) start() store.Task {
	c.arrive(c.write("work"))
	c.route()
	return c.tx.Tasks.Active(1)[0]
}

func (c talk) active() (titles []string) {
	for _, task := range c.tx.Tasks.Active(maxBatch) {
		titles = append(titles, task.Title)
	}
	return titles
}

func (c talk) notices() (texts []string) {
	thread, _ := c.tx.Threads.At("slack", "C1", "a")
	for _, p := range c.tx.Posts.Last(thread.ID, maxBatch) {
		if p.Kind == store.Notice {
			texts = append(texts, p.Text)
		}
	}
	return texts
}

func TestAStopEndsWhatCameBeforeItAndNothingAfterInEveryOrderOfArrival(t *testing.T) {
	for _, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		// Each bit of the pace says whether the Router acts after one arrival,
		// and the third whether the stop is a mention.
		for pace := range 8 {
			t.Run(fmt.Sprint(order, pace), func(t *testing.T) {
				withTalk(t, func(c talk) {
					sent := []Event{c.write("before"), c.write("stop"), c.write("after")}
					sent[1].Addressed = pace&4 != 0
					for i, next := range order {
						c.arrive(sent[next])
						if i == 2 || pace&(1<<i) != 0 {
							c.route()
						}
					}
					assert.Equal(t, []string{"after"}, c.active())
					require.NotEmpty(t, c.notices())
					assert.Contains(t, c.notices()[0], "Stopped")
					assert.Empty(t, c.tx.Mail.Open())
				})
			})
		}
	}
}

func TestSlacksMicrosecondsOrderMessagesOfOneMillisecond(t *testing.T) {
	for ref, want := range map[string][]string{"1.000100": nil, "1.000300": {"work"}} {
		withTalk(t, func(c talk) {
			stop, asked := c.write("stop"), c.write("work")
			stop.Ref, asked.Ref, asked.At = "1.000200", ref, stop.At
			c.arrive(stop)
			c.arrive(asked)
			c.route()
			assert.Equal(t, want, c.active())
		})
	}
}

func TestAStopVoidsTheAnswerThatTheRouterIsWriting(t *testing.T) {
	withTalk(t, func(c talk) {
		c.arrive(c.write("work"))
		c.arrive(request("another", "b"))
		require.True(t, Freeze(c.tx, store.Router, 1<<20))
		seal := c.tx.Agents.Get(store.Router).Seal
		c.arrive(c.write("stop"))
		assert.NotEqual(t, seal, c.tx.Agents.Get(store.Router).Seal)
		c.route()
		assert.Equal(t, []string{"another"}, c.active(), "the rest of the batch is read again")
		assert.Len(t, c.notices(), 1)
	})
}

func TestTheRouterCannotDispatchWhatWasStoppedInTheMiddleOfItsTurn(t *testing.T) {
	for _, replied := range []bool{false, true} {
		withTalk(t, func(c talk) {
			asked := c.arrive(c.write("work"))
			step(c.tx)
			if replied {
				require.NoError(t, Reply(c.tx, store.Router, asked.Thread, "", "", "Let me look.", nil))
			}
			Conclude(c.tx, store.Router, 1, true)
			c.arrive(c.write("stop"))
			step(c.tx)
			_, err := Dispatch(c.tx, store.Router, Order{Triggers: []string{asked.ID}, Title: "work"})
			assert.ErrorContains(t, err, "has since said stop")
		})
	}
}

func TestAStopIsOnlyForItsAuthorsRequestsInItsThread(t *testing.T) {
	for name, change := range map[string]func(*Event){
		"another person": func(e *Event) { e.Author.Handle = "slack:UBEN" },
		"another thread": func(e *Event) { e.Thread.Ref = "b" },
		"more words":     func(e *Event) { e.Text = "stop the staging server too" },
	} {
		withTalk(t, func(c talk) {
			asked, stop := c.write("work"), c.write("stop")
			change(&stop)
			c.arrive(stop)
			c.arrive(asked)
			c.route()
			assert.Equal(t, []string{"work"}, c.active(), name)
		})
	}
}

func TestAStoppedTasksUnreadFollowUpsAreStoppedWithIt(t *testing.T) {
	withTalk(t, func(c talk) {
		c.start()
		c.arrive(c.write("and more"))
		c.arrive(c.write("stop"))
		c.route()
		assert.Empty(t, c.active())
		assert.Equal(t, []string{"Stopped “work”."}, c.notices())
	})
}

func TestALateStopSparesATaskThatWasOpenedAgainAfterIt(t *testing.T) {
	withTalk(t, func(c talk) {
		task := c.start()
		c.tx.Now = c.tx.Now.Add(time.Second)
		Report(c.tx, task, store.Done, "Done.")
		stop, again := c.write("stop"), c.arrive(c.write("again"))
		step(c.tx)
		require.NoError(t, Steer(c.tx, store.Router, task.ID, []string{again.ID}, "", "Again."))
		c.arrive(stop)
		assert.Equal(t, []string{"work"}, c.active())
	})
}

func TestStopInAnswerToAQuestionIsAnAnswerOnce(t *testing.T) {
	for _, word := range []string{"cancel", "Stop."} {
		for _, read := range []bool{false, true} {
			withTalk(t, func(c talk) {
				task := c.start()
				Report(c.tx, task, store.Question, "The order is stuck. Retry or cancel?")
				c.route()
				aside, answer := c.write("it is order 7"), c.arrive(c.write(word))
				c.arrive(aside)
				require.Equal(t, []string{"work"}, c.active())
				var given []string
				for _, m := range slices.DeleteFunc(c.tx.Mail.Unread(task.ID, maxBatch),
					func(m store.Mail) bool { return m.Aside }) {
					given = append(given, c.tx.Triggers.Get(m.Object).Text)
				}
				assert.Equal(t, []string{answer.Text, aside.Text}, given, "an answer takes nothing back")
				if read {
					c.route()
				}
				c.arrive(c.write(word))
				assert.Empty(t, c.active())
			})
		}
	}
}

func TestAStopIsNoAnswerToAQuestionThatItsAuthorHadNotSeen(t *testing.T) {
	withTalk(t, func(c talk) {
		task, stop := c.start(), c.write("stop")
		c.tx.Now = c.tx.Now.Add(time.Second)
		Report(c.tx, task, store.Question, "Which one?")
		c.route()
		c.arrive(stop)
		assert.Empty(t, c.active(), "it was sent first")
	})
	withTalk(t, func(c talk) {
		Report(c.tx, c.start(), store.Question, "Which one?")
		c.arrive(c.write("stop"))
		assert.Empty(t, c.active(), "the question was not yet posted")
	})
}
