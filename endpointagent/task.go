package endpointagent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"superagent/endpointagent/internal/worktree"
	"superagent/internal/machine"
)

// task is what a machine remembers of a task. It is kept where tasks cannot change it.
type task struct {
	ID string `json:"id"`
	// LastCall is how the server is asked whether the task is over.
	LastCall string `json:"last_call"`
	// Homes are all the folders that it has had, the present one first.
	Homes []*home `json:"homes"`
	// Admitted are those whom the owner, at the machine, has let direct it.
	Admitted []string `json:"admitted,omitempty"`
	// Branches are those of others to which the owner, at the machine, has let it push.
	Branches []string `json:"branches,omitempty"`
	// Hosts are what the owner has said of hosts for this task.
	Hosts []machine.HostAnswer `json:"hosts,omitempty"`

	// Instructed are digests of the repository instructions that it has had.
	Instructed []string `json:"instructed,omitempty"`
	// Views are what its agents have seen of files, by agent and path.
	Views map[string]*view `json:"views,omitempty"`

	// call is the one in hand, and mode the one in effect for it.
	call machine.Call
	mode string
}

// home is a folder in which a task works.
type home struct {
	Dir    string `json:"dir"`
	Source source `json:"source"`
	// Tree is nil for a plain folder.
	Tree *worktree.Tree `json:"tree,omitempty"`
	// Ready is false while the folder is being made, and once it has been cleared away.
	Ready bool `json:"ready"`
	// Since is when it last became ready.
	Since time.Time `json:"since,omitzero"`
	// From says in words what the worktree began from.
	From string `json:"from,omitempty"`
	// Private is set if it began from work that the owner has not published.
	Private bool `json:"private,omitempty"`
	// Resume is a remote branch to carry on from, if it is there.
	Resume string `json:"resume,omitempty"`
	// Published are commits that the remote is known to have.
	Published []string `json:"published,omitempty"`
	delivery
	// Anonymous is set if git has no identity here.
	Anonymous bool `json:"anonymous,omitempty"`
	// Guarded are the paths in a plain root that a sandbox keeps read-only.
	Guarded []string `json:"guarded,omitempty"`
	// Exposed is set while commands in the sandbox can write in a plain root, and Made
	// lists the repositories that appeared there meanwhile.
	Exposed bool     `json:"exposed,omitempty"`
	Made    []string `json:"made,omitempty"`
	// Unused is set while it has served only for its guide.
	Unused bool `json:"unused,omitempty"`
	// Told lists the folders whose guide the task has had.
	Told []string `json:"told,omitempty"`
}

func (t *task) home() *home { return t.Homes[0] }

// stands says whether the folder is there, and whole.
func (h *home) stands() bool { return h.Ready && exists(h.Dir) }

// enter makes h the present folder.
func (t *task) enter(h *home) {
	t.Homes = append([]*home{h}, slices.DeleteFunc(t.Homes, func(other *home) bool { return other == h })...)
}

// homeOf returns the task's folder that holds path, or nil.
func (t *task) homeOf(path string) *home {
	var nearest *home
	for _, h := range t.Homes {
		if h.Ready && within(h.Dir, path) && (nearest == nil || len(h.Dir) > len(nearest.Dir)) {
			nearest = h
		}
	}
	return nearest
}

// homeAt returns the task's folder dir, whether or not it has been cleared away.
func (t *task) homeAt(dir string) *home {
	return t.Homes[slices.IndexFunc(t.Homes, func(h *home) bool { return h.Dir == dir })]
}

// locate finds a path, which may be in one of the task's earlier folders.
func (a *Agent) locate(t *task, path string) (place, error) {
	earlier := []string{a.folders.tempDir(t)}
	for _, h := range t.Homes[1:] {
		if h.Ready {
			earlier = append(earlier, h.Dir)
		}
	}
	return a.folders.locate(t.home().Dir, path, earlier...)
}

func (a *Agent) tasksDir() string { return filepath.Join(a.options.DataDir, "tasks") }

func (a *Agent) taskFile(id string) string { return filepath.Join(a.tasksDir(), id+".json") }

// withTask gives fn a task to itself, and saves what it changes even if it fails.
func (a *Agent) withTask(ctx context.Context, id string, fn func(*task) error) error {
	if !validID.MatchString(id) {
		return fmt.Errorf("%q is not a task's id", id)
	}
	return a.locks.with(ctx, id, func() error {
		t := &task{ID: id}
		saved, err := os.ReadFile(a.taskFile(id))
		if err == nil {
			err = json.Unmarshal(saved, t)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("reading %s: %w", a.taskFile(id), err)
		}
		return errors.Join(fn(t), a.saveTask(t))
	})
}

// saveTask replaces the task's file in one step, if there is anything new.
func (a *Agent) saveTask(t *task) error {
	path := a.taskFile(t.ID)
	content, err := json.Marshal(t)
	if saved, _ := os.ReadFile(path); err != nil || slices.Equal(saved, content) {
		return err
	}
	if err := errors.Join(os.WriteFile(path+".new", content, 0o600), syncPath(path+".new")); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
