package workflows

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/testsuite"

	"superagent/internal/machine"
	"superagent/internal/temporal/wire"
)

var (
	aStep  = &wire.Agenda{StepOn: "llm", MaxEvents: 1000}
	aWait  = &wire.Agenda{MaxEvents: 1000}
	theEnd = &wire.Agenda{Ended: true, Status: "done", MaxEvents: 1000}
	aCall  = &wire.Agenda{
		Calls: []wire.Call{{ID: "job_1", Activity: machine.StartActivity, Queue: "machine/local"}},
		Then:  aStep, MaxEvents: 1000,
	}
)

// play is a task whose looks and steps give these agendas in turn. A step takes a minute of virtual time.
type play struct {
	looks, steps []*wire.Agenda
	// said is how its call ends, and signal comes 30 s in.
	said   string
	signal []wire.Reason
}

// run returns the activities that the task ran.
func (p play) run(t *testing.T) (ran []string) {
	env := new(testsuite.WorkflowTestSuite).NewTestWorkflowEnvironment()
	next := func(name string, agendas *[]*wire.Agenda) (agenda *wire.Agenda) {
		ran, agenda, *agendas = append(ran, name), (*agendas)[0], (*agendas)[1:]
		return agenda
	}
	env.RegisterActivityWithOptions(func(context.Context, string) (*wire.Agenda, error) {
		return next("look", &p.looks), nil
	}, activity.RegisterOptions{Name: wire.LookActivity})
	env.RegisterActivityWithOptions(func(context.Context, string) (string, error) {
		ran = append(ran, "call")
		return p.said, nil
	}, activity.RegisterOptions{Name: machine.StartActivity})
	step := func(context.Context, string) (wire.Stepped, error) {
		return wire.Stepped{Next: next("step", &p.steps)}, nil
	}
	env.RegisterActivityWithOptions(step, activity.RegisterOptions{Name: wire.StepActivity})
	env.OnActivity(wire.StepActivity, mock.Anything, mock.Anything).After(time.Minute).Return(step)
	if p.signal != nil {
		env.RegisterDelayedCallback(func() { env.SignalWorkflow(wire.WakeSignal, p.signal) }, 30*time.Second)
	}
	env.SetWorkflowRunTimeout(time.Hour)
	env.ExecuteWorkflow(Task, "task_1", aStep)
	require.NoError(t, env.GetWorkflowError())
	return ran
}

func TestAQuickTaskNeedsNoLook(t *testing.T) {
	ran := play{steps: []*wire.Agenda{aCall, theEnd}, said: "exit 0"}.run(t)
	assert.Equal(t, []string{"step", "call", "step"}, ran)
}

func TestACallThatHasNotEndedIsLookedAt(t *testing.T) {
	for _, said := range []string{string(machine.Running), string(machine.Asking), machine.NotWanted} {
		ran := play{steps: []*wire.Agenda{aCall}, looks: []*wire.Agenda{theEnd}, said: said}.run(t)
		assert.Equal(t, []string{"step", "call", "look"}, ran, said)
	}
}

// The step read its agenda before the mail came, so going by that would leave the mail unread for ever.
func TestAStepsAgendaIsNotTakenIfThereHasBeenAChangeSince(t *testing.T) {
	steps := []*wire.Agenda{aWait, theEnd}
	ran := play{steps: steps, looks: []*wire.Agenda{aStep}, signal: []wire.Reason{{Agenda: aStep}}}.run(t)
	assert.Equal(t, []string{"step", "look", "step"}, ran)
	ran = play{steps: steps, looks: []*wire.Agenda{aStep, aStep}, signal: []wire.Reason{{}}}.run(t)
	assert.Equal(t, []string{"look", "step", "look", "step"}, ran)
}
