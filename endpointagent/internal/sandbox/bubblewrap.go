package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// bubblewrap leaves the command in its caller's session, by which it is stopped.
// That session must have no terminal.
func (s Spec) bubblewrap(dir string) []string {
	argv := []string{
		"bwrap", "--unshare-all", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
	}
	if s.Loopback.Private() {
		argv = slices.Concat(enter, argv, []string{"--share-net"})
	}
	var seal []string
	rules := s.withoutSockets().ordered()
	bound := map[string]bool{}
	for i, r := range rules {
		outer := nearest(rules[:i], r.Path)
		info, err := os.Lstat(s.source(r.Path))
		switch {
		case closedOff(r.Path):
			continue
		case err != nil && (r.Access != Hide || outer.Access != Write):
			// what is absent needs hiding only where it could be made
			continue
		case err == nil && (r.Access == Hide || r.Access == Blank) && info.Mode()&os.ModeSymlink != 0:
			// its target has a rule of its own
			continue
		}
		for _, dir := range between(outer, r) {
			if !bound[dir] {
				bound[dir], argv = true, append(argv, "--bind-try", dir, dir)
			}
		}
		switch {
		case r.Access == Read:
			argv = append(argv, "--ro-bind-try", s.source(r.Path), r.Path)
		case r.Access == Write:
			argv = append(argv, "--bind", s.source(r.Path), r.Path)
		case r.Access == Scratch:
			argv = append(argv, "--tmpfs", r.Path)
		case r.Access == Blank:
			argv = append(argv, "--dev-bind", os.DevNull, r.Path)
		case r.Access == Locks:
			argv = append(append(argv, "--tmpfs", r.Path), entries(r.Path)...)
		case err == nil && info.IsDir():
			argv, seal = append(argv, "--tmpfs", r.Path), append(seal, "--remount-ro", r.Path)
		default:
			argv = append(argv, "--ro-bind", os.DevNull, r.Path)
		}
	}
	return append(append(argv, seal...), "--chdir", dir, "--")
}

// closedOff says whether a path is in another user's private folder. Root sees into one, but not from a sandbox.
func closedOff(path string) bool {
	for dir := filepath.Dir(path); dir != "/" && os.Getuid() == 0; dir = filepath.Dir(dir) {
		var st syscall.Stat_t
		if syscall.Stat(dir, &st) == nil && st.Uid != 0 && st.Mode&0o001 == 0 && (st.Gid != 0 || st.Mode&0o010 == 0) {
			return true
		}
	}
	return false
}

// entries puts a folder's contents back, read-only. Another program's lock is left out, or it would never be released.
func entries(dir string) (argv []string) {
	list, _ := os.ReadDir(dir)
	for _, e := range list {
		if path := filepath.Join(dir, e.Name()); !strings.HasSuffix(path, ".lock") {
			argv = append(argv, "--ro-bind-try", path, path)
		}
	}
	return argv
}

// withoutSockets hides the host's sockets, which take connections even on a read-only mount.
func (s Spec) withoutSockets() Spec {
	table, _ := os.ReadFile("/proc/net/unix")
	hidden := Spec{Rules: append([]Rule(nil), s.Rules...)}
	for line := range strings.Lines(string(table)) {
		_, name, found := strings.Cut(strings.TrimSuffix(line, "\n"), " /")
		if path, err := filepath.EvalSymlinks("/" + name); found && err == nil {
			if access := hidden.Access(path); access != Hide && access != Scratch {
				hidden.Add(Hide, path)
			}
		}
	}
	return hidden
}
