package endpointagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"

	"superagent/internal/machine"
	"superagent/internal/machine/control"
	"superagent/internal/temporal/heartbeat"
)

// maxLogged is the most of one call that the owner's log spells out.
const maxLogged = 128 << 10

// action is a call that has been read and checked, and not yet begun.
type action struct {
	// what describes it in the owner's log, if the call's arguments would not.
	what string
	// question is set if the owner must agree first.
	question *machine.Question
	// Either it is a job, or do carries it out.
	job *command
	do  func(context.Context) machine.Update
	// stoppable is set if do may be cut short.
	stoppable bool
	// setup goes before the job.
	setup *setup
	// touches is the file that it reads or changes.
	touches string
}

// askFirst is what the owner must agree to before a call can even be planned.
// A guide is not worth a question, so that fails, and the task's first call of its own asks.
type askFirst struct{ machine.Question }

func (q askFirst) Error() string { return "the owner must be asked first: " + q.Reason }

// start carries a call out, unless an earlier attempt has begun to.
func (a *Agent) start(ctx context.Context, id string) (string, error) {
	defer heartbeat.Keep(ctx)()
	if !validID.MatchString(id) {
		return "", fmt.Errorf("%q is not a call's id", id)
	}
	if e := a.journal.find(id); e != nil {
		return a.follow(ctx, e, time.After(a.grace))
	}
	call, err := a.confirm(ctx, id)
	if err != nil || !call.Wanted {
		return machine.NotWanted, err
	}
	if err := a.keepAnswer(ctx, call); err != nil {
		return "", err
	}
	act, err := a.plan(ctx, call)
	if first, asks := errors.AsType[askFirst](err); asks && call.Tool != machine.GuideTool {
		first.Action = a.shown(call, first.Action)
		return a.ask(ctx, call, first.Question)
	}
	if act.question != nil {
		act.question.Action = a.shown(call, act.question.Action)
	}
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		a.control.Drop(id)
		_ = a.log(call, action{what: act.what}, "refused")
		return a.tell(ctx, id, ended("refused", err.Error()))
	case a.precedesInstructions(ctx, call, act.touches):
		act = action{
			what: "not run, before the repository's instructions: " + act.what, touches: act.touches, do: holdBack,
		}
	case act.question != nil && !a.agreed(call, *act.question):
		return a.ask(ctx, call, *act.question)
	case act.job != nil:
		return a.startJob(ctx, call, act)
	}
	e, first, err := a.begin(call, act)
	if err != nil {
		return "", err
	}
	if first {
		result := perform(ctx, e, act)
		e.keep(a.brief(ctx, call, act.touches))
		a.finish(e, result)
	}
	return a.follow(ctx, e, nil)
}

// confirm fetches a call, once the machine is not paused.
func (a *Agent) confirm(ctx context.Context, id string) (machine.Call, error) {
	for tick := time.Tick(pollEvery); a.control.Paused(); {
		select {
		case <-tick:
		case <-ctx.Done():
			return machine.Call{}, ctx.Err()
		}
	}
	if a.hasResumedUnsaid() { // the server must hear of the resumption first, to drop what was decided before it
		if err := a.announce(ctx, false); err != nil {
			return machine.Call{}, err
		}
	}
	call, err := a.options.Link.Confirm(ctx, id)
	call.ID = id
	return call, err
}

// begin claims a call. Only if first is set may the caller act, and it must then finish the entry.
func (a *Agent) begin(call machine.Call, act action) (e *entry, first bool, err error) {
	e, first, err = a.journal.claim(call.ID)
	if !first {
		return e, false, err
	}
	a.control.Drop(call.ID)
	if err := a.log(call, act, ""); err != nil {
		e.finish(ended("refused", "This machine runs nothing that it cannot log: "+err.Error()))
		return e, false, nil //nolint:nilerr // the task is told
	}
	return e, true, nil
}

func (a *Agent) log(call machine.Call, act action, outcome string) error {
	what := clip(a.shown(call, cmp.Or(act.what, call.Tool+" "+string(call.Args))), maxLogged)
	return a.control.Log(control.Record{
		Origin: originOf(call), What: what, Approved: act.question != nil, Outcome: outcome,
	})
}

func (a *Agent) finish(e *entry, result machine.Update) {
	if err := a.control.Log(control.Record{Origin: control.Origin{Call: e.id}, Outcome: result.Outcome}); err != nil {
		a.options.Log.Warn("could not log how a call ended", "call", e.id, "error", err)
	}
	result.Output = a.clean(result.Output)
	e.finish(result)
}

// perform outlives its activity, so that a retry finds a result.
func perform(ctx context.Context, e *entry, act action) machine.Update {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	if act.stoppable {
		go func() {
			select {
			case <-e.stopping:
				cancel()
			case <-ctx.Done():
			}
		}()
	}
	return act.do(ctx)
}

// startJob waits for the repository's setup and a free slot, and then asks again whether the job is still wanted.
// It asks even if neither took time, since planning may have cloned a repository.
func (a *Agent) startJob(ctx context.Context, call machine.Call, act action) (_ string, err error) {
	c := *act.job
	if act.setup != nil {
		if c, err = act.setup.before(ctx, c); err != nil {
			return "", err
		}
		defer c.marker.Close()
	}
	slots := a.slotsFor(c.job)
	if c.Background && len(slots) == cap(slots) { // waiting would be for ever
		_ = a.log(call, action{what: act.what}, "refused")
		return a.tell(ctx, call.ID, ended("refused",
			fmt.Sprintf("This machine already runs %d background jobs, which is its limit. Stop one of yours, "+
				"or start the server and use it in one command.", cap(slots))))
	}
	select {
	case slots <- struct{}{}:
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if again, err := a.confirm(ctx, call.ID); err != nil || !again.Wanted {
		<-slots
		return machine.NotWanted, err
	}
	e, first, err := a.begin(call, act)
	if first {
		e.keep(a.brief(ctx, call, ""))
		a.launch(e, c)
	} else {
		<-slots
	}
	if err != nil {
		return "", err
	}
	return a.follow(ctx, e, time.After(a.grace))
}

// wait follows a job to its end.
func (a *Agent) wait(ctx context.Context, id string) (string, error) {
	defer heartbeat.Keep(ctx)()
	e := a.journal.find(id)
	if e == nil {
		return a.tell(ctx, id, unknownOutcome)
	}
	// While the server is out of reach, so is Temporal, whose next attempt would be long in coming.
	for failures := 0; ; failures++ {
		summary, err := a.follow(ctx, e, nil)
		if err == nil || failures >= int(machine.WaitHeartbeat/liveEvery) {
			return summary, err
		}
		select {
		case <-time.After(liveEvery):
		case <-ctx.Done():
			return "", err
		case <-activity.GetWorkerStopChannel(ctx):
			return "", err
		}
	}
}

// stop ends a job. If the call has not begun, claiming it here means that it never will.
func (a *Agent) stop(ctx context.Context, id string) (string, error) {
	defer heartbeat.Keep(ctx)()
	e, first, err := a.journal.claim(id)
	if err != nil {
		return "", err
	}
	if first {
		e.finish(ended("stopped", "It never ran."))
	}
	e.interrupt()
	return a.follow(ctx, e, nil)
}
