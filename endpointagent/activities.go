package endpointagent

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"

	"superagent/internal/heartbeat"
	"superagent/internal/machine"
)

// action is a call that has been read and checked, and not yet begun.
type action struct {
	// question is set if the owner must agree first.
	question *machine.Question
	// Either it is a job, or do carries it out.
	job *command
	do  func(context.Context) machine.Update
	// setup goes before the job.
	setup *setup
	// touches is the file that it reads or changes.
	touches string
}

// start carries a call out, unless an earlier attempt has begun to.
func (a *Agent) start(ctx context.Context, id string) (string, error) {
	defer heartbeat.Keep(ctx)()
	if e := a.journal.find(id); e != nil {
		return a.follow(ctx, e, time.After(machine.Grace))
	}
	call, err := a.options.Link.Confirm(ctx, id)
	if err != nil || !call.Wanted {
		return "not wanted", err
	}
	if question := a.strangers(call); question != nil {
		return a.tell(ctx, id, machine.Update{State: machine.Asking, Question: question})
	}
	act, err := a.plan(ctx, call)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return a.tell(ctx, id, ended("refused", err.Error()))
	case act.question != nil && act.question.Action != call.Approved:
		return a.tell(ctx, id, machine.Update{State: machine.Asking, Question: act.question})
	case act.job != nil:
		return a.startJob(ctx, call, act)
	}
	e, first, err := a.journal.claim(id)
	if err != nil {
		return "", err
	}
	if first {
		result := act.do(context.WithoutCancel(ctx))
		e.keepGuide(a.guide(ctx, call, act.touches))
		e.finish(result)
	}
	return a.follow(ctx, e, nil)
}

// startJob waits for a free slot, and then asks again whether the job is still wanted.
func (a *Agent) startJob(ctx context.Context, call machine.Call, act action) (_ string, err error) {
	c := *act.job
	if act.setup != nil {
		if c, err = act.setup.before(ctx, c); err != nil {
			return "", err
		}
		defer c.marker.Close()
	}
	select {
	case a.slots <- struct{}{}:
	default:
		select {
		case a.slots <- struct{}{}:
		case <-ctx.Done():
			return "", ctx.Err()
		}
		if again, err := a.options.Link.Confirm(ctx, call.ID); err != nil || !again.Wanted {
			<-a.slots
			return "not wanted", err
		}
	}
	e, first, err := a.journal.claim(call.ID)
	if first {
		e.keepGuide(a.guide(ctx, call, ""))
		a.launch(e, c)
	} else {
		<-a.slots
	}
	if err != nil {
		return "", err
	}
	return a.follow(ctx, e, time.After(machine.Grace))
}

// wait follows a job to its end.
func (a *Agent) wait(ctx context.Context, id string) (string, error) {
	defer heartbeat.Keep(ctx)()
	e := a.journal.find(id)
	if e == nil {
		return a.tell(ctx, id, unknownOutcome)
	}
	return a.follow(ctx, e, nil)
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

// follow tells the server how a call ended or, when patience runs out, that it is running.
func (a *Agent) follow(ctx context.Context, e *entry, patience <-chan time.Time) (string, error) {
	for {
		select {
		case <-e.done:
			summary, err := a.report(ctx, e, e.result)
			if err == nil {
				a.journal.forget(e)
			}
			return summary, err
		case <-patience:
			if patience = nil; e.isJob() {
				return a.report(ctx, e, machine.Update{State: machine.Running, Output: e.output()})
			}
		case <-ctx.Done():
			return "", ctx.Err()
		case <-activity.GetWorkerStopChannel(ctx):
			return "", errors.New("the machine worker is stopping; the job carries on")
		}
	}
}

// report sends a call's guide along with the first update that gets through.
func (a *Agent) report(ctx context.Context, e *entry, u machine.Update) (string, error) {
	u.Guide = e.guide()
	summary, err := a.tell(ctx, e.id, u)
	if err == nil {
		e.keepGuide("")
	}
	return summary, err
}

func (a *Agent) tell(ctx context.Context, id string, u machine.Update) (string, error) {
	u.Output, u.Guide = cleanText(u.Output), cleanText(u.Guide)
	summary := u.Outcome
	if summary == "" {
		summary = string(u.State)
	}
	return summary, a.options.Link.Update(ctx, id, u)
}

var unknownOutcome = ended("unknown", "The machine went down in the middle of this. It may have taken effect: check before you repeat it.")

// ended is the word on a call that did not succeed.
func ended(outcome, output string) machine.Update {
	return machine.Update{State: machine.Done, Outcome: outcome, Output: output, Failed: true}
}

func resultOf(output string, err error) machine.Update {
	if err != nil {
		return ended("failed", err.Error())
	}
	return machine.Update{State: machine.Done, Outcome: "ok", Output: output}
}
