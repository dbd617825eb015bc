package endpointagent

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"superagent/endpointagent/internal/sandbox"
	"superagent/endpointagent/internal/worktree"
)

func (a *Agent) quarantineDir(t *task) string {
	return filepath.Join(a.options.DataDir, "quarantine", t.ID)
}

// quarantines returns one for each repository in which a task has worktrees.
func (a *Agent) quarantines(t *task) (list []worktree.Quarantine) {
	for _, h := range t.Homes {
		if h.Tree == nil || !h.Ready {
			continue
		}
		tree := *h.Tree
		if h.Left != "" { // the owner may have taken it up
			tree.Branch = ""
		}
		dir := filepath.Join(a.quarantineDir(t), nameFor(tree.Repo.GitDir))
		i := slices.IndexFunc(list, func(q worktree.Quarantine) bool { return q.Dir == dir })
		if i < 0 {
			i, list = len(list), append(list, worktree.Quarantine{Repo: tree.Repo, Dir: dir})
		}
		list[i].Trees = append(list[i].Trees, tree)
	}
	return list
}

// shareGit adds to a sandbox what it takes to commit in some worktrees, and no more of their repositories.
func (a *Agent) shareGit(ctx context.Context, quarantines []worktree.Quarantine, s *sandbox.Spec) (err error) {
	for _, q := range quarantines {
		for _, tree := range q.Trees {
			err = errors.Join(err, tree.Share(s))
		}
		lock, share := q.Dir, q.Share
		if runtime.GOOS == "darwin" {
			lock, share = q.Repo.GitDir, q.ShareInPlace
		}
		err = errors.Join(err, a.locks.with(ctx, lock, func() error { return share(ctx, s) }))
	}
	return err
}

// syncTime keeps a flood of objects from holding a job's result back for long.
const syncTime = 5 * time.Minute

func (a *Agent) syncGit(ctx context.Context, quarantines []worktree.Quarantine) (dropped []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, syncTime)
	defer cancel()
	for _, q := range quarantines {
		err = errors.Join(err, a.locks.with(ctx, q.Dir, func() error {
			more, err := q.Sync(ctx)
			dropped = append(dropped, more...)
			return err
		}))
	}
	return dropped, err
}

// followGit carries a running job's commits over as it makes them, since the owner's git reads a worktree's
// HEAD and index, and fails on objects that it lacks. finish carries the last, and says what did not get there.
func (a *Agent) followGit(j job) (finish func() string) {
	var notes []string
	carry := func() error {
		dropped, err := a.syncGit(context.Background(), j.Git)
		notes = append(notes, dropped...)
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	var following sync.WaitGroup
	following.Go(func() {
		for tick, synced := time.Tick(pollEvery), int64(0); ; {
			select {
			case <-tick:
				if now := lastChange(j.Git); now != synced && carry() == nil {
					synced = now
				}
			case <-ctx.Done():
				return
			}
		}
	})
	return func() string {
		stop()
		following.Wait()
		if err := carry(); err != nil {
			notes = append(notes, "Its commits have not reached the repository yet: "+err.Error())
		}
		return strings.Join(notes, " ")
	}
}

func lastChange(quarantines []worktree.Quarantine) (sum int64) {
	for _, q := range quarantines {
		for _, tree := range q.Trees {
			sum += tree.Changed()
		}
	}
	return sum
}
