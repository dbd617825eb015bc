package work

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/temporal/wire"
	"superagent/internal/testing/teststore"
)

// scene is a task on the machine local, whose model and machine a test plays by hand.
type scene struct {
	*testing.T
	tx   *store.Tx
	task store.Task
}

var everyone = machine.Profile{Allow: []string{machine.Everyone}, Repos: []string{"shop"}}

func inScene(t *testing.T, test func(*scene)) {
	db := teststore.Open(t)
	require.NoError(t, db.Do(t.Context(), func(tx *store.Tx) {
		Hello(tx, nil, machine.Local, everyone)
		test(&scene{T: t, tx: tx})
	}))
}

// atWork runs a test on a task that has a folder, and has read its request.
func atWork(t *testing.T, test func(*scene)) {
	inScene(t, func(s *scene) {
		s.dispatch(request("a", "a"))
		s.brief(machine.Update{Folder: "/work"})
		s.step(s.task.ID)
		test(s)
	})
}

// dispatch has the Router read a request and hand it to a task, and leaves its turn open.
func (s *scene) dispatch(e Event) {
	e.At = s.tx.Now
	asked := Settings{}.Admit(s.tx, e)
	step(s.tx)
	var err error
	s.task, err = Dispatch(s.tx, routerOf(s.tx, asked.Thread), Order{Triggers: []string{asked.ID}, Title: "Mend it"})
	require.NoError(s, err)
}

// says adds a message of the requester's to the task's thread.
func (s *scene) says(text string) store.Trigger {
	e := request(text, "a")
	e.Author.Handle, e.Addressed = s.task.Requester(), false
	return Settings{}.Admit(s.tx, e)
}

// step commits an agent's step with calls to some tools, and returns its input.
func (s *scene) step(agent string, tools ...string) string {
	s.Helper()
	require.True(s, Freeze(s.tx, agent, 4000), "a step is due")
	next := s.tx.Steps.Get(agent, s.tx.Agents.Get(agent).Step+1)
	Advance(s.tx, s.tx.Agents.Get(agent), next)
	for _, tool := range tools {
		s.tx.Calls.Add(store.Call{
			ID: store.NewID(store.CallPrefix), Agent: agent,
			Step: next.N, Tool: tool, Machine: machine.Local, State: store.Queued, Args: "{}",
		})
	}
	if len(tools) > 0 {
		Conclude(s.tx, agent, len(tools), true)
	}
	return next.Input
}

func (s *scene) decides(agent string, tools ...string) []store.Call {
	enqueue(s.tx, store.Mail{Agent: agent, Kind: store.NudgeMail, Urgency: store.Normal})
	s.step(agent, tools...)
	return s.tx.Calls.OfStep(agent, s.tx.Agents.Get(agent).Step)
}

func (s *scene) wanted(call string) bool {
	confirmed, err := Confirm(s.tx, nil, machine.Local, call)
	require.NoError(s, err)
	return confirmed.Wanted
}

func (s *scene) update(call string, u machine.Update) {
	require.NoError(s, Update(s.tx, nil, machine.Local, call, u))
}

func (s *scene) asks(call string) {
	require.True(s, s.wanted(call))
	s.update(call, machine.Update{
		State: machine.Asking, Question: &machine.Question{Action: "make deploy", Reason: "it leaves the sandbox"},
	})
}

func (s *scene) brief(u machine.Update) { s.briefAgent(s.task.ID, u) }

// briefAgent checks that an agent waits for a briefing and nothing else is sent, and has the machine give it.
func (s *scene) briefAgent(agent string, u machine.Update) {
	s.Helper()
	require.False(s, Freeze(s.tx, agent, 4000), "the model steps before its briefing")
	agenda := Agenda(s.tx, agent, "llm")
	require.Empty(s, agenda.StepOn)
	require.Len(s, agenda.Calls, 1)
	require.True(s, isBriefing(s.tx.Calls.Get(agenda.Calls[0].ID)))
	require.True(s, s.wanted(agenda.Calls[0].ID))
	u.State, u.Outcome = machine.Done, "ok"
	s.update(agenda.Calls[0].ID, u)
}

// duringEachPause runs a test for each way in which a person can pause work.
func duringEachPause(t *testing.T, test func(s *scene, pause, resume func())) {
	resumed := machine.Profile{Allow: everyone.Allow, LastPause: 1}
	ways := map[string]func(s *scene, paused bool){
		"all": func(s *scene, paused bool) { PauseAll(s.tx, paused, "ana") },
		"task": func(s *scene, paused bool) {
			if paused {
				require.NoError(s, PauseTask(s.tx, s.tx.Tasks.Get(s.task.ID), "ana"))
			} else {
				require.NoError(s, ResumeTask(s.tx, s.tx.Tasks.Get(s.task.ID), "ana", ""))
			}
		},
		"machine": func(s *scene, paused bool) {
			if paused {
				Hello(s.tx, nil, machine.Local, machine.Profile{Allow: everyone.Allow, Paused: true})
			} else {
				Hello(s.tx, nil, machine.Local, resumed)
			}
		},
		"machine, while offline": func(s *scene, paused bool) {
			if !paused {
				Hello(s.tx, nil, machine.Local, resumed)
			}
		},
	}
	for name, set := range ways {
		t.Run(name, func(t *testing.T) {
			atWork(t, func(s *scene) { test(s, func() { set(s, true) }, func() { set(s, false) }) })
		})
	}
}

var handEdit = machine.Update{Output: "+by hand"}

func TestAQueuedCallDoesNotRunAfterAPause(t *testing.T) {
	duringEachPause(t, func(s *scene, pause, resume func()) {
		calls := s.decides(s.task.ID, machine.WriteFileTool, machine.PushTool)
		pause()
		s.says("leave that file alone")
		resume()
		for _, call := range calls {
			assert.False(s, s.wanted(call.ID))
			assert.Equal(s, "not run", s.tx.Calls.Get(call.ID).Outcome)
		}
		s.brief(handEdit)
		input := s.step(s.task.ID)
		assert.Contains(s, input, "+by hand")
		assert.Contains(s, input, "leave that file alone")
		assert.Contains(s, input, "Keep their changes")
	})
}

func TestAnApprovalDoesNotOutliveAPause(t *testing.T) {
	duringEachPause(t, func(s *scene, pause, resume func()) {
		call := s.decides(s.task.ID, machine.RunTool)[0]
		s.asks(call.ID)
		approval := s.tx.Approvals.Open(machine.Operator)[0]
		pause()
		resume()
		require.ErrorIs(s, Settings{}.Decide(s.tx, approval.ID, machine.Operator, machine.Once), ErrDecided)
		assert.False(s, s.wanted(call.ID))
	})
}

func TestAnAnswerOnItsWayCannotCommitAfterAPause(t *testing.T) {
	duringEachPause(t, func(s *scene, pause, resume func()) {
		s.says("go on with it")
		require.True(s, Freeze(s.tx, s.task.ID, 4000))
		pause()
		resume()
		assert.Empty(s, s.tx.Agents.Get(s.task.ID).Seal)
		s.brief(handEdit)
		assert.Contains(s, s.step(s.task.ID), "go on with it")
	})
}

func TestACommandThatEndsDuringAPauseIsReadWithTheDiff(t *testing.T) {
	duringEachPause(t, func(s *scene, pause, resume func()) {
		calls := s.decides(s.task.ID, machine.RunTool, machine.EditFileTool)
		require.True(s, s.wanted(calls[0].ID))
		s.update(calls[0].ID, machine.Update{State: machine.Running})
		s.decides(s.task.ID)
		pause()
		assert.False(s, s.tx.Calls.Get(calls[0].ID).Stopping)
		s.update(calls[0].ID, machine.Update{
			State: machine.Done, Outcome: "exit 0", Output: strings.Repeat("built\n", 2000),
		})
		s.says("use my version")
		resume()
		s.brief(machine.Update{Output: strings.Repeat("+by hand\n", 2000)})
		input := s.step(s.task.ID)
		assert.Contains(s, input, "+by hand")
		assert.Contains(s, input, "use my version")
		assert.False(s, s.wanted(calls[1].ID))
	})
}

func TestACallThatItsMachineHoldsMayGoOnButNotBegin(t *testing.T) {
	for name, test := range map[string]func(s *scene, call string){
		"it waited for a slot": func(s *scene, call string) {
			assert.False(s, s.wanted(call))
			stopping := wire.Call{
				ID: call, Tool: machine.RunTool, Activity: machine.StopActivity,
				Queue: machine.Queue(machine.Local), Round: 1,
			}
			assert.Contains(s, Agenda(s.tx, s.task.ID, "llm").Calls, stopping)
		},
		"it needs an approval": func(s *scene, call string) {
			s.update(call, machine.Update{State: machine.Asking, Question: &machine.Question{Action: "make"}})
			assert.Equal(s, "not run", s.tx.Calls.Get(call).Outcome)
			assert.Empty(s, s.tx.Approvals.Open(machine.Operator))
		},
		"it had begun": func(s *scene, call string) {
			s.update(call, machine.Update{State: machine.Running})
			assert.True(s, s.wanted(call))
		},
	} {
		t.Run(name, func(t *testing.T) {
			duringEachPause(t, func(s *scene, pause, resume func()) {
				call := s.decides(s.task.ID, machine.RunTool)[0].ID
				require.True(s, s.wanted(call))
				pause()
				resume()
				test(s, call)
			})
		})
	}
}

func TestSubagentsSeeWhatAPersonChangedAndSaid(t *testing.T) {
	duringEachPause(t, func(s *scene, pause, resume func()) {
		child, err := Delegate(s.tx, s.task, "A piece", "Do it.")
		require.NoError(s, err)
		call := s.decides(child.ID, machine.WriteFileTool)[0]
		pause()
		s.says("leave that file alone")
		resume()
		assert.False(s, s.wanted(call.ID))
		s.briefAgent(child.ID, handEdit)
		input := s.step(child.ID)
		assert.Contains(s, input, "+by hand")
		assert.Contains(s, input, "leave that file alone")
	})
}

func TestAnIdleTaskSleepsThroughAPauseOfAllAndCatchesUpWhenItWakes(t *testing.T) {
	atWork(t, func(s *scene) {
		Report(s.tx, s.tx.Tasks.Get(s.task.ID), store.Question, "Which?")
		PauseAll(s.tx, true, "ana")
		PauseAll(s.tx, false, "ana")
		agenda := Agenda(s.tx, s.task.ID, "llm")
		assert.Empty(t, agenda.StepOn)
		assert.Empty(t, agenda.Calls)
		s.says("the first")
		s.brief(handEdit)
		assert.Contains(t, s.step(s.task.ID), "+by hand")
	})
}

func TestTheRouterAnswersForATaskWhoseDiffWaitsForItsMachine(t *testing.T) {
	atWork(t, func(s *scene) {
		require.NoError(t, PauseTask(s.tx, s.tx.Tasks.Get(s.task.ID), "ana"))
		Hello(s.tx, nil, machine.Local, machine.Profile{Allow: everyone.Allow, Paused: true})
		require.NoError(t, ResumeTask(s.tx, s.tx.Tasks.Get(s.task.ID), "ana", ""))
		require.False(t, Freeze(s.tx, s.task.ID, 4000))
		assert.Equal(t, Wait{MachineWait, machine.Local}, Waiting(s.tx, s.tx.Tasks.Get(s.task.ID)))
		m, _ := s.tx.Mail.To(store.Router, s.says("any news?").ID)
		assert.True(t, m.Open)
		assert.False(t, Freeze(s.tx, s.task.ID, 4000))
	})
}

func TestTheGuideIsInTheFirstStep(t *testing.T) {
	inScene(t, func(s *scene) {
		s.dispatch(request("the request", "a"))
		assert.Empty(t, Waiting(s.tx, s.task))
		s.brief(machine.Update{Guide: "Never touch vendor. " + strings.Repeat("More. ", 2000), Instructs: true})
		input := s.step(s.task.ID)
		assert.Contains(t, input, "Never touch vendor.")
		assert.Contains(t, input, "the request")
	})
}

func TestATaskDoesNotWaitForTheGuideOfAMachineThatHasGone(t *testing.T) {
	inScene(t, func(s *scene) {
		s.dispatch(request("a", "a"))
		Hello(s.tx, nil, machine.Local, machine.Profile{Paused: true})
		calls := s.decides(s.task.ID, machine.ReadFileTool, machine.GrepTool, machine.RunTool)
		require.True(t, s.wanted(calls[0].ID))
		s.update(calls[0].ID, machine.Update{
			State: machine.Done, Outcome: "ok", Guide: "Never run make.", Instructs: true,
		})
		assert.Equal(t, []string{"ok", "", "not run"}, outcomes(s.tx, s.task.ID),
			"only reading goes ahead of the guide")
	})
}

func TestASubagentIsToldWhereEachGuideHolds(t *testing.T) {
	inScene(t, func(s *scene) {
		s.dispatch(request("a", "a"))
		s.brief(machine.Update{Guide: "rule-of-first", GuideFor: "/work"})
		for _, moved := range []machine.Update{
			{Guide: "rule-of-app", GuideFor: "/work"}, {Guide: "rule-of-lib", GuideFor: "/work-2"},
		} {
			call := s.decides(s.task.ID, machine.CheckoutTool)[0]
			require.True(t, s.wanted(call.ID))
			moved.State = machine.Done
			s.update(call.ID, moved)
		}
		child, err := Delegate(s.tx, s.task, "A piece", "Do it.")
		require.NoError(t, err)
		input := s.step(child.ID)
		assert.NotContains(t, input, "rule-of-first", "another repository has taken its folder")
		assert.Contains(t, input, `holds only in /work, on the machine local.","guide":"rule-of-app"`)
		assert.Contains(t, input, `holds only in /work-2, on the machine local.","guide":"rule-of-lib"`)
	})
}

func TestWordsSaidInAnotherThreadDuringAPauseComeBeforeTheNextStep(t *testing.T) {
	inTerminal(t, func(s *scene) {
		s.decides(s.task.ID, machine.WriteFileTool)
		PauseAll(s.tx, true, machine.Operator)
		said := Settings{}.Admit(s.tx, typed("leave the migration alone", "b"))
		PauseAll(s.tx, false, machine.Operator)
		assert.False(t, Freeze(s.tx, s.task.ID, 4000))
		agenda := Agenda(s.tx, s.task.ID, "llm")
		assert.Empty(t, agenda.Calls)
		assert.Positive(t, agenda.WakeIn)

		step(s.tx)
		require.NoError(t, Steer(s.tx, s.task.Router, s.task.ID, []string{said.ID}, "", "Mind this."))
		s.brief(handEdit)
		assert.Contains(t, s.step(s.task.ID), "leave the migration alone")
	})
}

func TestAPersonsWordRousesAllWhoRestAfterWastedCalls(t *testing.T) {
	atWork(t, func(s *scene) {
		child, err := Delegate(s.tx, s.task, "A piece", "Do it.")
		require.NoError(t, err)
		for _, id := range []string{child.ID, store.Router} {
			for range 20 {
				NoteWaste(s.tx, s.tx.Agents.Get(id), "cut off")
			}
			Park(s.tx, wire.Parking{Agent: id, Cause: "cut off"})
		}
		s.says("continue")
		assert.Equal(t, s.tx.Now, s.tx.Agents.Get(child.ID).ParkedUntil)
		assert.Equal(t, s.tx.Now, s.tx.Agents.Get(store.Router).ParkedUntil)
	})
}
