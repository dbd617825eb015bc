package endpointagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"superagent/endpointagent/internal/worktree"
	"superagent/internal/machine"
)

// delivery is what has become of the work in one of a task's folders.
type delivery struct {
	// Onto is the owner's branch that it began from.
	Onto   string `json:"onto,omitempty"`
	Merged merged `json:"merged,omitzero"`
	// Copied is the commit whose changes were last made to the owner's files.
	Copied string `json:"copied,omitempty"`
	// Left is the commit that the worktree was on when the task ended. Parted is the same work as it was put
	// on the branch, on top of PartedFrom: without any uncommitted changes of the owner's.
	Left       string `json:"left,omitempty"`
	Parted     string `json:"parted,omitempty"`
	PartedFrom string `json:"parted_from,omitempty"`
	// Written are the files that the task's file tools wrote.
	Written []string `json:"written,omitempty"`
}

// merged is the last time that a task's work, from Base to Head, went onto one of the owner's branches.
type merged struct {
	Branch string `json:"branch"`
	Base   string `json:"base"`
	Head   string `json:"head"`
}

// work returns a task's commits, whether or not it still has its worktree.
func (h *home) work(ctx context.Context) (w worktree.Work, err error) {
	if h.Tree == nil {
		return w, errNoWorktree
	}
	w = worktree.Work{Repo: h.Tree.Repo, Base: h.Tree.Base}
	if h.stands() {
		w.Head, _, err = h.Tree.Status(ctx)
		return w, err
	}
	tip, err := w.Repo.Tip(ctx, h.Tree.Branch)
	w.Head = tip
	switch {
	case err != nil:
	case (tip == "" || tip == h.Parted) && h.Left != "" && w.Repo.Has(ctx, h.Left):
		w.Head = h.Left
	case tip == "":
		err = errors.New("nothing is left of the task's work on this machine")
	case h.Tree.Detached: // its branch never had the owner's uncommitted changes
		w.Base = h.PartedFrom
	}
	return w, err
}

// latestWork is work or, if a follow-up has added nothing to what was merged, that.
func (h *home) latestWork(ctx context.Context) (worktree.Work, error) {
	w, err := h.work(ctx)
	if err == nil && w.Head == w.Base && h.Merged.Head != "" && w.Repo.Has(ctx, h.Merged.Head) {
		w.Base, w.Head = h.Merged.Base, h.Merged.Head
	}
	return w, err
}

// planMerge asks the owner in every mode, since it changes what is theirs.
func (a *Agent) planMerge(
	ctx context.Context, call machine.Call, t *task, args machine.MergeAndPushArgs,
) (act action, err error) {
	h := t.home()
	w, err := h.latestWork(ctx)
	switch {
	case err != nil:
	case w.Repo.Checkout == "":
		err = errors.New("the owner has no checkout of this repository on this machine; push instead")
	case args.AsEdits && (args.Into != "" || args.Push):
		err = errors.New("as_edits moves no branch, so leave into and push out")
	case w.Head == w.Base:
		err = errors.New("there are no new commits; commit the changes first")
	case args.AsEdits:
		act, err = a.planEdits(ctx, call, h, w)
	default:
		var m worktree.Merge
		if m, err = readMerge(ctx, h, w, args.Into); err == nil {
			act, err = a.planMergeInto(ctx, call, h, w, m)
		}
		if err == nil && args.Push {
			act, err = a.thenPush(ctx, t, m, act)
		}
	}
	if err != nil {
		return act, fmt.Errorf("nothing was changed: %w", err)
	}
	if act.question != nil && t.holdsStrangers() {
		act.question.Reason = "This task is on a stranger's pull request. " + act.question.Reason
	}
	return act, nil
}

func (a *Agent) planMergeInto(
	ctx context.Context, call machine.Call, h *home, w worktree.Work, m worktree.Merge,
) (action, error) {
	commits, err := w.Repo.Describe(ctx, m.Commit, m.Tip)
	if err != nil {
		return action{}, err
	}
	// The action leaves out where the branch is: the owner may commit to it before they answer.
	act := action{what: fmt.Sprintf("in %s\nmerge into %s\n%s", w.Repo.Checkout, m.Branch, commits)}
	said := fmt.Sprintf("The branch %s in %s already has all of the task's commits.", m.Branch, w.Repo.Checkout)
	if m.Result != m.Tip {
		act.question = &machine.Question{
			Reason: fmt.Sprintf("May these commits go onto your branch %s?", m.Branch), Action: act.what,
		}
		said = fmt.Sprintf("Merged into %s in %s, which is now at %.12s.\n%s",
			m.Branch, w.Repo.Checkout, m.Result, commits)
	}
	act.do = a.handOver(call, h.Dir, func(ctx context.Context, h *home) (string, error) {
		if m.Result != m.Tip {
			if err := m.Do(ctx); err != nil {
				return "", fmt.Errorf("%s was not moved: %w", m.Branch, err)
			}
		}
		h.Merged = merged{m.Branch, w.Base, w.Head}
		return said, nil
	})
	return act, nil
}

// readMerge works out what a merge would do, or says what can be done about its failing.
func readMerge(ctx context.Context, h *home, w worktree.Work, into string) (m worktree.Merge, err error) {
	current, err := w.Repo.Branch(ctx)
	if err != nil {
		return m, err
	}
	into = cmp.Or(into, h.Merged.Branch, h.Onto, current)
	if into == "" || strings.HasPrefix(into, machine.BranchPrefix) {
		return m, errors.New("name one of the owner's own branches, such as main, to merge into")
	}
	tip, err := w.Repo.Tip(ctx, into)
	if err != nil || tip == "" {
		return m, cmp.Or(err,
			fmt.Errorf("the owner has no local branch named %q; their checkout is on %q", into, current))
	}
	const asEdits = "Or as_edits (--as-edits) makes the changes in their files, and commits nothing"
	own, err := w.Own(ctx)
	if errors.Is(err, worktree.ErrEntangled) {
		return m, fmt.Errorf("%w. The owner can commit theirs, and this be tried again. %s", err, asEdits)
	}
	remedy := "git merge " + into
	if err == nil && (!h.Source.Fetch || into != h.Onto) { // what was fetched of that very branch may come along
		if own, err = own.Beside(ctx, tip); err != nil {
			remedy = fmt.Sprintf("git rebase --onto %s %.12s", into, w.Base)
		}
	}
	if err == nil {
		m, err = w.Repo.PlanMerge(ctx, into, tip, own.Head,
			fmt.Sprintf("Merge branch '%s' into %s", h.Tree.Branch, into))
	}
	if _, conflicts := errors.AsType[worktree.Conflict](err); conflicts {
		return m, fmt.Errorf("%s has other commits, and %w. On the task's side, run `%s`, resolve them, "+
			"test and commit; then merge again",
			into, err, remedy)
	}
	if _, blocked := errors.AsType[worktree.InTheWay](err); blocked {
		return m, fmt.Errorf("%w. They can commit or stash that, and this be tried again. %s", err, asEdits)
	}
	return m, err
}

func (a *Agent) planEdits(ctx context.Context, call machine.Call, h *home, w worktree.Work) (action, error) {
	edits, err := w.PlanEdits(ctx, h.Copied)
	if err != nil {
		return action{}, err
	}
	commits, err := w.Repo.Describe(ctx, w.Head, w.Base)
	if err != nil {
		return action{}, err
	}
	act := action{
		what: fmt.Sprintf("in %s\nedit files, and commit nothing, to make the changes of\n%s",
			w.Repo.Checkout, commits),
	}
	if !edits.Made() {
		act.question = &machine.Question{
			Reason: "May these changes be made to the files in your checkout?", Action: act.what,
		}
	}
	act.do = a.handOver(call, h.Dir, func(ctx context.Context, h *home) (string, error) {
		if err := edits.Do(ctx); err != nil {
			return "", err
		}
		h.Copied = w.Head
		return fmt.Sprintf("The files in %s now have the task's changes, uncommitted.", w.Repo.Checkout), nil
	})
	return act, nil
}

// handOver changes the owner's repository from one of a task's folders, and says what stays behind in that.
func (a *Agent) handOver(
	call machine.Call, dir string, change func(context.Context, *home) (string, error),
) func(context.Context) machine.Update {
	return func(ctx context.Context) machine.Update {
		var said string
		err := a.withTask(ctx, call.Task, func(t *task) error {
			h := t.homeAt(dir)
			err := a.locks.with(ctx, h.Tree.Repo.GitDir, func() (err error) {
				said, err = change(ctx, h)
				return err
			})
			switch {
			case err != nil:
			case call.Ended:
				kept, err := a.clearIfOver(ctx, t, call.ID, false)
				if err != nil {
					kept = []string{"Its folder was not cleared away: " + err.Error()}
				}
				said = strings.Join(append([]string{said}, kept...), "\n")
			default:
				said += h.staysBehind(ctx)
			}
			return err
		})
		return resultOf(said, err)
	}
}

func (h *home) staysBehind(ctx context.Context) string {
	names, _ := h.Tree.Uncommitted(ctx, h.Written...)
	if len(names) == 0 {
		return "\nThe task's folder is cleared away by itself when the task ends."
	}
	return "\nThese are uncommitted in the task's folder, so they stayed behind: " + worktree.Names(names) +
		". The folder is kept for as long as they are there, so delete any that are only leftovers."
}
