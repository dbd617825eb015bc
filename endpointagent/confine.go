package endpointagent

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"superagent/endpointagent/internal/sandbox"
	"superagent/endpointagent/internal/worktree"
	"superagent/internal/config"
	"superagent/internal/machine"
)

// toolchains are the parts of the owner's home that a sandbox shows, besides what is on their PATH.
var toolchains = []string{
	".gitconfig*", ".gitignore*", ".config/git", ".config/go",
	".config/mise", ".tool-versions", "Library/Application Support/go",
	"go/pkg/mod", "sdk", ".cargo", ".rustup", ".nvm", ".volta", ".bun", ".deno", ".pyenv", ".rbenv", ".asdf", ".sdkman",
	".local/lib", ".local/share/mise", ".local/share/uv", ".local/share/pipx", ".local/share/fnm", ".local/share/pnpm",
}

// maxSurvey is how many folders of a plain root are searched for checkouts.
const maxSurvey = 20_000

// mode is the one in effect for a call. A confined call gets the sandbox even on an open machine.
func (a *Agent) mode(confined bool) string {
	switch mode := a.options.Policy.Mode; {
	case mode == config.Sandbox && a.noSandbox() != nil:
		return config.Ask
	case mode == config.Open && confined && a.noSandbox() == nil:
		return config.Sandbox
	default:
		return mode
	}
}

// modeOf confines a task that holds a stranger's files, too.
func (a *Agent) modeOf(call machine.Call, t *task) string {
	return a.mode(call.Confined || t.holdsStrangers())
}

func (t *task) holdsStrangers() bool {
	return slices.ContainsFunc(t.Homes, func(h *home) bool { return h.Source.Stranger })
}

func (f folders) tempDir(t *task) string { return filepath.Join(f.workspace, "tmp", t.ID) }

// limits returns what a task may see and change, git's own folders apart.
func (a *Agent) limits(t *task) sandbox.Spec {
	f, s := a.folders, sandbox.Spec{}
	s.Add(sandbox.Hide, "/run", "/mnt", "/media", "/Volumes")
	s.Add(sandbox.Scratch, realPath("/tmp"), realPath("/var/tmp"))
	if runtime.GOOS == "darwin" { // its compilers ignore TMPDIR
		s.Add(sandbox.Scratch, realPath(os.TempDir()))
	}
	if f.home != "" {
		s.Add(sandbox.Hide, f.home)
	}
	s.Add(sandbox.Read, slices.Concat(f.programs(), []string{realPath("/etc/resolv.conf")}, f.readable, f.roots)...)
	if !slices.Contains(f.roots, f.workspace) {
		s.Add(sandbox.Hide, f.workspace)
	}
	s.Add(sandbox.Hide, f.cachesDir()) // even where the workspace is a root
	s.Add(sandbox.Write, f.cacheDir(t), f.tempDir(t))
	for _, h := range t.Homes {
		if h.Ready {
			s.Add(sandbox.Write, h.Dir)
			s.Add(sandbox.Read, h.Guarded...)
		}
	}
	s.Rules = slices.DeleteFunc(s.Rules, func(r sandbox.Rule) bool { return f.hides(r.Path) })
	s.Add(sandbox.Hide, f.hidden...)
	return s
}

// programs are the places from which the owner runs programs, this one included.
func (f folders) programs() (paths []string) {
	if self, err := os.Executable(); err == nil {
		paths = append(paths, realPath(self))
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) || within(realPath(dir), f.home) {
			continue
		}
		dir = realPath(dir)
		paths = append(paths, dir)
		parent := filepath.Dir(dir)
		if filepath.Base(dir) == "bin" && within(f.home, parent) && parent != f.home && isToolchain(parent) {
			paths = append(paths, parent)
		}
	}
	for _, pattern := range toolchains {
		found, _ := fs.Glob(os.DirFS(f.home), pattern)
		for _, name := range found {
			path := filepath.Join(f.home, name)
			paths = append(paths, path, realPath(path))
		}
	}
	return paths
}

// isToolchain says whether a folder keeps libraries beside its bin.
// Others, such as ~/.fly and ~/.pulumi, keep tokens there.
func isToolchain(dir string) bool {
	return filepath.Base(dir) != ".local" &&
		slices.ContainsFunc([]string{"lib", "lib64", "libexec", "pkg"}, func(name string) bool {
			return exists(filepath.Join(dir, name))
		})
}

// guarded returns what stays read-only in a plain root: the checkouts in it or, if
// it is the owner's home or too large to search, all of it.
func (f folders) guarded(root string) (paths []string) {
	if within(root, f.home) {
		return []string{root}
	}
	seen := 0
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.IsDir() {
			return nil
		}
		seen++
		switch {
		case seen > maxSurvey:
			paths = []string{root}
			return fs.SkipAll
		case f.withholds(path):
			return fs.SkipDir
		case worktree.IsRepo(path) || exists(filepath.Join(path, "HEAD")) && exists(filepath.Join(path, "objects")):
			paths = append(paths, path)
			return fs.SkipDir
		}
		return nil
	})
	return paths
}

// confine puts a command in the sandbox.
func (a *Agent) confine(ctx context.Context, t *task, c *command) error {
	if err := os.MkdirAll(a.folders.tempDir(t), 0o700); err != nil {
		return err
	}
	s := a.limits(t)
	c.Cache, c.Git = a.folders.cacheDir(t), a.quarantines(t)
	if err := a.shareGit(ctx, c.Git, &s); err != nil {
		return err
	}
	d, err := a.downloads(ctx)
	if err != nil {
		return err
	}
	caches := d.equip(a.folders, t, &s)
	if !c.holdsSecrets { // which would go to any program that the task had put there
		python, err := d.pythonUser(filepath.Join(a.folders.tempDir(t), "python"))
		if err != nil {
			return err
		}
		caches = append(caches, python...)
	}
	// The policy can move a cache. What it says of mirrors has been read, and is in d.Env without the credentials.
	policy := a.options.Policy.Env
	env := slices.Concat(c.env, []string{"TMPDIR=" + a.folders.tempDir(t)}, worktree.Confined(t.filters()), caches,
		policy)
	env = slices.DeleteFunc(env, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(policy, variable) && d.Withholds(variable) && !slices.Contains(inherited, name)
	})
	c.sandbox, c.env, c.argv = &s, slices.Concat(env, d.EnvFor(c.Cache)), watchingTemp(c.argv)
	c.Walls = &walls{Dir: c.dir, Rules: s.Rules, Fixed: t.call.Confined}
	return nil
}

func (a *Agent) sandboxGuide() string {
	others := "For another web host, just try it: the owner is asked while the command waits. "
	if a.options.Policy.Network {
		others = "Other public hosts need no approval. "
	}
	return "Commands run in a sandbox. They can write only in the task's folder and $TMPDIR; " +
		"/tmp does not last between commands. " +
		"Git can commit, merge and rebase on your branch, but not stash, fetch or make other branches. " +
		"Package managers download as usual. " + others +
		"Only HTTP and HTTPS get out, and localhost is the task's own. " +
		"A result says when it was the sandbox that refused.\n\n"
}
