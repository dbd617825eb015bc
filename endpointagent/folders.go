package endpointagent

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"superagent/internal/config"
)

// folders is where a machine works. Every path in it is free of symbolic links.
type folders struct {
	workspace     string
	roots, hidden []string
}

func newFolders(policy config.Machine, hidden []string) (f folders, err error) {
	if err := os.MkdirAll(policy.Workspace, 0o700); err != nil {
		return f, fmt.Errorf("workspace: %w", err)
	}
	f.workspace = realPath(policy.Workspace)
	for _, path := range hidden {
		f.hidden = append(f.hidden, realPath(path))
	}
	for _, root := range policy.Roots {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			return f, fmt.Errorf("roots: %s is not a folder", root)
		}
		f.roots = append(f.roots, realPath(root))
	}
	for _, dir := range append([]string{f.workspace}, f.roots...) {
		if f.hides(dir) {
			return f, fmt.Errorf("%s is inside the data folder, which tasks may not see", dir)
		}
	}
	return f, nil
}

// place is a path under a folder that the policy allows.
type place struct{ root, name string }

func (p place) path() string { return filepath.Join(p.root, p.name) }

// in runs fn on the root, which no link can lead out of, even one made since locate.
func (p place) in(fn func(*os.Root) (string, error)) (string, error) {
	root, err := os.OpenRoot(p.root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	return fn(root)
}

// locate finds a path for a task whose folder is home, and which has had others.
func (f folders) locate(home, path string, others ...string) (place, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(home, path)
	}
	resolved := realPath(path)
	for part := resolved; part != filepath.Dir(part); part = filepath.Dir(part) {
		if _, err := os.Readlink(part); err == nil {
			return place{}, fmt.Errorf("%s is a link to something that does not exist", part)
		}
	}
	allowed := slices.Concat([]string{home}, others, f.roots)
	if i := slices.IndexFunc(allowed, func(root string) bool { return within(root, resolved) }); i >= 0 && !f.hides(resolved) {
		name, err := filepath.Rel(allowed[i], resolved)
		return place{allowed[i], name}, err
	}
	return place{}, fmt.Errorf("%s is outside what this machine lets tasks use: %s", path, strings.Join(slices.Compact(allowed), ", "))
}

func (f folders) hides(path string) bool {
	// Case is ignored, as macOS ignores it.
	return slices.ContainsFunc(f.hidden, func(hidden string) bool { return within(strings.ToLower(hidden), strings.ToLower(path)) })
}

// withholds says whether a file in the owner's checkout must stay out of worktrees.
func (f folders) withholds(path string) bool {
	inRoot := func(root string) bool { return within(f.workspace, root) && within(root, path) }
	return f.hides(path) || within(f.workspace, path) && !slices.ContainsFunc(f.roots, inRoot)
}

// inGitDir says whether a path is, or is under, a .git entry.
func inGitDir(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(part string) bool { return strings.EqualFold(part, ".git") })
}

func within(dir, path string) bool {
	name, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(name)
}

// realPath follows the links in as much of a path as exists.
func realPath(path string) string {
	path = filepath.Clean(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}
