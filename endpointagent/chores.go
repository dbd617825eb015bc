package endpointagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"superagent/internal/machine"
)

// planChore reads a call that no model made. It takes the task's folder as it is, and never makes one.
func (a *Agent) planChore(ctx context.Context, call machine.Call) (action, error) {
	var t *task
	if err := a.withTask(ctx, call.Task, func(saved *task) error { t = saved; return nil }); err != nil {
		return action{}, err
	}
	switch {
	case call.Tool == machine.CleanTool:
		return withArgs(call, t, func(t *task, args machine.CleanArgs) (action, error) {
			return a.planClean(call, t, args), nil
		})
	case len(t.Homes) == 0:
		return action{}, errors.New("this machine has no record of the task's folder")
	case call.Tool == machine.MergeTool:
		return withArgs(call, t, func(t *task, args machine.MergeAndPushArgs) (action, error) {
			return a.planMerge(ctx, call, t, args)
		})
	case call.Tool != machine.DiffTool:
		return action{}, fmt.Errorf("this machine's worker has no chore named %q; it may need an upgrade", call.Tool)
	case t.home().stands():
		return planDiff(t.home())
	}
	return planDiffOfCommits(ctx, t.home())
}

// planDiffOfCommits shows the work of a task whose worktree has gone.
func planDiffOfCommits(ctx context.Context, h *home) (action, error) {
	w, err := h.latestWork(ctx)
	return action{do: func(ctx context.Context) machine.Update {
		diff, err := w.Diff(ctx)
		return resultOf(fmt.Sprintf("Branch %s, since %.12s:\n%s", h.Tree.Branch, w.Base, cmp.Or(diff, "No changes.")),
			err)
	}}, err
}
