package endpointagent

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"superagent/endpointagent/internal/worktree"
	"superagent/internal/config"
)

// expose records, before a command runs in the sandbox, that it can make repositories in the task's plain roots.
func (a *Agent) expose(t *task) {
	for _, h := range t.Homes {
		if h.Source.Plain == "" || !h.Ready || h.Exposed {
			continue
		}
		own := func(dir string) bool { return dir != h.Dir && slices.Contains(h.Made, dir) && !a.vouchedFor(dir) }
		h.Exposed, h.Guarded = true, slices.DeleteFunc(a.folders.guarded(h.Dir), own)
	}
}

// seal records what an ended task may have made, so that checkouts which come later are trusted.
func (a *Agent) seal(h *home) {
	for _, dir := range a.folders.projects() {
		if worktree.IsRepo(dir) && h.exposes(dir) && !slices.Contains(h.Made, dir) {
			h.Made = append(h.Made, dir)
		}
	}
	h.Exposed = false
}

func (h *home) exposes(dir string) bool {
	return h.Exposed && within(h.Dir, dir) && !slices.ContainsFunc(h.Guarded, func(guarded string) bool {
		return within(guarded, dir)
	})
}

func (a *Agent) vouchedFor(dir string) bool {
	return slices.ContainsFunc(a.options.Policy.Repos, func(r config.Repo) bool {
		return filepath.IsAbs(r.Name) && realPath(r.Name) == dir
	})
}

// doubt refuses a repository that a task may have made. Its settings could
// name any program, which the machine's git would run outside the sandbox.
func (a *Agent) doubt(dir string) error {
	if !worktree.IsRepo(dir) || a.vouchedFor(dir) {
		return nil
	}
	files, err := os.ReadDir(a.tasksDir())
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".json" {
			continue
		}
		var t task
		saved, err := os.ReadFile(filepath.Join(a.tasksDir(), file.Name()))
		if err == nil {
			err = json.Unmarshal(saved, &t)
		}
		if err != nil {
			return fmt.Errorf("reading %s: %w", filepath.Join(a.tasksDir(), file.Name()), err)
		}
		if slices.ContainsFunc(t.Homes, func(h *home) bool { return h.exposes(dir) || slices.Contains(h.Made, dir) }) {
			return fmt.Errorf(
				"the repository %s appeared while a task could write there, so the machine's git keeps out of it; "+
					"its owner can look over its .git folder, and then name its path under repos", dir)
		}
	}
	return err
}
