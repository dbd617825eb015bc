package endpointagent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"superagent/endpointagent/internal/worktree"
	"superagent/internal/machine"
)

const (
	// stopPatience is how long the jobs of a task that has ended get to stop, before its folders are left for later.
	stopPatience = 30 * time.Second
	// maxWritten is how many of the files that a task wrote are remembered.
	maxWritten = 1000
)

var errAtWork = errors.New("the task or one of its commands is still at work, so its folder stays")

func (a *Agent) planClean(call machine.Call, t *task, args machine.CleanArgs) action {
	act := action{what: "clear away what the task no longer needs"}
	if args.Force {
		act.what = "delete, with all that they hold:"
		for _, h := range t.Homes {
			if h.Tree != nil {
				act.what += fmt.Sprintf("\n%s and the branch %s", h.Dir, h.Tree.Branch)
			} else if h.Source.Plain == "" {
				act.what += "\n" + h.Dir
			}
		}
		act.question = &machine.Question{
			Reason: "May what this task left behind be deleted?", Action: act.what, Contained: true,
		}
	}
	act.do = func(ctx context.Context) machine.Update {
		a.awaitJobs(call.Task, stopPatience)
		var kept []string
		err := a.withTask(ctx, call.Task, func(t *task) (err error) {
			kept, err = a.clearIfOver(ctx, t, call.ID, args.Force)
			return err
		})
		switch {
		case err != nil:
			return resultOf("", err)
		case len(kept) > 0:
			return machine.Update{State: machine.Done, Outcome: machine.Kept, Output: strings.Join(kept, "\n")}
		}
		return machine.Update{State: machine.Done, Outcome: machine.Cleared, Output: "Nothing is left behind."}
	}
	return act
}

// awaitJobs says whether all of a task's jobs, its subagents' included, ended in time.
func (a *Agent) awaitJobs(task string, patience time.Duration) bool {
	timeUp := time.After(patience)
	for _, e := range a.jobsOf(task) {
		select {
		case <-e.done:
		case <-timeUp:
			return false
		}
	}
	return true
}

// clearIfOver asks the server about one of a task's calls while the caller holds the task,
// so that no call of a follow-up can have been planned in the folder.
func (a *Agent) clearIfOver(ctx context.Context, t *task, call string, force bool) (kept []string, err error) {
	latest, err := a.options.Link.Confirm(ctx, call)
	if err != nil || !latest.Ended || !a.awaitJobs(t.ID, 0) {
		return nil, cmp.Or(err, errAtWork)
	}
	t.Admitted, t.Branches, t.Hosts = nil, nil, nil // if it is reopened, it asks again
	for _, h := range t.Homes {
		if h.Exposed && len(a.slots)+len(a.servers) == 0 { // or a job of the task's may be starting still
			a.seal(h)
		}
	}
	if _, err := a.syncGit(ctx, a.quarantines(t)); err != nil && !force { // which failed at a job's end too
		return nil, err
	}
	err = removeAll(a.quarantineDir(t))
	kept, cleared := a.clear(ctx, t, force)
	return kept, errors.Join(err, cleared, removeAll(a.folders.tempDir(t)), removeAll(a.folders.ownCacheDir(t)))
}

// clear removes what an ended task has no more use for, and says what it kept.
// The task's file stays, to say where it carries on if it is reopened.
func (a *Agent) clear(ctx context.Context, t *task, force bool) (kept []string, err error) {
	for _, h := range t.Homes {
		switch {
		case h.Source.Plain != "":
		case h.Tree == nil:
			if force {
				err = errors.Join(err, os.RemoveAll(h.Dir))
			}
			_ = os.Remove(h.Dir) // which only an empty folder allows
			h.Ready = exists(h.Dir)
			if h.Ready {
				kept = append(kept, "The folder "+h.Dir+" has the task's files.")
			}
		default:
			err = errors.Join(err, a.locks.with(ctx, h.Tree.Repo.GitDir, func() error {
				left, err := a.clearTree(ctx, t, h, force)
				kept = append(kept, left...)
				return err
			}))
		}
	}
	return kept, err
}

func (a *Agent) clearTree(ctx context.Context, t *task, h *home, force bool) (kept []string, err error) {
	if h.stands() && !force {
		why, err := h.letGo(ctx)
		if err != nil {
			return nil, err
		}
		if why != "" {
			kept = append(kept, fmt.Sprintf("The folder %s is kept: %s.", h.Dir, why))
		}
	}
	if len(kept) == 0 {
		h.Ready = false
		if err := a.saveTask(t); err != nil { // so that a half-removed folder is never taken for whole
			return nil, err
		}
		if err := errors.Join(h.Tree.Erase(), os.RemoveAll(a.setupMarker(h))); err != nil {
			return nil, err
		}
	}
	if force {
		h.Left, h.Parted = "", ""
		return nil, h.Tree.Remove(ctx)
	}
	tip, n, err := h.undelivered(ctx)
	if err != nil {
		return kept, err
	}
	if n > 0 {
		return append(kept, fmt.Sprintf("The branch %s in %s has %s, neither merged nor pushed.",
			h.Tree.Branch, h.repoDir(), counted(n, "commit"))), nil
	}
	user, err := h.Tree.Repo.CheckedOut(ctx, h.Tree.Branch)
	if err != nil || h.Ready || tip != "" && user != "" {
		return kept, err
	}
	return nil, h.Tree.Remove(ctx)
}

// undelivered returns the tip of the task's branch, and how many commits would be lost with it.
func (h *home) undelivered(ctx context.Context) (tip string, n int, err error) {
	tip, err = h.Tree.Repo.Tip(ctx, h.Tree.Branch)
	if err != nil || tip == "" || tip == h.Parted && h.Left != "" && h.Left == h.Merged.Head {
		return tip, 0, err
	}
	n, err = h.Tree.Undelivered(ctx, tip, h.Published)
	return tip, n, err
}

// letGo leaves a task's commits on its branch, and the branch free. It says why the worktree must stay, if it must.
func (h *home) letGo(ctx context.Context) (why string, err error) {
	if h.Tree.Rebasing() {
		return "a rebase has stopped midway there", nil
	}
	w, err := h.work(ctx)
	if err != nil {
		return "", err
	}
	taken, err := h.Tree.Attached(ctx)
	if err != nil {
		return "", err
	}
	// Once the task has let go, whoever puts the worktree on a branch is a person at work there.
	taken = taken && h.Left != ""
	if !taken && h.Left != w.Head {
		if err := h.part(ctx, w); err != nil {
			return "", err
		}
	}
	names, err := h.Tree.Uncommitted(ctx, h.Written...)
	if err != nil || len(names) > 0 {
		return "it has uncommitted changes, in " + worktree.Names(names), err
	}
	tip, err := w.Repo.Tip(ctx, h.Tree.Branch)
	if err != nil {
		return "", err
	}
	safe := append([]string{tip, h.Merged.Head, h.Copied}, h.Published...)
	if taken {
		safe = append(safe, w.Head)
	} else if h.Parted != "" && tip != "" {
		onBranch, err := w.Repo.Contains(ctx, tip, h.Parted)
		if err != nil {
			return "", err
		}
		if onBranch {
			safe = append(safe, w.Head)
		}
	}
	holds, err := h.Tree.HoldsWork(ctx, slices.DeleteFunc(safe, func(commit string) bool { return commit == "" }))
	switch {
	case err != nil || !holds:
		return "", err
	case h.Tree.Detached && h.Parted == "":
		return "its commits build on changes that the owner has not committed, so they are on no branch", nil
	}
	return "it has commits that are on no branch, or a submodule that may hold work", nil
}

// part detaches the worktree, and puts the task's own commits on its branch unless that has others.
func (h *home) part(ctx context.Context, w worktree.Work) (err error) {
	if err := h.Tree.Detach(ctx, w.Head); err != nil {
		return err
	}
	own := w
	if h.Tree.Detached {
		own, err = w.Own(ctx)
	}
	if errors.Is(err, worktree.ErrEntangled) {
		h.Left, h.Parted = w.Head, ""
		return nil
	}
	if err != nil {
		return err
	}
	tip, err := w.Repo.Tip(ctx, h.Tree.Branch)
	if err != nil {
		return err
	}
	ours := tip == "" || tip == h.Parted
	if !ours {
		if ours, err = w.Repo.Contains(ctx, w.Head, tip); err != nil {
			return err
		}
	}
	h.Left, h.Parted, h.PartedFrom = w.Head, "", own.Base
	if tip == own.Head || ours && h.Tree.SetBranch(ctx, own.Head) == nil { // if the owner has it, the worktree stays
		h.Parted = own.Head
	}
	return nil
}

// noteWritten remembers a file that a call is to write.
// Unlike a dependency or a build, it is work even if git ignores it.
func (t *task) noteWritten(call machine.Call) {
	var args struct{ Path string }
	writes := call.Tool == machine.WriteFileTool || call.Tool == machine.EditFileTool
	if !writes || json.Unmarshal(call.Args, &args) != nil {
		return
	}
	if !filepath.IsAbs(args.Path) {
		args.Path = filepath.Join(t.home().Dir, args.Path)
	}
	path := realPath(args.Path)
	h := t.homeOf(path)
	if h == nil || h.Tree == nil || len(h.Written) >= maxWritten {
		return
	}
	if name, found := strings.CutPrefix(path, h.Dir+"/"); found && !slices.Contains(h.Written, name) {
		h.Written = append(h.Written, name)
	}
}

func (h *home) repoDir() string {
	if h.Tree.Repo.Checkout == "" {
		return h.Tree.Repo.GitDir
	}
	return h.Tree.Repo.Checkout
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
