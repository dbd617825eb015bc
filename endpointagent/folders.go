package endpointagent

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"superagent/endpointagent/internal/sandbox"
	"superagent/internal/config"
)

// credentials are hidden even when the owner's home is a root.
var credentials = []string{
	".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker",
	".netrc", ".git-credentials", ".npmrc", ".pypirc", ".pgpass",
	".vault-token", ".password-store", ".terraform.d",
	".superagent", ".claude", ".claude.json", ".codex", ".bash_history", ".zsh_history",
	".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials",
	".m2/settings.xml", ".gradle/gradle.properties",
	".m2/settings-security.xml", ".pip", ".config/pip", "Library/Application Support/pip",
	".config/systemd/user/superagent-machine.service", "Library/LaunchAgents/superagent-machine.plist",
	".config/gh", ".config/gcloud", ".config/op", ".config/temporalio",
	".config/git/credentials", ".config/google-chrome", ".config/chromium", ".mozilla",
	".local/share/keyrings", "Library/Keychains", "Library/Cookies", "Library/Application Support/temporalio",
}

// toolSettings may hold a mirror's credential, so file tools keep out of them. Commands need them unless they do.
var toolSettings = []string{
	".cargo/config", ".cargo/config.toml", ".config/go/env", "Library/Application Support/go/env",
}

// folders is where a machine works. Every path in it is free of symbolic links.
type folders struct {
	// home is the owner's, if they have one.
	workspace, home         string
	roots, readable, hidden []string
	// settings are hidden too, but a sandbox goes by what is in them.
	settings []string
}

func newFolders(policy config.Machine, hidden []string) (f folders, err error) {
	if err := os.MkdirAll(policy.Workspace, 0o700); err != nil {
		return f, fmt.Errorf("workspace: %w", err)
	}
	f.workspace = realPath(policy.Workspace)
	for _, path := range policy.Readable {
		f.readable = append(f.readable, realPath(path), path)
	}
	hidden = slices.Concat(hidden, policy.Hide, []string{"/etc/shadow"})
	for _, s := range policy.Secrets {
		hidden = append(hidden, s.File)
	}
	if home, err := os.UserHomeDir(); err == nil && home != "/" {
		f.home = realPath(home)
		for _, name := range credentials {
			// The workspace is under ~/.superagent, unless it has been moved.
			if path := filepath.Join(f.home, name); !slices.Contains(f.readable, realPath(path)) &&
				!within(realPath(path), f.workspace) {
				hidden = append(hidden, path)
			}
		}
		for _, name := range toolSettings {
			if path := realPath(filepath.Join(f.home, name)); !slices.Contains(f.readable, path) {
				f.settings = append(f.settings, path)
			}
		}
	}
	for _, path := range hidden {
		if path == "" {
			continue
		}
		if path, err = filepath.Abs(path); err != nil {
			return f, err
		}
		f.hidden = append(f.hidden, f.names(path)...)
	}
	for _, root := range policy.Roots {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			return f, fmt.Errorf("roots: %s is not a folder", root)
		}
		f.roots = append(f.roots, realPath(root))
	}
	for _, dir := range append([]string{f.workspace}, f.roots...) {
		if f.hides(dir) {
			return f, fmt.Errorf("%s is inside the data folder, or another that tasks may not see", dir)
		}
	}
	return f, nil
}

// names are those by which a sandbox may show a path: a linked folder in the owner's home has two.
func (f folders) names(path string) []string {
	if within(f.home, path) {
		return []string{realPath(path), path}
	}
	return []string{realPath(path)}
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
	own := append([]string{home}, others...)
	allowed := slices.Concat(own, f.roots)
	if f.keepsFrom(own, resolved) {
		return place{}, fmt.Errorf("%s is hidden from tasks on this machine", path)
	}
	if i := slices.IndexFunc(allowed, func(root string) bool { return within(root, resolved) }); i >= 0 {
		name, err := filepath.Rel(allowed[i], resolved)
		return place{allowed[i], name}, err
	}
	return place{}, fmt.Errorf("%s is outside what this machine lets tasks use: %s",
		path, strings.Join(slices.Compact(allowed), ", "))
}

func (f folders) hides(path string) bool {
	// Case is ignored, as macOS ignores it.
	path = strings.ToLower(filepath.Clean(path))
	holds := func(hidden string) bool { return sandbox.Holds(strings.ToLower(hidden), path) }
	return slices.ContainsFunc(f.hidden, holds) || slices.ContainsFunc(f.settings, holds)
}

// keepsFrom says whether a path is hidden from the task that has some folders, as other tasks' folders are.
func (f folders) keepsFrom(own []string, path string) bool {
	mine := slices.ContainsFunc(own, func(dir string) bool { return within(f.workspace, dir) && within(dir, path) })
	return f.hides(path) || !mine && f.withholds(path)
}

// withholds says whether a file in the owner's checkout must stay out of worktrees.
func (f folders) withholds(path string) bool {
	inRoot := func(root string) bool { return within(f.workspace, root) && within(root, path) }
	return f.hides(path) || within(f.cachesDir(), path) ||
		within(f.workspace, path) && !slices.ContainsFunc(f.roots, inRoot)
}

// inGitDir says whether a path is, or is under, a .git entry.
func inGitDir(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(part string) bool {
		return strings.EqualFold(part, ".git")
	})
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
