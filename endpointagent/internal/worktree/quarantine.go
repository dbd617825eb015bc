package worktree

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"superagent/internal/machine"
)

// taskRefs starts the ref of every task's branch.
const taskRefs = "refs/heads/" + machine.BranchPrefix

var objectName = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// Quarantine is where one task's sandboxed commands write a repository's objects and branches. Git changes
// those by making files in folders that all tasks and the owner share, so the commands get folders of their
// own, and Sync carries over only sound objects and the task's own branches. Callers serialise its use.
type Quarantine struct {
	Repo Repo `json:"repo"`
	// Dir is hidden from every task.
	Dir string `json:"dir"`
	// Trees are the task's worktrees. One with no Branch has let go of it.
	Trees []Tree `json:"trees"`
}

func (q Quarantine) own(name string) string    { return filepath.Join(q.Dir, name) }
func (q Quarantine) common(name string) string { return filepath.Join(q.Repo.GitDir, name) }

// branches are those of Trees, named from taskRefs.
func (q Quarantine) branches() (names []string) {
	for _, t := range q.Trees {
		if name, found := strings.CutPrefix(t.Branch, machine.BranchPrefix); found {
			names = append(names, name)
		}
	}
	return names
}

// Sync brings the task's commits into the repository, and the repository's branches into the quarantine.
// It returns words on each move of the task's that does not stand.
func (q Quarantine) Sync(ctx context.Context) (dropped []string, err error) {
	root, err := os.OpenRoot(q.own("branches"))
	if errors.Is(err, fs.ErrNotExist) { // no command has had it
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer root.Close()
	// Share has made a log for each of the task's branches, including any that is newer than q.
	logs, err := os.OpenRoot(q.own("logs"))
	if err != nil {
		return nil, err
	}
	defer logs.Close()
	own := readRefs(logs)
	// Branches are read first: git writes a commit's objects before it moves one.
	theirs, given := readRefs(root), map[string]string{}
	if err := q.admitObjects(ctx); err != nil {
		return nil, err
	}
	saved, _ := os.ReadFile(q.own("given.json"))
	_ = json.Unmarshal(saved, &given) // without it, only a move that loses nothing stands
	tips, err := q.Repo.taskTips(ctx)
	if err != nil {
		return nil, err
	}
	for name := range own {
		from, to := tips[name], theirs[name]
		if to == from || to == given[name] || !objectName.MatchString(to) {
			continue
		}
		switch err := q.Repo.move(ctx, name, from, to, from != given[name]); {
		case err == nil:
			tips[name] = to
		case errors.Is(err, errUnsound), errors.Is(err, errOvertaken):
			dropped = append(dropped,
				fmt.Sprintf("%s%s was not moved to %.12s: %v.", machine.BranchPrefix, name, to, err))
		default:
			return nil, err
		}
	}
	if err := writeRefs(root, theirs, tips); err != nil || maps.Equal(given, tips) {
		return dropped, err
	}
	saved, _ = json.Marshal(tips)
	return dropped, os.WriteFile(q.own("given.json"), saved, 0o600)
}

// taskTips returns the commits of all tasks' branches.
func (r Repo) taskTips(ctx context.Context) (map[string]string, error) {
	out, err := r.git().run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", taskRefs)
	tips := map[string]string{}
	for line := range strings.Lines(out) {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), " "+taskRefs)
		tips[name] = commit
	}
	return tips, err
}

var (
	errUnsound   = errors.New("it is not a commit with all its history and files")
	errOvertaken = errors.New("the branch has been moved outside the sandbox meanwhile, so merge that commit into it")
)

// move moves a task's branch. One that has also moved in the repository may only go forward.
func (r Repo) move(ctx context.Context, name, from, to string, onlyForward bool) error {
	commit, err := r.git().commit(ctx, to)
	if err == nil && commit == to {
		err = r.git().do(ctx, "rev-list", "--quiet", "--objects", to, "--not", cmp.Or(from, "--branches"), "--")
	}
	// A git that could not start, or was killed, has said nothing of the commit.
	if exit, _ := errors.AsType[*exec.ExitError](err); err != nil && (exit == nil || !exit.Exited()) {
		return err
	} else if err != nil || commit != to {
		return errUnsound
	}
	if onlyForward && from != "" {
		if forward, err := r.Contains(ctx, to, from); !forward {
			return cmp.Or(err, errOvertaken)
		}
	}
	return r.git().withEnv(Identity...).
		do(ctx, "update-ref", "--no-deref", "-m", "superagent: moved by its task", taskRefs+name, to, from)
}

// readRefs returns what each file holds, which need not be a commit's name.
func readRefs(root *os.Root) map[string]string {
	refs := map[string]string{}
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.IsDir() || strings.HasSuffix(name, ".lock") {
			return nil
		}
		refs[name] = ""
		if f, err := openPlain(root, name); err == nil {
			text, _ := io.ReadAll(io.LimitReader(f, 100))
			refs[name] = strings.TrimSpace(string(text))
			_ = f.Close()
		}
		return nil
	})
	return refs
}

// writeRefs changes only the files that differ, so a command can commit meanwhile.
func writeRefs(root *os.Root, have, want map[string]string) (err error) {
	for name := range have {
		if want[name] == "" {
			err = errors.Join(err, root.RemoveAll(name))
		}
	}
	const draft = ".new" // which git passes over
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if have[name] == want[name] {
			continue
		}
		if _, isFile := have[name]; !isFile {
			err = errors.Join(err, root.RemoveAll(name), root.MkdirAll(path.Dir(name), 0o700))
		}
		f, made := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if made != nil {
			return errors.Join(err, made)
		}
		_, written := f.WriteString(want[name] + "\n")
		err = errors.Join(err, written, f.Close(), root.Rename(draft, name))
	}
	return err
}

// openPlain opens a file that a command made, and waits for no pipe.
func openPlain(root *os.Root, name string) (*os.File, error) {
	f, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(errors.New("it is not a plain file"), f.Close())
	}
	return f, nil
}
