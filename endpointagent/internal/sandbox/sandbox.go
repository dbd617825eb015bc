// Package sandbox confines a command: with bubblewrap on Linux, and Seatbelt on macOS.
package sandbox

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Access is what a command may do with a path and all that is under it.
type Access int

// The kinds of access.
const (
	Read Access = iota
	Write
	Hide
	// Scratch can be written. On Linux it starts empty, and goes with the command.
	Scratch
	// Locks is Read, except that lock files can be made directly in the folder.
	Locks
	// Blank hides a file from a program that would fail if it could not read it: it seems empty, or absent.
	Blank
	// Replace lets one file be made, written and renamed in a folder that is read-only. Only macOS has it.
	Replace
)

// Rule gives access to an absolute path.
type Rule struct {
	Path   string
	Access Access
}

// Spec is a command's world. The rule with the longest path applies, and of two
// for one path the later. With no rule, a path can be read.
type Spec struct {
	Rules []Rule
	// From has, for some paths, the one on the host that is shown there. Only Linux can do that.
	From map[string]string
	// Loopback is all the network that it has.
	Loopback Loopback
	// Ports are those of the host's localhost that the owner lets it reach.
	Ports []int
}

// Add gives the same access to some paths.
func (s *Spec) Add(access Access, paths ...string) {
	for _, path := range paths {
		s.Rules = append(s.Rules, Rule{filepath.Clean(path), access})
	}
}

// Show gives access to a path, at which a command finds what the host has at another.
func (s *Spec) Show(access Access, path, from string) {
	if s.From == nil {
		s.From = map[string]string{}
	}
	s.From[filepath.Clean(path)] = from
	s.Add(access, path)
}

func (s Spec) source(path string) string { return cmp.Or(s.From[path], path) }

// Writable returns the host's paths that a command can write, but for those that go with it.
func (s Spec) Writable() (paths []string) {
	for _, r := range s.ordered() {
		if r.Access == Write {
			paths = append(paths, s.source(r.Path))
		}
	}
	return paths
}

// InMemory returns the folders in which, on Linux, a command's files take memory.
func (s Spec) InMemory() []string {
	paths := []string{"/dev"}
	for _, r := range s.ordered() {
		if r.Access == Scratch || r.Access == Locks {
			paths = append(paths, r.Path)
		}
	}
	return paths
}

// Access returns what may be done with a path.
func (s Spec) Access(path string) Access { return nearest(s.Rules, path).Access }

func nearest(rules []Rule, path string) Rule {
	found, path := Rule{"/", Read}, filepath.Clean(path)
	for _, r := range rules {
		if len(r.Path) >= len(found.Path) && Holds(r.Path, path) {
			found = r
		}
	}
	return found
}

// Holds says whether a path is a folder, or under it. Both must be clean and absolute. Each command asks this
// for every pair of rules, for which filepath.Rel is too slow.
func Holds(dir, path string) bool {
	rest, found := strings.CutPrefix(path, dir)
	return found && (rest == "" || rest[0] == '/' || dir == "/")
}

// ordered returns the rules that make a difference, the outer ones first.
func (s Spec) ordered() (rules []Rule) {
	sorted := slices.Clone(s.Rules)
	slices.SortStableFunc(sorted, func(a, b Rule) int { return cmp.Compare(len(a.Path), len(b.Path)) })
	for _, r := range sorted {
		if r.Access == s.Access(r.Path) && r.Access != nearest(rules, r.Path).Access {
			rules = append(rules, r)
		}
	}
	return rules
}

// between returns the folders that lie between a rule and a writable one around it, the
// outer ones first. They must stay where they are, or the path could be moved aside and made anew.
func between(outer, r Rule) (dirs []string) {
	for dir := filepath.Dir(r.Path); outer.Access == Write && len(dir) > len(outer.Path); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	slices.Reverse(dirs)
	return dirs
}

// Wrap returns the words to put before a command that is to run in dir.
func (s Spec) Wrap(dir string) []string {
	if runtime.GOOS == "darwin" {
		return s.seatbelt()
	}
	return s.bubblewrap(dir)
}
