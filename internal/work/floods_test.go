package work

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
)

func TestARequestThatNoTaskGetsToReadIsGivenUpOnce(t *testing.T) {
	withTalk(t, func(c talk) {
		asked := c.arrive(c.write("work"))
		for range 50 {
			step(c.tx)
			task, err := Dispatch(c.tx, store.Router, Order{Triggers: []string{asked.ID}, Title: "Work"})
			if err != nil {
				break
			}
			Conclude(c.tx, store.Router, 1, false)
			Report(c.tx, task, store.Failed, "Its machine could not be made.")
		}
		assert.Len(t, c.tx.Tasks.Page(store.Latest, 100), maxRouterVisits)
		require.Len(t, c.notices(), 1+maxRouterVisits-2, "the reports that the Router left unanswered, and this")
		assert.Contains(t, c.notices()[len(c.notices())-1], "I have given up on this")
	})
}

func TestWorkThatIsDoneIsNotStartedAgain(t *testing.T) {
	withTalk(t, func(c talk) {
		order := Order{Triggers: []string{c.arrive(c.write("work")).ID}, Title: "Work"}
		step(c.tx)
		task, err := Dispatch(c.tx, store.Router, order)
		require.NoError(t, err)
		require.True(t, Freeze(c.tx, task.ID, 1<<20))
		c.answer(task.ID)
		Report(c.tx, c.tx.Tasks.Get(task.ID), store.Done, "Done.")
		_, err = Dispatch(c.tx, store.Router, order)
		require.ErrorContains(t, err, task.ID+" has already done this")
	})
}

func TestOneRequestStartsOnlySoManyTasks(t *testing.T) {
	withTalk(t, func(c talk) {
		asked := c.arrive(c.write("work"))
		step(c.tx)
		for n := range 50 {
			_, err := Dispatch(c.tx, store.Router,
				Order{Triggers: []string{asked.ID}, Title: fmt.Sprint("Work, take ", n)})
			assert.Equal(t, n >= maxTasksPerRequest, err != nil, err)
		}
		assert.Len(t, c.active(), maxTasksPerRequest)
	})
}

func TestATaskThatNobodyAnswersReportsLessAndLessOften(t *testing.T) {
	for _, status := range []store.Status{store.Progress, store.Question, store.Done} {
		withTalk(t, func(c talk) {
			task, sent := c.start(), 0
			c.tx.Pulls.Put(store.Pull{Task: task.ID, Thread: task.Thread(), Open: true})
			for range 24 * 60 {
				c.tx.Now = c.tx.Now.Add(time.Minute)
				if MayReport(c.tx, task, status) == nil {
					Report(c.tx, task, status, "So far.")
					sent++
				}
			}
			assert.Equal(t, 10, sent, "%s, tried each minute for a day", status)
			require.ErrorIs(t, MayReport(c.tx, task, status), ErrSaidEnough)
			require.NoError(t, MayReport(c.tx, task, store.Failed), "what ends it always goes")

			c.arrive(c.write("how is it going?"))
			require.True(t, Freeze(c.tx, task.ID, 1<<20))
			assert.NoError(t, MayReport(c.tx, task, status), "someone has asked")
		})
	}
}

func TestTheRouterCannotFloodAThread(t *testing.T) {
	withTalk(t, func(c talk) {
		for turn := 1; turn <= 2; turn++ {
			thread := c.arrive(c.write("hello")).Thread
			step(c.tx)
			for n := range 50 {
				assert.Equal(t, n > spareReplies,
					Reply(c.tx, store.Router, thread, "", "", fmt.Sprint("Hello ", n), nil) != nil)
			}
			require.NoError(t, Reply(c.tx, store.Router, thread, "", "", "Hello 0", nil), "a repeat is no new reply")
			Conclude(c.tx, store.Router, 1, false)
			assert.Len(t, c.tx.Posts.Last(thread, 100), turn*(1+spareReplies))
		}
	})
}
