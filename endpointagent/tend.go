package endpointagent

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// Tend does the machine's chores until ctx ends. It passes on the owner's answers and changes
// to the profile, and clears away the folders of finished tasks and old journal entries.
func (a *Agent) Tend(ctx context.Context) {
	leave, err := a.desk.Attend()
	if err != nil {
		a.options.Log.Warn("status will not show this worker as running", "error", err)
	}
	defer leave()
	var chores sync.WaitGroup
	every := func(period time.Duration, chore func()) {
		chores.Go(func() {
			for tick := time.Tick(period); ctx.Err() == nil; {
				chore()
				select {
				case <-tick:
				case <-ctx.Done():
				}
			}
		})
	}
	every(time.Second, func() {
		a.sendAnswers(ctx)
		_ = a.announce(ctx, false) // which reports its own failure
	})
	every(time.Minute, func() { a.dropOldQuestions(ctx) })
	every(2*time.Minute, func() { a.survey(ctx, 2*time.Minute) })
	every(10*time.Minute, func() { a.sweep(ctx) })
	chores.Wait()
	for _, s := range a.mcp {
		s.Close()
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
	exposed := slices.ContainsFunc(t.Homes, func(h *home) bool { return h.Exposed })
	if len(left) == 0 && !exposed && !exists(a.folders.tempDir(t)) {
		return nil
	}
	call, err := a.options.Link.Confirm(ctx, t.LastCall)
	if err != nil || !call.Ended {
		return err
	}
	if exposed && len(a.slots)+len(a.servers) == 0 { // or a job of the task's may be running still
		for _, h := range t.Homes {
			a.seal(h)
		}
	}
	err = os.RemoveAll(a.folders.tempDir(t))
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
