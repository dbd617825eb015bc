package workflows

import (
	"errors"

	"go.temporal.io/sdk/workflow"

	"superagent/internal/temporal/wire"
)

// Each Look is an Action on Temporal Cloud, so a change brings the next agenda with it where it can:
//
//   - A step's result has a whole one, read after its commit.
//   - A signal, or a task's start, may have one that asks only for a step.
//   - The end of a lone call has Agenda.Then, which is a step or the task's end.
//
// The last two kinds may be stale, and do no harm. A step that is not due does nothing but return
// the true agenda, and a task that is reopened after its workflow has ended gets a new one.

// nextAgenda takes the agenda that came with the one change since the last, or else asks the store.
func (a *agent) nextAgenda(ctx workflow.Context) (wire.Agenda, error) {
	for a.wakes.Len() > 0 {
		var reasons []wire.Reason
		a.wakes.ReceiveAsync(&reasons)
		a.changes = append(a.changes, agendaIn(reasons))
	}
	changes := a.changes
	a.changes = nil
	a.agendas++
	var agenda wire.Agenda
	if len(changes) == 1 && changes[0] != nil {
		agenda = *changes[0]
	} else if err := inStore(ctx, wire.LookActivity, a.id).Get(ctx, &agenda); err != nil {
		return agenda, err
	}
	a.agenda = agenda
	workflow.SetCurrentDetails(ctx, agenda.Status)
	return agenda, label(ctx, agenda.Labels)
}

func agendaIn(reasons []wire.Reason) *wire.Agenda {
	if len(reasons) == 0 {
		return nil
	}
	return reasons[len(reasons)-1].Agenda
}

// beside runs fn without holding up the loop. Its end is a change, and the agenda
// that it returns counts only if the loop has had no other since it began.
func (a *agent) beside(ctx workflow.Context, fn func(workflow.Context) (*wire.Agenda, error)) {
	began := a.agendas
	workflow.Go(ctx, func(ctx workflow.Context) {
		next, err := fn(ctx)
		if a.agendas != began {
			next = nil
		}
		a.changes, a.err = append(a.changes, next), errors.Join(err, a.err)
	})
}
