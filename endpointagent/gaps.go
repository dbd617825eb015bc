package endpointagent

import (
	"context"
	"slices"

	"superagent/endpointagent/internal/worktree"
)

// trackedAt returns what git knows of the worktree that holds a path, with the gaps in and around that path.
func (t *task) trackedAt(ctx context.Context, path string) (worktree.Tracked, error) {
	h := t.homeOf(path)
	if h == nil || h.Tree == nil {
		return worktree.Tracked{}, nil
	}
	tracked, err := h.Tree.Tracked(ctx)
	tracked.Gaps = slices.DeleteFunc(tracked.Gaps, func(g worktree.Gap) bool {
		return !within(path, g.Path) && !within(g.Path, path)
	})
	return tracked, err
}

// gapsIfAbsent explains a path that the repository may have, though the worktree does not.
func (t *task) gapsIfAbsent(ctx context.Context, path string) string {
	if exists(path) {
		return ""
	}
	tracked, _ := t.trackedAt(ctx, path) // a broken index must not keep a task from mending things
	return describeGaps(tracked.Gaps)
}

// describeGaps returns lines to put after a result.
func describeGaps(gaps []worktree.Gap) (notes string) {
	var submodules, sparse []string
	for _, g := range gaps {
		switch {
		case g.Owners != "":
			submodules = append(submodules, g.Name+" (read the owner's copy, in "+g.Owners+")")
		case g.Submodule:
			submodules = append(submodules, g.Name)
		default:
			sparse = append(sparse, g.Name)
		}
	}
	if len(submodules) > 0 {
		notes += "\n[submodules whose files are not in this worktree: " + someOf(submodules) + "]"
	}
	if len(sparse) > 0 {
		notes += "\n[left out of this worktree by a sparse checkout, though git show HEAD:NAME has them: " +
			someOf(sparse) + "]"
	}
	return notes
}

// filters are those of all the task's worktrees.
func (t *task) filters() (filters []worktree.Filter) {
	for _, h := range slices.Backward(t.Homes) { // of two with one name, the later counts
		if h.Tree != nil {
			filters = append(filters, h.Tree.Filters...)
		}
	}
	return filters
}
