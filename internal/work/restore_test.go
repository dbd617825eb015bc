package work

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/identity"
	"superagent/internal/machine"
	"superagent/internal/store"
)

// restore has an hour go by, restores the store, and resumes all work as the operator is told to.
func (s *scene) restore() {
	s.tx.Now = s.tx.Now.Add(time.Hour)
	Restored(s.tx)
	PauseAll(s.tx, false, machine.Operator)
}

// answer is a message that is sent after the restore.
func (s *scene) answer(who, text string) {
	e := request(store.NewID(""), "a")
	e.Author.Handle, e.Text, e.At, e.Addressed = "slack:U"+who, text, s.tx.Now, false
	Settings{}.Admit(s.tx, e)
}

// sends returns the posts that would leave now, and has them sent.
func (s *scene) sends() (texts []string) {
	for _, p := range s.tx.Doubts.PostsAfter(0) {
		p.State, p.Ref, texts = store.Sent, p.ID, append(texts, p.Text)
		s.tx.Posts.Save(p)
	}
	return texts
}

// onlyAsks checks that no agent would act, and that all that is said is one question.
func (s *scene) onlyAsks(about string) {
	s.Helper()
	agents := s.tx.Agents.Routers()
	for _, task := range s.tx.Tasks.Active(100) {
		agents = append(agents, task.ID)
	}
	for _, id := range agents {
		agenda := Agenda(s.tx, id, "llm")
		assert.Empty(s, agenda.StepOn, id)
		for _, call := range agenda.Calls {
			assert.True(s, s.tx.Calls.Get(call.ID).Stopping, "%+v", call)
		}
		due, _ := ProgressDue(s.tx, id, time.Second)
		assert.Empty(s, due)
	}
	said := s.sends()
	require.Len(s, said, 1)
	assert.Contains(s, said[0], "I was restored from a backup")
	assert.Contains(s, said[0], about)
}

func (s *scene) routerHears() []string { return store.ObjectsOf(s.tx.Mail.Open()) }

func TestARestoredTaskWaitsForSomeoneWithASay(t *testing.T) {
	atWork(t, func(s *scene) {
		approved := s.decides(s.task.ID, machine.RunTool)[0]
		s.asks(approved.ID)
		open := s.tx.Approvals.Open(machine.Operator)
		require.NoError(s, Settings{}.Decide(s.tx, open[0].ID, machine.Operator, machine.Once))
		s.tx.Calls.Add(store.Call{
			ID: "job_pull", Agent: s.task.ID, Step: 1, Tool: OpenPullTool, Service: true, State: store.Starting,
		})
		addChore(s.tx, s.task, machine.MergeTool, "{}", machine.ByOwner)
		s.tx.Machines.Put(store.Machine{Name: "made", Task: s.task.ID, Stage: store.Creating})
		s.sends()
		s.restore()
		s.onlyAsks("the rest of “Mend it”")
		s.restore()
		s.onlyAsks("already: the rest of “Mend it”. It waits")

		s.answer("b", "continue")
		assert.True(s, Halted(s.tx, s.task.ID))
		s.answer("a", "continue")
		assert.False(s, Halted(s.tx, s.task.ID))
		assert.Empty(s, Doubts(s.tx))
		assert.False(s, s.wanted(approved.ID), "an approval from before does not count")
		assert.Contains(s, notesOf(s.tx.Mail.Unread(s.task.ID, 100)), restoredNote)
	})
}

func notesOf(mail []store.Mail) (notes []string) {
	for _, m := range mail {
		notes = append(notes, m.Note)
	}
	return notes
}

func TestADroppedTaskHandsNothingBack(t *testing.T) {
	atWork(t, func(s *scene) {
		s.says("and push it")
		s.restore()
		s.onlyAsks("“Mend it”")
		s.answer("a", "stop")
		assert.Equal(s, store.Cancelled, s.tx.Tasks.Get(s.task.ID).Status)
		assert.Equal(s, []string{"Stopped “Mend it”."}, s.sends())
		assert.Empty(s, s.routerHears())
	})
}

func TestWhatARouterOrAnOutboxHadInHandWaits(t *testing.T) {
	// Each leaves something unfinished in the thread a, and returns its id.
	cases := map[string]func(*scene) string{
		"a request of": func(s *scene) string {
			asked := Settings{}.Admit(s.tx, request("a", "a"))
			step(s.tx)
			Conclude(s.tx, store.Router, 1, true) // in mid-turn
			return asked.ID
		},
		"a report from “Mend it”": func(s *scene) string {
			s.dispatch(request("a", "a"))
			s.brief(machine.Update{})
			s.step(s.task.ID)
			Report(s.tx, s.task, store.Done, "Pushed.")
			report, _ := s.tx.Reports.Last(s.task.ID, store.Done)
			return report.ID
		},
		"a message of mine": func(s *scene) string {
			e := request("a", "a")
			e.Addressed = false
			thread := Settings{}.Admit(s.tx, e).Thread
			Notify(s.tx, thread, "k", "Deployed.")
			p, _ := s.tx.Posts.ByKey("k/" + thread)
			return p.ID
		},
	}
	for about, leave := range cases {
		for _, word := range []string{"continue", "stop"} {
			t.Run(about+" "+word, func(t *testing.T) {
				inScene(t, func(s *scene) {
					id := leave(s)
					s.restore()
					s.onlyAsks(about)
					s.answer("a", word)
					assert.Empty(s, Doubts(s.tx))
					p, isPost := s.tx.Posts.Find(id)
					switch {
					case word == "stop":
						assert.Equal(s, []string{"Dropped."}, s.sends())
						assert.Empty(s, s.routerHears())
					case isPost:
						assert.Equal(s, 1, p.Attempts, "it is looked for first")
						assert.Equal(s, []string{"Deployed.", "Going on."}, s.sends())
					default:
						assert.Equal(s, []string{id}, s.routerHears())
						assert.True(s, Freeze(s.tx, store.Router, 4000))
					}
				})
			})
		}
	}
}

func TestOnlyAReminderThatWasDueBeforeTheRestoreWaits(t *testing.T) {
	inScene(t, func(s *scene) {
		e := request("a", "a")
		e.Addressed = false
		thread := Settings{}.Admit(s.tx, e).Thread
		for _, wait := range []time.Duration{time.Minute, 2 * time.Hour} {
			s.tx.Schedules.Add(store.Schedule{Thread: thread, Person: "slack:Ua", Due: s.tx.Now.Add(wait), Text: "Go."})
		}
		s.restore()
		s.onlyAsks("a reminder")
		assert.Len(s, s.tx.Schedules.Active(), 1)
		s.answer("a", "continue")
		require.Len(s, s.tx.Mail.Open(), 1)
		assert.Equal(s, "Reminder: Go.", s.tx.Mail.Open()[0].Plain)
	})
}

func TestEventsThatAreFetchedAgainWait(t *testing.T) {
	inScene(t, func(s *scene) {
		s.restore()
		first := Settings{}.Admit(s.tx, request("a", "a"))
		old := request("again", "a")
		old.Author.Handle, old.Text = "slack:Ua", "continue" // said before the restore, so it is no answer
		second := Settings{}.Admit(s.tx, old)
		s.onlyAsks("a request of")

		fresh := request("b", "b")
		fresh.At = s.tx.Now
		heard := Settings{}.Admit(s.tx, fresh)
		assert.Equal(s, []string{heard.ID}, s.routerHears())
		s.answer("a", "continue")
		assert.ElementsMatch(s, []string{first.ID, second.ID, heard.ID}, s.routerHears())
	})
}

func TestAMergeThatIsFetchedAgainIsNotAnnouncedAgain(t *testing.T) {
	atWork(t, func(s *scene) {
		pull := store.Thread{Source: "github", Place: "acme/shop", Ref: "7"}
		Adopt(s.tx, s.task.ID, s.tx.Threads.Ensure(pull), "the pull request")
		s.restore()
		s.onlyAsks("“Mend it”")
		Settings{}.Admit(s.tx, Event{Key: "merged", Fact: true, Kind: store.Merged, Thread: pull, At: store.Now()})
		assert.Equal(s, store.Done, s.tx.Tasks.Get(s.task.ID).Status)
		s.onlyAsks("a message of mine")
	})
}

func TestAMailIsAskedAboutInItsOwnersChat(t *testing.T) {
	inScene(t, func(s *scene) {
		people := identity.People{{Name: "ana", Slack: "Ua"}}
		AdoptPeople(s.tx, people)
		private := store.PersonAudience("ana")
		mail := s.tx.Threads.Ensure(store.Thread{Source: store.Email, Place: "client@example.com", Audience: private})
		Notify(s.tx, mail.ID, "k", "Our offer.")
		s.restore()
		_, leaves := s.tx.Posts.Next(mail.ID)
		assert.False(s, leaves)
		assert.Equal(s, "Ua", s.tx.Threads.Get(Doubts(s.tx)[0].Thread).Place)
		s.onlyAsks("a mail of mine")

		e := request("a", "dm")
		e.Thread.Place, e.Thread.Audience, e.Text, e.At = "D1", private, "continue", s.tx.Now
		Settings{People: people}.Admit(s.tx, e)
		_, leaves = s.tx.Posts.Next(mail.ID)
		assert.True(s, leaves)
	})
}

func TestTheWatchdogRepeatsNothingAfterARestore(t *testing.T) {
	inScene(t, func(s *scene) {
		_, err := Settings{}.AskWatchdog(s.tx, machine.Operator, "", "Restart it.")
		require.NoError(s, err)
		s.tx.Incidents.Add(store.Incident{Kind: "stuck"})
		s.restore()
		assert.Empty(s, s.tx.Inquiries.Open())
		assert.Empty(s, s.tx.Incidents.Untold())
		_, err = Settings{}.AskWatchdog(s.tx, machine.Operator, "", "continue")
		require.NoError(s, err)
		require.Len(s, s.tx.Inquiries.Open(), 1)
		assert.Equal(s, "Restart it.", s.tx.Triggers.Get(s.tx.Inquiries.Open()[0].ID).Text)
	})
}
