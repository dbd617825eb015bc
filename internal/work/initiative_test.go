package work

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/testing/teststore"
	"superagent/internal/view"
)

// office is a store in which every message is at least a candidate, inside one transaction.
type office struct {
	*testing.T
	tx *store.Tx
}

func withOffice(t *testing.T, rules []config.Rule, test func(office)) {
	s := teststore.Open(t)
	require.NoError(t, s.Do(t.Context(), func(tx *store.Tx) {
		_, err := ChangePolicy(tx, 0, config.Policy{
			Filters: []config.Filter{{Mode: "candidate"}}, Rules: rules,
		}, machine.Operator, "")
		require.NoError(t, err)
		test(office{t, tx})
	}))
}

func asks(thread string) Event { return request(store.NewID(""), thread) }

func asksInPrivate(thread string) Event {
	e := asks(thread)
	e.Thread.Place, e.Thread.Audience = "D1", store.PersonAudience(e.Author.Handle)
	return e
}

func guestAsks(thread string) Event {
	e := asks(thread)
	e.Author.Outsider = "a guest"
	return e
}

// hear has the Router read an event in the turn that it is in.
func (o office) hear(e Event) store.Trigger {
	t := Settings{}.Admit(o.tx, e)
	o.tx.Now = o.tx.Now.Add(candidateWait)
	step(o.tx)
	return t
}

// dispatch starts a task for an event, and ends the Router's turn.
func (o office) dispatch(e Event) store.Task {
	t := o.hear(e)
	task, err := Dispatch(o.tx, routerOf(o.tx, t.Thread), Order{Triggers: []string{t.ID}, Title: "Fix it"})
	require.NoError(o, err)
	keepPromises(o.tx, task.Router)
	return o.tx.Tasks.Get(task.ID)
}

func (o office) schedule(p Plan) store.Schedule {
	t := o.hear(asks("a"))
	p.Trigger, p.Text = t.ID, "Stretch."
	s, err := Schedule(o.tx, store.Router, p)
	require.NoError(o, err)
	return s
}

var (
	openRule   = []config.Rule{{Name: "help", Text: "Help."}}
	silentRule = []config.Rule{{Name: "fix", Text: "Fix.", MaxFix: 10}}
)

func TestAPromotedTaskGetsTheRequestAsAnInstruction(t *testing.T) {
	withOffice(t, silentRule, func(o office) {
		silent, asked := o.dispatch(guestAsks("a")), o.hear(asks("a"))
		require.NoError(t, Steer(o.tx, store.Router, silent.ID, []string{asked.ID}, "", "Fix it."))
		assert.False(t, o.tx.Tasks.Get(silent.ID).Confined())
		m, found := o.tx.Mail.To(silent.ID, asked.ID)
		assert.True(t, found && !m.Aside)
	})
}

func TestADispatchedRequestNeverJoinsSpeculativeWork(t *testing.T) {
	for _, title := range []string{"Fix it", "Something else"} {
		withOffice(t, silentRule, func(o office) {
			silent, asked := o.dispatch(guestAsks("a")), o.hear(asks("a"))
			origin, _ := o.tx.Triggers.First(silent.Thread())
			task, err := Dispatch(o.tx, store.Router, Order{Triggers: []string{asked.ID, origin.ID}, Title: title})
			require.NoError(t, err)
			assert.NotEqual(t, silent.ID, task.ID)
			assert.False(t, task.Confined())
			assert.Equal(t, silent, o.tx.Tasks.Get(silent.ID))
			overheard, _ := o.tx.Mail.To(silent.ID, asked.ID)
			assert.True(t, overheard.Aside)
			assert.True(t, slices.ContainsFunc(o.tx.Mail.Unread(silent.ID, maxBatch), func(m store.Mail) bool {
				return m.Kind == store.NudgeMail
			}), "it is told, in case it is the same work")
		})
	}
}

func TestASilentRuleLeavesNoTrace(t *testing.T) {
	withOffice(t, silentRule, func(o office) {
		task, again := o.dispatch(guestAsks("a")), o.hear(guestAsks("b"))
		require.ErrorContains(t, Reply(o.tx, store.Router, again.Thread, "", "", "On it.", nil),
			"only through work that delivers")
		require.NoError(t, Steer(o.tx, store.Router, task.ID, []string{again.ID}, "", "The same."))
		keepPromises(o.tx, store.Router)
		assert.Empty(t, o.tx.Posts.Last(again.Thread, 1))

		overheard, _ := o.tx.Mail.To(task.ID, o.hear(asks("a")).ID)
		SetAside(o.tx, overheard)
		assert.Empty(t, o.tx.Posts.Last(task.Thread(), 1))
	})
}

func TestARuleCannotSteerWhatHasDeliveredOrWasStopped(t *testing.T) {
	for refusal, change := range map[string]func(*store.Tx, store.Task){
		"has delivered":   speakUp,
		"someone stopped": func(tx *store.Tx, task store.Task) { Cancel(tx, task, "No.") },
	} {
		withOffice(t, silentRule, func(o office) {
			task := o.dispatch(guestAsks("a"))
			change(o.tx, task)
			assert.ErrorContains(t,
				Steer(o.tx, store.Router, task.ID, []string{o.hear(guestAsks("b")).ID}, "", "More."), refusal)
		})
	}
}

func TestAnOutsiderIsAnsweredOnlyByARuleInTheirThreadAndWithWhatIsTheirs(t *testing.T) {
	withOffice(t, nil, func(o office) {
		assert.ErrorContains(t, Reply(o.tx, store.Router, o.hear(guestAsks("a")).Thread, "", "", "Hello.", nil),
			"only a rule")
	})
	withOffice(t, openRule, func(o office) {
		teams, guest := o.dispatch(asks("a")), o.hear(guestAsks("b"))
		o.tx.Notes.Put(store.Note{Text: "We deploy on Tuesdays."})
		require.ErrorContains(t, Reply(o.tx, store.Router, teams.Thread(), "", "", "Hello.", nil),
			"only in its own thread")
		require.ErrorContains(t, Reply(o.tx, store.Router, guest.Thread, "", "", "Hello.", []string{"notes"}),
			"no text to attach")
		require.ErrorContains(t, Reply(o.tx, store.Router, guest.Thread, "", "", "Hello.", []string{teams.ID}),
			"private")
		assert.NoError(t, Reply(o.tx, store.Router, guest.Thread, "", "", "Hello.", []string{guest.ID}))
	})
}

func TestAnObservedRemarkMakesNoNote(t *testing.T) {
	withOffice(t, []config.Rule{{Name: "watch", Text: "Watch.", Mode: config.Observe}}, func(o office) {
		remark := asks("a")
		remark.Addressed = false
		_, _, err := Remember(o.tx, store.Router, NewNote{Source: o.hear(remark).ID, Text: "A fact."})
		assert.ErrorContains(t, err, "nobody asked you")
	})
}

func TestAPrivateMessageIsNoContextForAnotherConversationsTask(t *testing.T) {
	withOffice(t, nil, func(o office) {
		secret := o.hear(asksInPrivate("dm"))
		own := routerOf(o.tx, secret.Thread)
		require.NoError(t, Reply(o.tx, own, secret.Thread, "", "", "Noted.", nil))
		keepPromises(o.tx, own)
		private, public := o.hear(asksInPrivate("dm")), o.hear(asks("a"))
		_, err := Dispatch(o.tx, store.Router, Order{Triggers: []string{public.ID, secret.ID}, Title: "Work"})
		require.ErrorIs(t, err, ErrUnknownID)
		_, err = Dispatch(o.tx, own, Order{Triggers: []string{private.ID, secret.ID}, Title: "Work"})
		assert.NoError(t, err)
	})
}

func TestAThreadDoesNotShowAPrivateTaskThatListensToIt(t *testing.T) {
	withOffice(t, nil, func(o office) {
		private, public := o.dispatch(asksInPrivate("dm")), o.dispatch(asks("a"))
		o.tx.Threads.Subscribe(private.ID, public.Thread())
		first, _ := o.tx.Triggers.First(public.Thread())
		for _, id := range []string{first.Thread, first.ID} {
			l, err := view.Recall(o.tx, view.Scope{}, id, 0)
			require.NoError(t, err)
			assert.Equal(t, []view.Line{view.TaskStub(public)}, l.Tasks)
		}
	})
}

func TestOccurrencesThatPileUpCountAsOneAndStayTheRouters(t *testing.T) {
	withOffice(t, nil, func(o office) {
		s, at := o.schedule(Plan{Cron: "0 * * * *"}), o.tx.Now.UTC()
		for hour := range 3 {
			Fire(o.tx, s.ID, at.Add(time.Duration(hour)*time.Hour))
		}
		_, err := Dispatch(o.tx, store.Router, Order{Triggers: []string{s.Source}, Title: "Other work"})
		require.NoError(t, err)
		due := o.tx.Mail.UnreadIn(store.Router, s.Thread)
		require.Len(t, due, 1)
		assert.Equal(t, store.Owed, due[0].Debt)

		step(o.tx)
		Fire(o.tx, s.ID, at.Add(3*time.Hour))
		assert.Len(t, o.tx.Mail.UnreadIn(store.Router, s.Thread), 1)
	})
}

func TestResumingWakesATaskWhoseStartIsNotYetRecorded(t *testing.T) {
	withOffice(t, nil, func(o office) {
		task := o.dispatch(asks("a"))
		PauseAll(o.tx, true, machine.Operator)
		o.tx.Wakeups.Clear(task.ID, store.Latest)
		PauseAll(o.tx, false, machine.Operator)
		assert.True(t, slices.ContainsFunc(o.tx.Wakeups.Oldest(maxBatch), func(w store.Wakeup) bool {
			return w.Target == task.ID
		}))
	})
}

func TestResumingSendsNoCallToARevokedMachine(t *testing.T) {
	withOffice(t, nil, func(o office) {
		task := o.dispatch(asks("a"))
		task.Machine, task.Folder = "gone", "/work"
		o.tx.Machines.Put(store.Machine{Name: "gone", Revoked: true})
		require.NoError(t, PauseTask(o.tx, task, machine.Operator))
		require.NoError(t, ResumeTask(o.tx, o.tx.Tasks.Get(task.ID), machine.Operator, ""))
		assert.Empty(t, o.tx.Calls.Unfinished(task.ID))
	})
}
