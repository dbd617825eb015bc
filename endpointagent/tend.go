package endpointagent

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"
)

const tendEvery = 10 * time.Minute

// Tend clears away the folders of finished tasks and old journal entries,
// at once and then every ten minutes, until ctx ends.
func (a *Agent) Tend(ctx context.Context) {
	for tick := time.Tick(tendEvery); ; {
		a.sweep(ctx)
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

func (a *Agent) sweep(ctx context.Context) {
	a.journal.prune()
	files, _ := os.ReadDir(a.tasksDir())
	for _, file := range files {
		if id, isTask := strings.CutSuffix(file.Name(), ".json"); isTask && ctx.Err() == nil {
			if err := a.withTask(ctx, id, func(t *task) error { return a.clearTask(ctx, t) }); err != nil && ctx.Err() == nil {
				a.options.Log.Warn("could not clear a task's folder away", "task", id, "error", err)
			}
		}
	}
}

// clearTask keeps the task's file, which says where it carries on if it is reopened.
func (a *Agent) clearTask(ctx context.Context, t *task) error {
	left := slices.DeleteFunc(slices.Clone(t.Homes), func(h *home) bool {
		return h.Source.Plain != "" || !h.Ready && !exists(h.Dir)
	})
	if len(left) == 0 {
		return nil
	}
	call, err := a.options.Link.Confirm(ctx, t.LastCall)
	if err != nil || !call.Ended {
		return err
	}
	for _, h := range left {
		err = errors.Join(err, a.clearHome(ctx, t, h))
	}
	return err
}

func (a *Agent) clearHome(ctx context.Context, t *task, h *home) error {
	if h.Tree == nil || !exists(h.Dir) {
		_ = os.Remove(h.Dir) // which only an empty folder allows
		h.Ready = exists(h.Dir)
		return nil
	}
	return a.locks.with(ctx, h.Tree.Repo.GitDir, func() error {
		if !h.Ready { // half made or half removed, and its branch may be all that is left of some work
			return h.Tree.Erase()
		}
		if holds, err := h.Tree.HoldsWork(ctx, h.Published); err != nil || holds {
			return err
		}
		h.Ready = false
		if err := a.saveTask(t); err != nil {
			return err
		}
		return errors.Join(h.Tree.Remove(ctx), os.RemoveAll(a.setupMarker(h)))
	})
}
