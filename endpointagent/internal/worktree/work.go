package worktree

import (
	"context"
	"errors"
	"fmt"
)

// snapshotSubject marks the commit that holds the owner's uncommitted changes. Like a stash, it is on no branch.
const snapshotSubject = "Start from uncommitted changes"

// ErrEntangled means that a task's commits make no sense without the changes that the owner has not committed.
var ErrEntangled = errors.New("the task's commits cannot be parted from the owner's uncommitted changes")

// Work is a task's commits: those that Head has beyond Base.
type Work struct {
	Repo       Repo
	Base, Head string
}

// Carries says whether the work began from uncommitted changes, which the owner has not let out since.
func (w Work) Carries(ctx context.Context) (bool, error) {
	carries, err := w.Repo.holdsSnapshot(ctx, w.Base+"^!")
	if err != nil || !carries {
		return false, err
	}
	return w.Repo.Unpublished(ctx, w.Base)
}

func (r Repo) holdsSnapshot(ctx context.Context, span string) (bool, error) {
	found, err := r.git().run(ctx, "rev-list", "-1", "--author=<superagent@localhost>",
		"--grep=^"+snapshotSubject+"$", span, "--")
	return found != "", err
}

// Own returns the work without the owner's uncommitted changes, or ErrEntangled.
func (w Work) Own(ctx context.Context) (own Work, err error) {
	carries, err := w.Carries(ctx)
	if err != nil {
		return w, err
	}
	own = w
	if carries {
		if own, err = w.withoutSnapshot(ctx); err != nil {
			return w, err
		}
	}
	brought, err := w.Repo.holdsSnapshot(ctx, own.Base+".."+own.Head)
	if brought {
		err = fmt.Errorf("%w: the commit “%s” is among them", ErrEntangled, snapshotSubject)
	}
	return own, err
}

func (w Work) withoutSnapshot(ctx context.Context) (Work, error) {
	r := w.Repo
	parent, err := r.git().commit(ctx, w.Base+"^")
	if err != nil {
		return w, err
	}
	// The owner may have committed their changes since.
	latest, err := r.Head(ctx)
	if err != nil {
		return w, err
	}
	onTop, err := r.Contains(ctx, w.Head, w.Base)
	switch {
	case err != nil:
		return w, err
	case !onTop:
		return Work{r, parent, w.Head}, w.checkRewritten(ctx, parent, latest)
	case w.Head == w.Base:
		return Work{r, parent, parent}, nil
	}
	own, err := w.partedAt(ctx, parent, parent)
	if errors.Is(err, ErrEntangled) && latest != parent {
		return w.partedAt(ctx, parent, latest)
	}
	return own, err
}

// partedAt moves the task's commits from the snapshot, whose parent is given, to another base.
func (w Work) partedAt(ctx context.Context, parent, base string) (own Work, err error) {
	own = Work{Repo: w.Repo, Base: base}
	own.Head, err = w.Repo.replay(ctx, w.Base, w.Head, base)
	if conflict, ok := errors.AsType[Conflict](err); ok {
		return own, fmt.Errorf("%w: both change the same lines of %s", ErrEntangled, Names(conflict))
	}
	if err != nil {
		return own, err
	}
	// A commit that takes back one of the owner's changes would come to nothing.
	undoes, err := w.undoes(ctx, parent, own)
	if undoes {
		err = fmt.Errorf("%w: they take some of those back", ErrEntangled)
	}
	return own, err
}

// undoes says whether something that the task did is missing from own, with the owner's changes put back.
func (w Work) undoes(ctx context.Context, parent string, own Work) (bool, error) {
	whole, err := w.Repo.gives(ctx, parent, w.Base, own.Head, w.Head)
	if err != nil || whole || own.Base == parent {
		return err == nil && !whole, err
	}
	committed, err := w.Repo.gives(ctx, parent, w.Base, own.Base, own.Base)
	return err == nil && !committed, err
}

// checkRewritten looks for the snapshot's changes in commits that no longer follow it, as after an amend or a rebase.
func (w Work) checkRewritten(ctx context.Context, parent, latest string) error {
	absent, err := w.Repo.gives(ctx, w.Base, parent, w.Head, w.Head)
	if err != nil || absent {
		return err
	}
	committed, err := w.Repo.gives(ctx, parent, w.Base, latest, latest)
	if err != nil || committed {
		return err
	}
	return fmt.Errorf("%w: an amend, reset or rebase has mixed those in (their own commit was %.12s)",
		ErrEntangled, w.Base)
}

// Diff shows what the commits change.
func (w Work) Diff(ctx context.Context) (string, error) {
	return w.Repo.git().run(ctx, "diff-tree", "-r", "--find-renames", "--stat", "--patch", w.Base, w.Head, "--")
}
