package endpointagent

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"

	"superagent/internal/machine"
)

// liveEvery is how often a running job's new output is sent.
const liveEvery = 2 * time.Second

// follow tells the server how a call ended or, when patience runs out, that it is running.
// With no limit to its patience, it sends a job's output as that grows.
func (a *Agent) follow(ctx context.Context, e *entry, patience <-chan time.Time) (string, error) {
	for live, sent := time.Tick(liveEvery), ""; ; {
		select {
		case <-e.done:
			summary, err := a.report(ctx, e, e.result)
			if err == nil {
				a.journal.forget(e)
			}
			return summary, err
		case <-patience:
			patience = nil
			if e.isJob() {
				return a.report(ctx, e, a.progress(e))
			}
		case <-live:
			if u := a.progress(e); patience == nil && u.Output != "" && u.Output != sent {
				if _, err := a.tell(ctx, e.id, u); err == nil {
					sent = u.Output
				}
			}
		case <-ctx.Done():
			return "", ctx.Err()
		case <-activity.GetWorkerStopChannel(ctx):
			return "", errors.New("the machine worker is stopping; the job carries on")
		}
	}
}

// report sends a call's briefing along with the first update that gets through.
func (a *Agent) report(ctx context.Context, e *entry, u machine.Update) (string, error) {
	b := e.briefing()
	u.Guide, u.GuideFor, u.Instructs, u.Folder = b.Guide, b.For, b.Instructs, b.Folder
	summary, err := a.tell(ctx, e.id, u)
	if err == nil {
		e.keep(briefing{})
	}
	return summary, err
}

// tell is the one way by which a call's text leaves the machine.
func (a *Agent) tell(ctx context.Context, id string, u machine.Update) (string, error) {
	u.Output, u.Guide = a.clean(u.Output), a.clean(u.Guide)
	if len(u.Output) > machine.MaxOutput {
		u.Output = clip(u.Output, machine.MaxOutput-100)
	}
	return cmp.Or(u.Outcome, string(u.State)), a.options.Link.Update(ctx, id, u)
}

var unknownOutcome = ended("unknown",
	"The machine went down in the middle of this. It may have taken effect: check before you repeat it.")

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
