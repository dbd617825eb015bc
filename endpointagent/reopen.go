package endpointagent

import (
	"context"
	"fmt"
)

// regain gives a reopened task, whose worktree was kept, a branch again.
func (h *home) regain(ctx context.Context) error {
	if !h.Tree.Detached && !h.Tree.Rebasing() {
		if err := h.reattach(ctx); err != nil {
			return err
		}
	}
	h.Left, h.Told = "", nil
	return nil
}

func (h *home) reattach(ctx context.Context) error {
	w, err := h.work(ctx)
	if err != nil {
		return err
	}
	if err := h.Tree.Detach(ctx, w.Head); err != nil { // the owner may have switched branches in there
		return err
	}
	tip, err := w.Repo.Tip(ctx, h.Tree.Branch)
	if err != nil {
		return err
	}
	user, err := w.Repo.CheckedOut(ctx, h.Tree.Branch)
	if err != nil {
		return err
	}
	if tip != "" && (tip != w.Head || user != "") {
		h.yieldBranch(ctx)
	}
	return h.Tree.Attach(ctx, w.Head)
}

// resumeAt returns where a task whose worktree was cleared away carries on, if that is not where
// a new one would start. was is its home from before a new base was found.
func (h *home) resumeAt(ctx context.Context, was home, start string) (string, error) {
	repo := h.Tree.Repo
	tip, err := repo.Tip(ctx, h.Tree.Branch)
	if err != nil {
		return "", err
	}
	switch {
	case h.Tree.Detached && h.Left != "" && (tip == "" || tip == h.Parted) && repo.Has(ctx, h.Left):
		return h.Left, nil
	case tip != "":
		h.Tree.Base, h.From, h.Private = was.Tree.Base, was.From, was.Private
		if was.Tree.Detached {
			h.Tree.Base, h.Tree.Detached = h.PartedFrom, false
			h.From = "the owner's commit, now without their uncommitted changes"
		}
		user, err := repo.CheckedOut(ctx, h.Tree.Branch)
		if user != "" {
			h.yieldBranch(ctx)
		}
		return tip, err
	case h.Merged.Branch == "" || h.Tree.Detached:
		return start, nil
	}
	if tip, err = repo.Tip(ctx, h.Merged.Branch); err != nil || tip == "" {
		return start, err
	}
	h.Tree.Base, h.From = tip, "the owner's branch "+h.Merged.Branch+", into which your earlier work was merged"
	h.Private, err = repo.Unpublished(ctx, tip)
	return tip, err
}

// yieldBranch leaves the task's branch to the owner, who has taken it up, and names another.
func (h *home) yieldBranch(ctx context.Context) {
	h.From += fmt.Sprintf("; the owner has taken over your earlier branch, %s", h.Tree.Branch)
	h.Tree.Branch = firstFree(h.Tree.Branch, func(name string) bool {
		taken, _ := h.Tree.Repo.HasBranch(ctx, name)
		return taken
	})
}
