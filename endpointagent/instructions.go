package endpointagent

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"superagent/internal/machine"
)

// A task changes nothing in a repository until its model has had the instructions for that place.

func instructions(read func(name string) (string, error), dir string) string {
	return section(read, "Instructions", maxInstructions, path.Join(dir, "AGENTS.md"), path.Join(dir, "CLAUDE.md"))
}

// untoldFolders yields the top of the task's folder, and the folders above a file that it touches,
// unless it has had their guides.
func (t *task) untoldFolders(touched string) iter.Seq2[*home, string] {
	return func(yield func(*home, string) bool) {
		h := t.homeOf(touched)
		if h != t.home() && !slices.Contains(t.home().Told, ".") && !yield(t.home(), ".") || h == nil {
			return
		}
		dirs := []string{"."}
		name, _ := filepath.Rel(h.Dir, touched) // which is inside it
		for part := range strings.SplitSeq(filepath.Dir(name), "/") {
			dirs = append(dirs, path.Join(dirs[len(dirs)-1], part))
		}
		for _, dir := range slices.Compact(dirs) {
			if !slices.Contains(h.Told, dir) && !yield(h, dir) {
				return
			}
		}
	}
}

// unreadInstructions returns digests of the instructions that bear on a call, and that the task has had in no folder.
func (a *Agent) unreadInstructions(t *task, touched string) (digests []string) {
	for h, dir := range t.untoldFolders(touched) {
		text := instructions(a.reader(t, h), dir)
		digest := fmt.Sprintf("%.8x", sha256.Sum256([]byte(text)))
		if text != "" && !slices.Contains(t.Instructed, digest) {
			digests = append(digests, digest)
		}
	}
	return digests
}

// precedesInstructions reports whether a model chose a change before it had the instructions that bear on it.
func (a *Agent) precedesInstructions(ctx context.Context, call machine.Call, touched string) (unread bool) {
	if !machine.NeedsInstructions(call.Tool) {
		return false
	}
	_ = a.withTask(ctx, call.Task, func(t *task) error { // planning has just read the task
		unread = len(t.Homes) > 0 && len(a.unreadInstructions(t, touched)) > 0
		return nil
	})
	return unread
}

// holdBack takes the place of such a call. The guide goes with its result.
func holdBack(context.Context) machine.Update { return ended("not run", machine.UnreadInstructions) }

// dropUnused removes a folder that served only for the guide, so that a checkout gets its name and its branch.
func (a *Agent) dropUnused(ctx context.Context, t *task) error {
	if len(t.Homes) != 1 || !t.home().Unused {
		return nil
	}
	h := t.home()
	if h.Source.Plain == "" {
		if _, err := a.clear(ctx, t, false); err != nil || h.Ready { // a person may have worked there
			return err
		}
	}
	t.Homes = nil
	return nil
}
