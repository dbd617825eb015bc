package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"superagent/internal/temporal/wire"
)

// hardMaxEvents ends a run even in mid-step. That wastes a model call, but it
// keeps a flood of signals during a slow one inside Temporal's limits.
const hardMaxEvents = 20_000

var errHistoryFull = errors.New("the history is full")

// agent is one run of the loop.
type agent struct {
	id    string
	wakes workflow.ReceiveChannel
	// agenda is the last that the store gave, and agendas counts them.
	agenda  wire.Agenda
	agendas int
	// changes has an entry for each thing that has happened since: the agenda that follows it, or nil if unknown.
	changes  []*wire.Agenda
	stepping bool
	begun    map[wire.Call]bool
	starting map[string]bool
	// closing is set once the history is long. Steps and starts are then left to the next
	// run, or a busy Router would never reach a pause, and would outgrow the limit on children.
	closing bool
	// err is the failure of something that ran beside the loop.
	err error
}

func newAgent(ctx workflow.Context, id string) *agent {
	return &agent{
		id: id, wakes: workflow.GetSignalChannel(ctx, wire.WakeSignal),
		begun: map[wire.Call]bool{}, starting: map[string]bool{},
	}
}

// run returns the agent's last status once it has ended, or errHistoryFull.
// Steps, calls and starts run beside the loop, so the agent hears while they do.
func (a *agent) run(ctx workflow.Context) (string, error) {
	err := workflow.SetQueryHandler(ctx, wire.StatusQuery, func() (wire.Agenda, error) { return a.agenda, nil })
	if err != nil {
		return "", err
	}
	for {
		agenda, err := a.nextAgenda(ctx)
		if err != nil {
			return "", err
		}
		if agenda.Ended && a.wakes.Len() == 0 && len(a.starting) == 0 {
			return agenda.Status, nil
		}
		if agenda.StepOn != "" && !a.stepping && !a.closing {
			a.step(ctx, agenda)
		}
		for _, call := range agenda.Calls {
			a.call(ctx, call, agenda.Then)
		}
		if !a.closing {
			a.startTasks(ctx, agenda.Start)
		}
		if err := a.wait(ctx, agenda.WakeIn); err != nil {
			return "", err
		}
		if a.historyFull(ctx, agenda.MaxEvents) {
			drain(a.wakes)
			return "", errHistoryFull
		}
	}
}

func (a *agent) wait(ctx workflow.Context, atMost time.Duration) error {
	ready := func() bool { return len(a.changes) > 0 || a.wakes.Len() > 0 }
	_, err := await(ctx, atMost, "until a step is due", ready)
	return errors.Join(err, a.err)
}

func (a *agent) historyFull(ctx workflow.Context, maxEvents int) bool {
	info := workflow.GetInfo(ctx)
	a.closing = a.closing || info.GetCurrentHistoryLength() > maxEvents || info.GetContinueAsNewSuggested()
	if a.stepping || len(a.starting) > 0 {
		return info.GetCurrentHistoryLength() > hardMaxEvents
	}
	return a.closing
}

// inStore runs an activity that only touches the store. It is local, which costs a
// millisecond rather than a round trip, and it outlasts any outage of the store.
func inStore(ctx workflow.Context, activity string, arg any) workflow.Future {
	return workflow.ExecuteLocalActivity(workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout:    30 * time.Second,
		ScheduleToCloseTimeout: 365 * 24 * time.Hour,
		RetryPolicy:            &temporal.RetryPolicy{MaximumInterval: time.Minute},
	}), activity, arg)
}
