package activities

import (
	"cmp"
	"context"

	"superagent/internal/store"
	"superagent/internal/temporal/wire"
	"superagent/internal/work"
)

// Look returns what the store says that an agent should be doing.
func (a *Activities) Look(ctx context.Context, agent string) (agenda wire.Agenda, err error) {
	var (
		overdue  bool
		progress []store.Post
	)
	err = a.store.Read(ctx, func(tx *store.Tx) error {
		agenda, progress = a.agenda(tx, agent)
		overdue = work.IdleTooLong(tx, agent)
		return nil
	})
	if err != nil || !overdue && len(progress) == 0 {
		return agenda, err
	}
	err = a.store.DoFor(ctx, agent, func(tx *store.Tx) {
		work.ExpireIdle(tx, agent)
		agenda, progress = a.agenda(tx, agent)
		work.ShowProgress(tx, progress...)
	})
	return agenda, err
}

// StepDue returns an agent's agenda if all that it asks for is a step. A signal may carry that, in place of a Look.
func (a *Activities) StepDue(ctx context.Context, agent string) (*wire.Agenda, error) {
	return store.Get(ctx, a.store, func(tx *store.Tx) *wire.Agenda { return a.stepDue(tx, agent) })
}

func (a *Activities) stepDue(tx *store.Tx, agent string) *wire.Agenda {
	if _, found := tx.Agents.Find(agent); !found || len(tx.Tasks.ToStart(agent, 1)) > 0 {
		return nil
	}
	agenda, progress := a.agenda(tx, agent)
	if agenda.StepOn == "" || len(agenda.Calls)+len(progress) > 0 {
		return nil
	}
	return &agenda
}

// agenda also returns the progress posts that are due.
func (a *Activities) agenda(tx *store.Tx, agent string) (wire.Agenda, []store.Post) {
	queue := a.roleOf(agent).queue
	agenda := work.Agenda(tx, agent, queue)
	agenda.MaxEvents = a.cfg.Temporal.HistoryEvents
	for i, start := range agenda.Start {
		agenda.Start[i].First = a.stepDue(tx, start.Task)
	}
	progress, wait := work.ProgressDue(tx, agent, a.cfg.Progress.After)
	if wait > 0 {
		agenda.WakeIn = min(cmp.Or(agenda.WakeIn, wait), wait)
	}
	agenda.Then = work.AfterCall(tx, agent, agenda, queue)
	return agenda, progress
}
